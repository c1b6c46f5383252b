"""The one way in for whatever a person says."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.query import IT, Attribute, Fact, Intent, Lesson, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.text import validate_text
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding import Meaning, Parser
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.recall.answers import Recollection
from selftalk_ros.talk import responses
from selftalk_ros.talk.help import HelpSeeker
from selftalk_ros.talk.references import called, resolve
from selftalk_ros.talk.request import Request, Turn
from selftalk_ros.talk.teaching import Context, Teaching

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.talk.loop import Talker

AWAITING = 60.0  # seconds for which words are taken as the reply to a question of the robot's
MOST_REMARKS = 2  # of its own, after which it no longer waits for that reply
SHORT = 3  # words of a search that may be just a thing's name, whatever else they sound like
_OPEN = ("description", "change", "identity", "presence", "count", "place")  # need name no thing
_REFUSED = ("request", "foreign")
_DECLINED = ("personal", "hidden")


class Conversation:
    """Questions, recollections and lessons are noted in the store. Nothing else is.

    For one thread, but any may call `emergency`, `understands` and `recall`. With no talker, it
    answers from memory alone.
    """

    def __init__(self, talker: Talker | None, store: MemoryStore, parser: Parser) -> None:
        self._talker = talker
        self._store = store
        self._parser = parser
        self._teaching = Teaching(store)
        self._help = HelpSeeker()
        self._taught: set[int] = set()
        self._last: Context | None = None
        self._interrupted: Context | None = None
        """The exchange before the robot's latest remark, which a person may be slow to correct."""
        self._said: Exchange | None = None
        """The robot's latest words, which a person may ask to hear again."""
        self._awaiting = False
        self._remarks_since = 0
        self._asked_at: float | None = None

    def reply(self, request: Request, scene: Scene | None) -> Turn:
        """`scene` is what was in view when the words were said."""
        self._expire(scene)
        text, last = request.text, self._last
        if request.kind == "correct":
            return self._correct(self._store.find(request.about), text)
        meaning = self._understand(text, last, self._awaiting and request.kind == "tell")
        if request.kind == "ask" and (meaning.kind == "unknown" or text.endswith("?")):
            meaning = self._as_a_search(text, meaning)
        if meaning.kind == "misfit" and self._interrupted:
            earlier = self._understand(text, self._interrupted, False)
            if earlier.lesson:
                meaning, last = earlier, self._interrupted
        turn = self._act(meaning, text, last, scene)
        if turn.intent != "again":
            self._said = turn.exchange
        return turn

    def emergency(self, text: str) -> Turn | None:
        """The reply, if the words are a cry for help. It holds none of them."""
        meaning = self._parser.understand(text)
        if meaning.intent != "distress":
            return None
        return Turn(responses.to_distress(meaning.confidence), "distress")

    def _correct(self, entry: Entry, text: str) -> Turn:
        last = self._last
        if last is None or last.exchange.id != entry.exchange.id:
            frame = entry.frame() if entry.jpeg else None
            last = self._context(
                entry, Scene(frame, things=entry.exchange.things) if frame else None
            )
        meaning = self._understand(text, last, True)
        if meaning.kind == "unknown":
            return self._refuse(text, responses.misfit(last.query), last.scene)
        turn = self._act(meaning, text, last, None, last.scene)
        refused = turn.intent in ("other", "open")
        return replace(turn, failure=turn.exchange.utterance) if refused else turn

    def _as_a_search(self, text: str, meaning: Meaning) -> Meaning:
        """A few words that are no more than a thing's name ask where it is."""
        if meaning.intent in ("other", "teach") and len(text.split()) <= SHORT:
            query = self._parser.query(text)
            if query.subject:
                return Meaning("question", "question", replace(query, past=False))
        return meaning

    def recall(self, text: str, limit: int = 0, scene: Scene | None = None) -> Recollection:
        """A search for a thing, or any question as one about the past. It changes nothing."""
        text, last = validate_text(text, "search"), self._last
        meaning = self._as_a_search(text, self._understand(text, last, False))
        if query := meaning.query:
            query = resolve(query, last.exchange if last else None, None)
            return self._remember(query, scene, limit)
        if meaning.intent in ("smalltalk", "open", "distress") or meaning.kind in _REFUSED:
            return Recollection(responses.TO[meaning.kind], [], _no_fact("other"))
        raise SelfTalkError(responses.NO_SEARCH)

    def understands(self, text: str) -> bool:
        return self._understand(text, self._last, self._awaiting).intent not in ("other", "open")

    def heard(self, exchange: Exchange, frame: Frame) -> None:
        """One of the robot's own remarks, which the store has noted, is now what "it" refers to.

        A question that it has put to a person stays open meanwhile.
        """
        before, self._said = self._last, exchange
        if self._awaiting and self._remarks_since < MOST_REMARKS:
            self._remarks_since += 1
            return
        self._noted(exchange, Scene(frame, things=exchange.things))
        self._interrupted = before

    def request_help(self, scene: Scene) -> Exchange | None:
        """Rarely, a question to a person in view about a puzzling thing. It is noted already."""
        self._expire(scene)
        if self._awaiting or not (thing := self._help.puzzle(scene)):
            return None
        question, utterance = responses.plea(thing)
        query = Query(question, "identity", IT, thing=thing.id)
        exchange = responses.exchange(question, utterance, scene, query, _no_fact("identity"))
        exchange = replace(exchange, things=(thing,), cause="view", origin="scene")
        self._note(exchange, scene)
        self._await_reply(scene)
        return exchange

    def _understand(self, text: str, last: Context | None, expected: bool) -> Meaning:
        """Where a correction is `expected`, less certain words are taken for one."""
        query = last.query if last else None
        meaning = self._parser.understand(text, query)
        doubtful = meaning.kind in ("unknown", "agreement", "request")
        if expected and doubtful and (lesson := self._parser.correction(text, query)):
            return Meaning("teach", "lesson", lesson=lesson)
        return meaning

    def _act(
        self,
        meaning: Meaning,
        text: str,
        last: Context | None,
        scene: Scene | None,
        otherwise: Scene | None = None,
    ) -> Turn:
        """`otherwise` is the scene for a question when there is no present one."""
        self._awaiting = self._awaiting and meaning.intent == "other"
        if meaning.query:
            return self._answer(meaning.query, last, scene or otherwise)
        if meaning.lesson:
            return self._learn(meaning.lesson, text, last, scene)
        if meaning.kind == "undo":
            return self._undo(text, scene)
        if meaning.intent == "distress":
            self._store.note(alarm := responses.to_distress(meaning.confidence), None)
            return Turn(alarm, "distress")
        if meaning.intent == "again":
            return Turn(responses.again(text, meaning.kind, self._said, scene), "again")
        if meaning.kind == "misfit":
            return self._refuse(text, responses.misfit(last.query if last else None), scene)
        return Turn(responses.exchange(text, responses.TO[meaning.kind], scene), meaning.intent)

    def _answer(self, query: Query, last: Context | None, scene: Scene | None) -> Turn:
        if scene and self._talker and not query.past and IT in (query.subject, query.ground):
            scene = self._talker.confirm(scene)
        query = resolve(query, last.exchange if last else None, scene)
        seeks = query.attribute in ("location", "distance") and query.subject not in ("", IT)
        if scene is None and self._talker and not (query.past or seeks):
            return self._refuse(query.text, responses.NOTHING_TO_SEE, None, "question")
        if scene is None or self._talker is None or query.past:
            return self._recollect(query, self._remember(query, scene), scene)
        found = self._elsewhere(query, scene) if seeks else None
        if found and (found.fact.source == "person" or not called(query.subject, scene.candidates)):
            return self._recollect(query, found, scene)
        exchange = self._talker.reply(scene, query)
        guessed = exchange.fact is not None and exchange.fact.source == "model"
        unseen = exchange.certainty == "absent" or scene.flaw
        if seeks and (unseen or guessed):  # a guess would be a second place beside the map's
            found = found or self._remember(query, scene)
            if found.fact.certainty in ("sure", "unsure") and (unseen or found.has_a_place):
                return self._recollect(query, found, scene)
        self._note(exchange, scene)
        return Turn(exchange, "question")

    def _elsewhere(self, query: Query, scene: Scene) -> Recollection | None:
        """What memory has of a thing that is not among those in view."""
        if query.thing or called(query.subject, scene.things):
            return None
        found = self._remember(query, scene)
        return found if found.fact.certainty in ("sure", "unsure") else None

    def _remember(self, query: Query, scene: Scene | None, limit: int = 0) -> Recollection:
        if query.attribute in _DECLINED:
            return Recollection(phrasing.WHY_NOT[query.attribute], [], _no_fact(query.attribute))
        if IT in (query.subject, query.ground):
            return Recollection(responses.NOTHING_TO_NAME, [], _no_fact(query.attribute))
        if not (query.subject or query.ground or query.attribute in _OPEN):
            return Recollection(responses.NO_SEARCH, [], _no_fact(query.attribute))
        return self._store.recall(replace(query, past=True), limit, scene)

    def _recollect(self, query: Query, found: Recollection, scene: Scene | None) -> Turn:
        if query.attribute in _DECLINED:
            intent: Intent = "question"
        else:
            intent, query = "recall", replace(query, past=True)
        exchange = responses.exchange(query.text, found.message, scene, query, found.fact)
        self._note(exchange, scene)
        return Turn(exchange, intent)

    def _learn(self, lesson: Lesson, text: str, last: Context | None, scene: Scene | None) -> Turn:
        if scene and self._talker and lesson.kind == "name":
            scene = self._talker.confirm(scene)
        try:
            entry = self._teaching.entry(lesson, last, scene)
        except SelfTalkError as refusal:
            return self._refuse(text, str(refusal), scene, "teach")
        fault = self._store.learn(entry)
        self._taught.add(entry.exchange.id)
        if last and last.exchange.origin == "scene" and last.exchange.certainty == "unknown":
            self._help.answered()
        self._interrupted = None
        of_last = last and entry.jpeg is last.entry.jpeg
        self._last = self._context(entry, last.scene if last and of_last else scene)
        if lesson.kind == "wrong":
            self._await_reply(scene)
        if fault:
            exchange = replace(
                entry.exchange, utterance=responses.unsaved(entry.exchange.utterance)
            )
            return Turn(exchange, "teach", f"The lesson holds for now, but is not saved. {fault}")
        return Turn(entry.exchange, "teach")

    def _undo(self, text: str, scene: Scene | None) -> Turn:
        if not (lessons := [each for each in self._store.lessons() if each.id in self._taught]):
            return self._refuse(text, responses.NOTHING_TO_UNDO, scene, "undo")
        try:
            forgotten = self._store.forget(lessons[-1].id)
        except JournalError as error:
            turn = self._refuse(
                text, "I can't take it back: my journal is at fault.", scene, "undo"
            )
            return replace(turn, failure=str(error))
        if self._last and self._last.exchange.id == forgotten.id:
            follows = self._last.exchange.follows
            before = next((e for e in self._store.recent if e.exchange.id == follows), None)
            self._last = self._context(before, self._last.scene) if before else None
        utterance = f"I have forgotten this. {recollections.lesson(forgotten)}"
        return Turn(responses.exchange(text, utterance, scene), "undo")

    def _refuse(self, text: str, why: str, scene: Scene | None, intent: Intent = "other") -> Turn:
        return Turn(responses.exchange(text, why, scene), intent, why)

    def _note(self, exchange: Exchange, scene: Scene | None) -> None:
        self._store.note(exchange, scene.frame if scene else None)
        self._noted(exchange, scene)

    def _noted(self, exchange: Exchange, scene: Scene | None) -> None:
        noted = (each for each in reversed(self._store.recent) if each.exchange.id == exchange.id)
        entry = next(noted, None) or self._store.entry(exchange, scene.frame if scene else None)
        self._last, self._interrupted, self._awaiting = self._context(entry, scene), None, False

    def _context(self, entry: Entry, scene: Scene | None) -> Context:
        return Context(
            entry, scene, entry.exchange.query or self._parser.query(entry.exchange.question)
        )

    def _await_reply(self, scene: Scene | None) -> None:
        self._awaiting, self._remarks_since = True, 0
        self._asked_at = scene.time if scene else None

    def _expire(self, scene: Scene | None) -> None:
        """Nothing more may rest on a lesson that has been deleted, or await a reply for ever."""
        lessons = self._store.lessons()
        self._last, self._interrupted = (
            each if each and lessons.bears_out(each.exchange) else None
            for each in (self._last, self._interrupted)
        )
        if self._said and not lessons.bears_out(self._said):
            self._said = None
        if scene and self._asked_at is None:
            self._asked_at = scene.time
        if scene and self._asked_at is not None and scene.time - self._asked_at > AWAITING:
            self._awaiting = False


def _no_fact(attribute: Attribute) -> Fact:
    return Fact("", attribute, "", None, "unknown", "memory")
