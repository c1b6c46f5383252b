"""Which answer is most worth hearing: true, new, and not what anyone would guess unseen."""

from __future__ import annotations

from collections.abc import Sequence

from selftalk_ros.core.query import IT, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, numbers
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding import key
from selftalk_ros.talk.answering import NOT_BY_LOOKING
from selftalk_ros.talk.critic import Critic
from selftalk_ros.talk.history import Remark, Story
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.references import is_person
from selftalk_ros.talk.reply import Reply
from selftalk_ros.talk.scene_answers import needs_a_second_opinion

SURFACE = ("color", "material")
UNCHECKABLE = (*NOT_BY_LOOKING, "text", "presence", "state")


def is_checkable(query: Query) -> bool:
    if query.attribute == "wearing":
        return is_person(query.subject)  # the answerer gives every cat a collar
    return query.attribute not in UNCHECKABLE


def may_ask(query: Query, story: Story) -> bool:
    """Whether the question is new, and its answer can be checked."""
    if not is_checkable(query) or IT in (query.subject, query.ground):
        return False
    words = [nouns.singular(word) for word in query.text.lower().rstrip("?").split()]
    if any(words.count(nouns.head(each)) > 1 for each in query.presumed):
        return False  # "What is next to the lamp by the lamp?"
    lately = story.latest(TALK.surface_gap)
    if query.attribute in SURFACE and any(each.attribute in SURFACE for each in lately):
        return False
    earlier = story.asked(key(query))
    return not any(story.been_here or each.place == story.view.place for each in earlier)


def lead(query: Query, story: Story) -> Remark | None:
    """The remark whose answer brought in what this question is about."""
    return next((each for each in reversed(story.so_far) if _about(query) & each.brought_in), None)


def best(replies: Sequence[Reply], story: Story, interest: float = 0.0) -> Reply | None:
    """Of those with so much `interest` at the least."""
    wanted = (each for each in replies if each.interest >= interest)
    new = [each for each in wanted if may_ask(each.query, story) and _is_news(each, story)]
    # People are introduced before anything is said of them.
    return max(new, key=lambda it: (is_person(it.fact.value), _worth(it, story)), default=None)


def telling(replies: Sequence[Reply], critic: Critic, least: float) -> list[Reply]:
    """Those that are sound with a chance of `least`."""
    return [
        each
        for each in critic.review([each for each in replies if says_something(each)])
        if (each.fact.confidence or 1.0) >= least
    ]


def says_something(reply: Reply) -> bool:
    query, fact, value = reply.query, reply.fact, reply.fact.value
    if value in ("", "nothing", "yes", "no", *phrasing.ALWAYS_THERE) or numbers.number(value) == 0:
        return False
    if query.attribute != "description" and query.text.startswith("Who") != is_person(value):
        return False  # "What's on the bench? Someone."
    people = {each for each in (*reply.about, *reply.found) if each.label == PERSON}
    if len(people) == 1 and nouns.plural(PERSON) in (query.subject, query.ground, value):
        return False
    if query.attribute == "count" or (fact.source == "scene" and needs_a_second_opinion(query)):
        return bool(reply.evidence and reply.evidence.seen)
    if query.attribute == "location" and "where" in query.text.lower():
        # "Desk" may mean on it or beside it, and "on the left" means nothing to a listener.
        return phrasing.has_a_preposition(value) and bool(reply.nouns)
    asked = {nouns.concept(word) for word in query.text.lower().rstrip("?").split()}
    return nouns.concept(value) not in asked  # "What kind of thing is the bucket? A bucket."


def _is_news(reply: Reply, story: Story) -> bool:
    """It repeats nothing that was said of the place, and puts no thing in a second spot."""
    query, value, asked = reply.query, reply.fact.value, _about(reply.query)
    named = set(map(nouns.concept, reply.nouns))
    recent = [each for each in story.latest(TALK.recent) if each.key == key(query)]
    if story.view.focus and PERSON in asked:  # a visitor may be doing what the last one did
        recent = [each for each in recent if set(each.exchange.things) & set(reply.about)]
    if any(each.tells(query, value) for each in (*recent, *story.here)):
        return False
    if is_person(query.subject) and any(
        nouns.head(value) in each.exchange.utterance.lower()
        for each in story.so_far
        if each.attribute != "description"
    ):
        return False  # "Who's on the horse?" leaves nothing to "What is the person riding?"
    if query.attribute == "location" and nouns.is_room(value):
        return False  # so is everything else in view
    placed = asked if query.attribute == "location" and asked else named
    if story.passed & ({nouns.concept(value)} if query.attribute == "place" else placed):
        return False
    for told in story.here:
        if (asked & told.brought_in and named & told.asked_about) or (
            asked & told.asked_about and named & told.brought_in
        ):
            return False  # "What is on the table? A mug." leaves nothing to "Where is the mug?"
        if told.asked_about and placed & told.placed:
            return False
    # "What vehicle is this?" only names it again, and "What's by the wall?" says where it is.
    related = any(not (nouns.is_abstract(e) or nouns.same_thing(e, value)) for e in asked)
    new = {nouns.concept(value), *named} - story.heard_of
    return (related and not is_person(value)) or bool(new)


def _worth(reply: Reply, story: Story) -> float:
    """A question that it has asked before is worth less each time."""
    repeats = sum(
        each.exchange.question == reply.query.text for each in story.asked(key(reply.query))
    )
    return (reply.fact.confidence or 1.0) * reply.interest / (1 + repeats)


def _about(query: Query) -> set[str]:
    return {nouns.concept(each) for each in (query.subject, query.ground) if each}
