"""The one way in for whatever a person says."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.query import IT, Lesson, Query, Watch
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.text import validate_text
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import replies, small_talk
from selftalk_ros.language.phrasing.sentences import CANNOT_TELL
from selftalk_ros.language.understanding import Meaning, Parser
from selftalk_ros.language.understanding.questions import words_of
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.recall.answers import Recollection
from selftalk_ros.perception.relations import side_of
from selftalk_ros.talk.chatting import NO_ONE, Audience
from selftalk_ros.talk.dialogue import Context, Dialogue
from selftalk_ros.talk.help import HelpSeeker
from selftalk_ros.talk.interpreting import Interpreter
from selftalk_ros.talk.questions import Questions
from selftalk_ros.talk.references import UnclearError, chosen, focus, resolve
from selftalk_ros.talk.request import Request, Turn, no_fact, refusal, reply_to
from selftalk_ros.talk.teaching import Teaching
from selftalk_ros.talk.watches import Watches

if TYPE_CHECKING:
    from selftalk_ros.core.exchange import Exchange
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.talk.loop import Talker

_FOR_A_CHAT_MODEL = ("open", "foreign", "unknown", "banter")
_SEVERAL = {"they", "these", "those"}


class Conversation:
    """Questions, recollections, lessons and watches are kept in the store. Nothing else is.

    For one thread, but any may call `emergency`, `understands`, `interrupts` and `recall`. With no
    talker, it answers from memory alone.
    """

    def __init__(self, talker: Talker | None, store: MemoryStore, parser: Parser) -> None:
        self._chat = talker.chat if talker else None
        self.settings = Settings()
        self.dialogue = Dialogue(store, parser)
        self.watches = Watches(store, talker)
        self._talker, self._store, self._parser = talker, store, parser
        self._interpreter = Interpreter(store, parser)
        self._questions = Questions(talker, store)
        self._teaching = Teaching(store)
        self._help = HelpSeeker()
        self._taught: set[int] = set()

    def reply(self, request: Request, scene: Scene | None, audience: Audience = NO_ONE) -> Turn:
        """`scene` is what was in view when the words were said."""
        self.dialogue.advance(scene)
        if request.kind == "correct":
            turns = [turn := self._correct(self._store.find(request.about), request.text)]
        elif request.kind != "watch" and len(parts := self._parser.parts(request.text)) > 1:
            turns = [self._reply(replace(request, text=each), scene) for each in parts]
            turn = _together(turns)
        else:
            turns = [turn := self._reply(request, scene)]
        shared, earlier = all(map(_may_be_passed_on, turns)), self.dialogue.turns
        if self._chat and shared and any(each.stock for each in turns):
            turn = replace(turn, exchange=replace(turn.exchange, answer=""), stock=True)
            turn = self._chat.reply(turn, scene, self._store, earlier, self.settings, audience)
        if turn.intent != "again":
            self.dialogue.replied(turn.exchange, shared)
        self.dialogue.advance(scene)
        return turn

    def emergency(self, text: str) -> Turn | None:
        """The reply, if the words are a cry for help. It holds none of them."""
        meaning = self._parser.understand(text)
        return _alarm(meaning) if meaning.intent == "distress" else None

    def recall(self, text: str, limit: int = 0, scene: Scene | None = None) -> Recollection:
        """A search for a thing, or any question as one about the past. It changes nothing."""
        text, last = validate_text(text, "search"), self.dialogue.last
        meaning = self._interpreter.as_a_search(text, self._interpreter.understand(text, last))
        if query := meaning.query:
            query = resolve(query, last.exchange if last else None, None)
            found = self._questions.remember(query, scene, limit)
            if found.fact.certainty == "absent" and self._store.unread:
                raise SelfTalkError(self._store.unread)  # the journal may have it
            return found
        refused = meaning.kind in ("request", "note", "foreign")
        if refused or meaning.intent in ("smalltalk", "open", "distress"):
            return Recollection(self._stock_reply(meaning, text), [], no_fact("other"))
        raise SelfTalkError(replies.NO_SEARCH)

    def understands(self, text: str) -> bool:
        dialogue = self.dialogue
        last = dialogue.alarm or dialogue.last
        meaning = self._interpreter.understand(
            text, last, bool(dialogue.alarm) or dialogue.awaiting
        )
        ignored = ("other",) if self._chat else ("other", "open")
        return meaning.intent not in ignored or dialogue.unclear is not None

    def interrupts(self, text: str) -> bool:
        """Whether the words are a command that needs no picture, and waits for no model."""
        kinds = ("quiet", "fewer", "undo", "cancel")
        return self._parser.understand(text).kind in kinds

    def heard(self, entry: Entry, frame: Frame, now: float) -> None:
        """One of the robot's own remarks, which a person may take up."""
        self.dialogue.remark(entry, Scene(frame, now, things=entry.exchange.things))

    def request_help(self, scene: Scene) -> Exchange | None:
        """Rarely, a question to a person in view about a puzzling thing. It is noted already."""
        self.dialogue.advance(scene)
        if self.dialogue.awaiting or not (thing := self._help.puzzle(scene)):
            return None
        question, utterance = replies.plea(thing, side_of(thing))
        query = Query(question, "identity", IT, thing=thing.id)
        exchange = reply_to(question, utterance, scene, query, no_fact("identity"))
        exchange = replace(exchange, things=(thing,), cause="view", origin="scene")
        self.dialogue.note(exchange, scene, awaiting=True)
        self.dialogue.said = exchange
        self.dialogue.advance(scene)
        return exchange

    def _reply(self, request: Request, scene: Scene | None) -> Turn:
        dialogue, text = self.dialogue, request.text
        dialogue.take_up_alarm()
        last, unclear, dialogue.unclear = dialogue.last, dialogue.unclear, None
        if request.kind == "watch":
            meaning = self._interpreter.as_a_watch(text, last)
            if meaning.kind != "watch":
                return refusal(text, replies.NO_CONDITION, scene)
            return self._act(meaning, text, last, scene)
        meaning = self._interpreter.understand(
            text, last, dialogue.awaiting and request.kind == "tell"
        )
        lesson = meaning.lesson if meaning.lesson and not meaning.lesson.query.text else None
        amends = meaning.kind == "misfit" or (lesson and lesson.kind in ("answer", "wrong"))
        if dialogue.after_a_note and amends:  # "no, at three" corrects the note, and not an answer
            meaning = Meaning("other", "note")
        dialogue.after_a_note = meaning.kind == "note"
        if unclear and (thing := chosen(text, unclear[1])) and self._is_a_choice(text, meaning):
            return self._act(unclear[0], text, last, scene, thing)
        if request.kind == "ask" and (meaning.kind == "unknown" or text.endswith("?")):
            meaning = self._interpreter.as_a_search(text, meaning)
        for earlier in dialogue.contexts[1:] if meaning.kind == "misfit" else ():
            subject = earlier.query.subject
            if subject and not nouns.is_plural(subject) and _SEVERAL & {*words_of(text)}:
                continue
            if (fitting := self._interpreter.understand(text, earlier)).lesson:
                return self._act(fitting, text, earlier, scene)
        return self._act(meaning, text, last, scene)

    def _is_a_choice(self, text: str, meaning: Meaning) -> bool:
        """ "The bag" or "the one on the left" is, and "where is the bag" is something new."""
        return meaning.intent in ("other", "teach", "smalltalk") or self._parser.is_bare(text)

    def _correct(self, entry: Entry, text: str) -> Turn:
        known = (e for e in self.dialogue.contexts if e.exchange.id == entry.exchange.id)
        if not (last := next(known, None)):
            scene = Scene(entry.frame(), things=entry.exchange.things) if entry.jpeg else None
            last = self.dialogue.context(entry, scene)
        meaning = self._interpreter.understand(text, last, True)
        if meaning.kind == "unknown":
            return refusal(text, replies.misfit(last.query), last.scene)
        self.dialogue.said = last.exchange  # so that it need not say which it has corrected
        turn = self._act(meaning, text, last, last.scene if meaning.query else None)
        refused = turn.intent in ("other", "open")
        return replace(turn, failure=turn.exchange.utterance) if refused else turn

    def _act(
        self,
        meaning: Meaning,
        text: str,
        last: Context | None,
        scene: Scene | None,
        thing: Thing | None = None,
    ) -> Turn:
        """`thing` is the one that is meant, if the person has just been asked."""
        self.dialogue.awaiting &= meaning.intent == "other"
        try:
            if meaning.query:
                return self._answer(meaning.query, last, scene)
            if meaning.lesson:
                return self._learn(meaning.lesson, text, last, scene, thing)
        except UnclearError as doubt:
            self.dialogue.unclear = meaning, doubt.choices
            return refusal(text, replies.which(doubt.choices), scene, meaning.intent)
        if meaning.intent == "watch":
            return self._watch(meaning, text, last, scene)
        if meaning.kind == "undo":
            return self._undo(text, scene)
        if meaning.intent == "distress":
            self._store.note((alarm := _alarm(meaning)).exchange, None)
            return alarm
        if meaning.intent == "again":
            words = set(words_of(text)) - {IT}  # Are you sure about the door?
            asked = (e for e in self.dialogue.contexts if nouns.head(e.query.subject) in words)
            last = next(asked, None if self.dialogue.chatted else last)
            said = last.exchange if last and meaning.kind != "repeat" else self.dialogue.said
            again = reply_to(text, replies.again(meaning.kind, said), scene)
            return Turn(again, "again")
        if meaning.kind == "misfit":
            return refusal(text, replies.misfit(last.query if last else None), scene)
        reply = reply_to(text, self._stock_reply(meaning, text), scene)
        return Turn(reply, meaning.intent, stock=meaning.kind in _FOR_A_CHAT_MODEL)

    def _stock_reply(self, meaning: Meaning, text: str) -> str:
        kind = "remark" if meaning.kind == "unknown" and meaning.confidence else meaning.kind
        return small_talk.reply(kind, text, self.settings.name, self._parser.embedder)

    def _answer(self, query: Query, last: Context | None, scene: Scene | None) -> Turn:
        if scene and self._talker and not query.past and IT in (query.subject, query.ground):
            if self.dialogue.chatted:  # only the chat model knows what it has just spoken of
                return Turn(reply_to(query.text, CANNOT_TELL, scene), "question", stock=True)
            scene = self._talker.confirm(scene)
        if query.thing and scene:  # a taught name gives the map's id, and the scene has its own
            lasting_id, things = self._store.objects.lasting_id, (*scene.things, *scene.candidates)
            seen = (each.id for each in things if lasting_id(each.id) == query.thing)
            query = replace(query, thing=next(seen, query.thing))
        turn = self._questions.answer(resolve(query, last.exchange if last else None, scene), scene)
        if not turn.failure:
            self.dialogue.note(turn.exchange, scene)
        return turn

    def _learn(
        self,
        lesson: Lesson,
        text: str,
        last: Context | None,
        scene: Scene | None,
        thing: Thing | None,
    ) -> Turn:
        if scene and self._talker and lesson.kind == "name":
            scene = self._talker.confirm(scene)
        if lesson.query.text:  # it says what a thing is like, which no one had asked
            asked = self._answer(lesson.query, last, scene or (last.scene if last else None))
            if asked.failure or asked.exchange.certainty == "absent":
                return asked
            last = self.dialogue.last
        try:
            entry = self._teaching.entry(lesson, last, scene, thing)
        except UnclearError:
            raise
        except SelfTalkError as why_not:
            return refusal(text, str(why_not), scene, "teach")
        fault = self._store.learn(entry)
        self._taught.add(entry.exchange.id)
        exchange, said = entry.exchange, self.dialogue.said
        if last and exchange.follows == last.exchange.id:
            scene = last.scene
            if said and said.id != last.exchange.id and said.question != last.query.text:
                exchange = replace(exchange, utterance=replies.about(last.query, exchange))
        self.dialogue.turn_to(entry, scene, awaiting=lesson.kind == "wrong")
        if fault:
            exchange = replace(exchange, utterance=replies.unsaved(exchange.utterance))
            return Turn(exchange, "teach", f"The lesson holds for now, but is not saved. {fault}")
        return Turn(exchange, "teach")

    def _undo(self, text: str, scene: Scene | None) -> Turn:
        if not (lessons := [each for each in self._store.lessons() if each.id in self._taught]):
            return refusal(text, replies.NOTHING_TO_UNDO, scene, "undo")
        try:
            forgotten = self._store.forget(lessons[-1].id)
        except JournalError as error:
            return replace(refusal(text, replies.CANNOT_UNDO, scene, "undo"), failure=str(error))
        if (last := self.dialogue.last) and last.exchange.id == forgotten.id:
            before = (e for e in self._store.recent if e.exchange.id == last.exchange.follows)
            self.dialogue.turn_to(next(before, None), last.scene)
        return Turn(reply_to(text, replies.forgotten(forgotten), scene), "undo")

    def _watch(
        self, meaning: Meaning, text: str, last: Context | None, scene: Scene | None
    ) -> Turn:
        watch = meaning.watch or Watch()
        if meaning.kind == "watches":
            return Turn(reply_to(text, replies.watching(self._store.watches), scene), "watch")
        if meaning.kind == "unwatch":
            ended = self.watches.cancel(watch)
            utterance = replies.unwatched(ended, self._store.watches)
            return Turn(reply_to(text, utterance, scene), "watch")
        if scene and self._talker:
            scene = self._talker.confirm(scene)
        if IT in (watch.subject, watch.ground):
            if not (it := focus(last.exchange if last else None, scene)):
                return refusal(text, replies.NOTHING_TO_NAME, scene, "watch")
            subject, ground = (it.noun if e == IT else e for e in (watch.subject, watch.ground))
            watch = replace(watch, subject=subject, ground=ground)
        try:
            watch, utterance = self.watches.add(watch, scene)
        except SelfTalkError as why_not:
            return refusal(text, str(why_not), scene, "watch")
        about = reply_to(text, utterance, scene, Query(text, "change", watch.subject))
        self.dialogue.turn_to(self._store.entry(about, None), scene)
        return Turn(about, "watch", watch=watch.id)


