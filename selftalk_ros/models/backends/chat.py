"""Any model that completes a chat about a picture, as an asker, an answerer and a checker."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from PIL import Image

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels
from selftalk_ros.core.text import speakable

# A small model follows no instruction, but carries on a list that is begun for it. A server that
# cannot begin a reply leaves a larger model to follow the instruction.
ASK = 'Write short questions about what you see. Only question 3 is missing. It begins "{}".'
LIST = "1. Where am I?\n2. Is it day or night?\n3. "
BRIEFLY = "\nAnswer with a single word or phrase."
YES_OR_NO = "\nAnswer yes or no."
HIDDEN_REASONING = (
    "thinks instead of answering: its tokens go on hidden reasoning. "
    "Turn that off, or choose an instruct model."
)
TEMPERATURE, CHAT_TEMPERATURE = 0.9, 0.3
ALTERNATIVES = 10  # likeliest tokens among which yes and no are looked for
VERDICT = 4.0  # the log-odds that a bare yes stands for in a check; it is never published
LONGEST = 80  # characters of a question or an answer
# Replies in a row that show a model to be of no use. A small one often writes a bad question.
EMPTY_RUN, UNUSABLE_RUN = 3, 20

_SENTENCE_END = re.compile(r"(?<=\S)(?:[.!?][\s*\"]|[.!?]$| *\n)")
_NO_ANSWER = re.compile(r"(?:i|i'm|sorry|unknown|unclear|unanswerable|cannot|can't|not sure)\b")


@dataclass(frozen=True)
class ChatTurn:
    """What to complete. A reply with a `start` goes on from it, and ends with its line."""

    prompt: str
    tokens: int
    start: str = ""
    seed: int | None = None
    """None takes the likeliest token each time."""


@dataclass(frozen=True)
class Token:
    text: str
    logprob: float
    alternatives: Sequence[tuple[str, float]] = ()
    """The likeliest tokens at this point, with their log-probabilities."""


@dataclass(frozen=True)
class Completion:
    text: str
    ended: bool
    """False if it ran into the limit on tokens."""
    tokens: Sequence[Token] = ()
    """Empty where the model gives no log-probabilities."""


Complete: TypeAlias = Callable[[Sequence[ChatTurn]], list[Completion]]


def shrunk(pixels: Pixels, side: int) -> Image.Image:
    picture = Image.fromarray(pixels)
    picture.thumbnail((side, side))
    return picture


class ReplyMonitor:
    """Raises while a model's replies of one kind give nothing: the robot would only be silent.

    `error` is given the cause, and the number of such replies in a row.
    """

    def __init__(self, error: Callable[[str, int], ModelError]) -> None:
        self._error = error
        self._empty: Counter[str] = Counter()
        self._unusable: Counter[str] = Counter()

    def note(self, kind: str, replies: Sequence[Completion], usable: bool) -> None:
        """`usable` says whether any of the replies was."""
        if not replies:
            return
        empty = not any(reply.text.strip() for reply in replies)
        self._empty[kind] = self._empty[kind] + len(replies) if empty else 0
        run = self._unusable[kind] = 0 if usable else self._unusable[kind] + len(replies)
        if self._empty[kind] >= EMPTY_RUN and not replies[-1].ended:
            raise self._error(HIDDEN_REASONING, run)
        if self._empty[kind] >= EMPTY_RUN:
            advice = "Check that the model takes pictures, and its chat template."
            raise self._error(f"returns only empty {kind}. {advice}", run)
        if run >= UNUSABLE_RUN:
            advice = "Choose an instruction-tuned model that does not think first."
            raise self._error(f"returns only {kind} that ramble or break off. {advice}", run)


class Chat:
    """One picture before one model."""

    def __init__(self, complete: Complete, monitor: ReplyMonitor) -> None:
        self._complete = complete
        self._monitor = monitor

    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        openers = [plain(opener or "What") for opener in openers]
        turns = [
            ChatTurn(ASK.format(opener), 14, LIST + opener, None if seed is None else seed + i)
            for i, opener in enumerate(openers)
        ]
        replies = self._complete(turns)
        questions = list(map(question_in, turns, replies))
        self._monitor.note("questions", replies, any(questions))
        return questions

    def answer(self, questions: Sequence[str]) -> list[Answer]:
        replies = self._complete(
            [ChatTurn(plain(question) + BRIEFLY, 12) for question in questions]
        )
        answers = list(map(_answer, replies))
        # "I cannot tell" is no answer, but it is no fault either.
        declined = any(_NO_ANSWER.match(speakable(reply.text).lower()) for reply in replies)
        self._monitor.note("answers", replies, declined or any(each.text for each in answers))
        return answers

    def affirm(self, questions: Sequence[str]) -> list[float]:
        replies = self._complete(
            [ChatTurn(plain(question) + YES_OR_NO, 3) for question in questions]
        )
        odds = list(map(_odds_of_yes, replies))
        self._monitor.note("checks", replies, any(odds))
        return odds


def plain(text: str) -> str:
    """A space keeps "<image>" or "[INST]" from being read as a control token."""
    return re.sub(r"([<\[])(?=\S)", r"\1 ", text)


def question_in(turn: ChatTurn, completion: Completion) -> str:
    """Servers return the continuation alone, the whole list, or a question of their own."""
    opener = turn.start.removeprefix(LIST)
    line = completion.text.strip("\n").rpartition("\n")[2]
    whole = re.sub(r"^\d[.)] ?", "", speakable(line))
    if whole.lower().startswith(opener.lower()):
        line = whole[len(opener) :]
    elif line[:1].isupper() or line[:1].isdigit():
        return ""
    elif line[:1].isalpha():  # a new reply has no space at its head
        line = f" {line}"
    found = re.match(r"[^.?!:]*\?", speakable(opener + line))
    return found[0] if found and len(found[0]) <= LONGEST else ""


def _answer(completion: Completion) -> Answer:
    """The first sentence as a bare phrase, with the probability of its tokens."""
    sentence, *rest = _SENTENCE_END.split(completion.text.strip(), maxsplit=1)
    text = speakable(sentence).lower().strip(" .")
    if short := re.match(r"(yes|no),", text):
        text = short[1]
    elif not (rest or completion.ended):
        text = ""
    text = re.sub(r"^(?:it(?: is|'s) |they are )?(?:an? |the )?", "", text)
    if len(text) > LONGEST or _NO_ANSWER.match(text) or not any(map(str.isalnum, text)):
        return Answer("", None)
    # What follows the last word says little: "red" and "red." are one answer.
    written, logprob = "", 0.0
    for token in completion.tokens:
        written, logprob = written + token.text, logprob + token.logprob
        if _letters(text) in _letters(written):
            return Answer(text, math.exp(min(logprob, 0.0)))
    return Answer(text, None)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _word(text: str) -> str:
    return "".join(re.findall("[a-z]+", text.lower())[:1])


def _odds_of_yes(completion: Completion) -> float:
    first = next((token for token in completion.tokens if _word(token.text)), None)
    if first and len(first.alternatives) > 1:
        chances = [(_word(text), math.exp(min(max(p, -30), 0))) for text, p in first.alternatives]
        yes, no = (sum(p for word, p in chances if word == each) for each in ("yes", "no"))
        # A word that is not listed is at most as likely as the last one that is.
        least = min(p for _, p in chances)
        return math.log(max(yes, least) / max(no, least))
    return {"yes": VERDICT, "no": -VERDICT}.get(_word(completion.text), 0.0)
