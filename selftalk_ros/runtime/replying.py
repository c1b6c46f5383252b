"""A live companion's replies: a cry for help gets one at once, and other words wait their turn."""

from __future__ import annotations

from concurrent.futures import Future
from dataclasses import replace

from selftalk_ros.audio.gate import Heard
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.scene import Scene
from selftalk_ros.runtime.announcer import Announcer
from selftalk_ros.runtime.musing import Musing
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.request_queue import RequestQueue
from selftalk_ros.runtime.throttling import ThrottledWarnings
from selftalk_ros.runtime.watcher import TimedFrame, Watcher
from selftalk_ros.talk.chatting import Audience
from selftalk_ros.talk.request import Request, Turn


class Replier:
    """Any thread may `submit`. The companion's threads run what is in the `queue`."""

    def __init__(
        self,
        pipeline: Pipeline,
        watcher: Watcher,
        musing: Musing,
        announcer: Announcer,
        warn: ThrottledWarnings,
    ) -> None:
        self.queue = RequestQueue()
        self.interruptions = 0
        """Each ends the replies that a chat model owes."""
        self._conversation, self._store = pipeline.conversation, pipeline.store
        self._watcher, self._musing, self._announcer, self._warn = watcher, musing, announcer, warn
        self._command: Future[Turn] | None = None

    @property
    def command_is_next(self) -> bool:
        """Such as "be quiet", which needs no model."""
        return self._command is not None and self.queue.next is self._command

    def submit(self, request: Request) -> Future[Turn]:
        told = request.kind != "watch"  # "someone falls" is a condition, and no cry
        if told and (emergency := self._conversation.emergency(request.text)):
            return self._raise_the_alarm(emergency)
        # It is about what is in view now, and was said last, however long it has to wait.
        settings = self._announcer.settings
        snapshot, then = self._watcher.fresh(settings), self._watcher.scene
        if request.kind == "correct":
            about = request.about or self._store.find(0).exchange.id
            request, snapshot = replace(request, about=about), None
        elif request.kind == "ask" and snapshot is None:
            raise SelfTalkError(
                f"There is nothing to look at: no frame has come in the last "
                f"{settings.max_age:g} s (max_age)."
            )
        if told and self._conversation.interrupts(request.text):
            self.interruptions += 1
            self._command = self.queue.add(lambda: self._reply(request, snapshot, None, None))
            return self._command
        count = self.interruptions

        def look_and_reply() -> Turn:
            scene = self._musing.scene_of(snapshot, then) if snapshot else None
            return self._reply(request, snapshot, scene, count)

        return self.queue.add(look_and_reply)

    def hear(self, heard: Heard) -> None:
        """Spoken words. Those that came without its name may have been meant for someone else."""

        def report(error: BaseException | None) -> None:
            if error:
                self._warn("heard", f"Could not reply to what was heard: {error}")

        try:
            if heard.called or self._conversation.understands(heard.words):
                reply = self.submit(Request(heard.words))
                reply.add_done_callback(lambda _: report(reply.exception()))
        except SelfTalkError as error:
            report(error)

    def interrupt(self) -> None:
        """For an urgent event, which waits only for the advice to someone who cried for help."""
        self.interruptions += 1
        if not self._announcer.answering_a_cry:
            self._announcer.hush()

    def _reply(
        self,
        request: Request,
        snapshot: TimedFrame | None,
        scene: Scene | None,
        interruptions: int | None,
    ) -> Turn:
        """A chat model may go on for as long as there have been just so many `interruptions`."""
        announcer = self._announcer
        spoken: list[str] = []

        def say(sentence: str) -> None:
            spoken.append(sentence)
            announcer.gate.said(" ".join(spoken))
            announcer.say(sentence, "person")

        def interrupted() -> bool:
            return self.interruptions != interruptions or announcer.closed

        turn = self._conversation.reply(request, scene, Audience(say, interrupted))
        if not scene:  # whose clock the dialogue goes by
            self._conversation.dialogue.advance(self._watcher.scene)
        announcer.obey(turn.intent)
        if turn.exchange.stamp_ns in (0, scene and scene.frame.stamp_ns):
            turn = _stamped(turn, snapshot)  # the models may have had an earlier, equal frame
        frame = snapshot.frame if snapshot else None
        announcer.announce(turn.exchange, frame, turn.invites, spoken=bool(spoken))
        if turn.intent == "resume":
            announcer.attend(False)
        return turn

    def _raise_the_alarm(self, turn: Turn) -> Future[Turn]:
        """On the caller's thread, so that the voice waits for no thought, queue or disk."""
        turn = _stamped(turn, self._watcher.fresh(self._announcer.settings))
        self.interruptions += 1
        self._announcer.hush()
        self._announcer.announce(turn.exchange, None)
        self._announcer.attend()
        self._store.note(turn.exchange, None)
        done: Future[Turn] = Future()
        done.set_result(turn)
        return done


def _stamped(turn: Turn, seen: TimedFrame | None) -> Turn:
    return replace(turn, exchange=turn.exchange.about(seen.frame)) if seen else turn