def _together(turns: Sequence[Turn]) -> Turn:
    """The one reply to a sentence with several parts."""
    exchanges = [each.exchange for each in turns]
    asked = [each.exchange for each in turns if each.intent in ("question", "recall")]
    last = replace(
        exchanges[-1],
        question=" ".join(each.question for each in exchanges),
        answer="; ".join(each.answer for each in exchanges),
        utterance=replies.together(exchanges, asked),
        lessons=tuple({lesson for each in exchanges for lesson in each.lessons}),
        things=tuple(dict.fromkeys(thing for each in exchanges for thing in each.things)),
    )
    failure = next((each.failure for each in turns if each.failure), "")
    return replace(turns[-1], exchange=last, failure=failure, stock=False)


def _may_be_passed_on(turn: Turn) -> bool:
    """To a chat model. What was refused, taught or taken back may be a secret."""
    query, plain = turn.exchange.query, turn.intent in ("question", "recall", "smalltalk")
    declined = turn.failure or (query and query.attribute == "personal")
    return (plain or turn.stock) and not declined


def _alarm(cry: Meaning) -> Turn:
    said = reply_to(replies.CRY, small_talk.default("distress"), None)
    said = replace(said, answer="yes", confidence=cry.confidence, certainty="sure")
    return Turn(replace(said, cause="distress", origin="scene"), "distress")
