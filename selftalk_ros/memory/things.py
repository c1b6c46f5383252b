"""Which things an exchange shows to have been in view."""

from __future__ import annotations

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import IT
from selftalk_ros.language import nouns, numbers


def sighted(exchange: Exchange) -> list[str]:
    """What the question took for granted and what the answer named, unless the answer denies it."""
    query, fact = exchange.query, exchange.fact
    if not (query and fact) or fact.source == "memory" or query.past:
        return []
    if fact.certainty not in ("sure", "unsure"):
        return []
    things = list(query.presumed)
    if fact.attribute == "presence":
        things += [query.subject] * (fact.value == "yes")
    elif fact.attribute == "count":
        things += [query.subject] * (numbers.number(fact.value) != 0)
    elif fact.attribute in ("identity", "holding", "place") and not exchange.things:
        things += [each.strip() for each in fact.value.lower().replace("_", " ").split(",")]
    if fact.attribute not in ("presence", "count") or query.subject in things:
        things += [thing.label for thing in exchange.things]
    named = (
        each for each in things if each not in ("", IT, "nothing") and not nouns.is_abstract(each)
    )
    return list(dict.fromkeys(named))


def unseen(original: Exchange, correction: Exchange) -> set[str]:
    """The things of a wrong answer. "No" to "Is the door open?" leaves the door where it is."""
    presumed = original.query.presumed if original.query else ()
    return set(sighted(original)) - set(sighted(correction)) - set(presumed)
