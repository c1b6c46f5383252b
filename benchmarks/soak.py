"""Runs the real node on changing video while things go wrong around it, and judges it.

    scripts/run python -m benchmarks.soak --listen --clips CLIPS/ --json soak.json

The video comes with depth and a pose, and a cup turns up in every other scene.
It passes if the node never dies, talks about one of the first three scenes after each fault, and
grows by under 2% after warm-up. With clips of people, it is also given watches, and must publish
events of people, of things and of watches in the second half of the run.
"""

from __future__ import annotations

import itertools
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext, suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import click
import psutil
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from domain_coordinator import domain_id
from rclpy.node import Node
from vision_msgs.msg import Detection3DArray

from benchmarks import sound
from benchmarks.soak_camera import BAD_FRAMES, DEPTH, INFO, TOPIC, Camera
from benchmarks.soak_report import Recovery, Report, Sample
from selftalk_ros.core.scene import PERSON
from selftalk_ros.demo.photographs import PHOTOGRAPHS
from selftalk_ros.msg import Event, QuestionAnswer
from selftalk_ros.ros.programs import executable, started
from selftalk_ros.ros.running import running
from selftalk_ros.sources.pictures import SUFFIXES
from selftalk_ros.sources.streams import files_in
from selftalk_ros.srv import Tell

PATIENCE = 120.0  # seconds for anything that should happen
SCENES = 3  # that are shown in that time after a fault: about a bare wall it rightly says nothing
LOADING = 900.0
QUESTION = "what color is the wall"
WATCHES = ("tell me when someone comes in", "tell me when there is a cup")


class Over(Exception):
    """The soak cannot go on."""


class Soak:
    def __init__(
        self,
        node: Node,
        spin: Callable[[float], bool],
        pid: int,
        camera: Camera,
        report: Report,
        room: Path | None,
        clips: Sequence[Path],
    ) -> None:
        """`room` is the sound server's folder, if the node listens."""
        self._room, self._clips = room, clips
        self._played = 0
        self._tell = node.create_client(Tell, "/soak/selftalk/tell")
        self._spin, self._camera, self._report = spin, camera, report
        self._process = psutil.Process(pid)
        self._health: dict[str, Any] = {}
        self._talked_about = ""
        self._replaced: psutil.Process | None = None
        self._began: float | None = None
        node.create_subscription(QuestionAnswer, "/soak/selftalk/qa", self._hear, 50)
        node.create_subscription(Event, "/soak/selftalk/events", self._count_event, 50)
        node.create_subscription(Detection3DArray, "/soak/selftalk/objects", self._count_placed, 1)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._note, 10)
        node.create_timer(1.0, self._sample)

    def run(self, seconds: float, calm: float) -> None:
        """Goes through every fault at least once."""
        if not self._until(lambda: self._talked_about, LOADING):
            raise Over("the node never talked")
        self._began, self._camera.frames = time.monotonic(), 0
        faults = (self.restart_camera, self.jump_clock, self.send_bad_frames, self.kill_speaker)
        for turn in itertools.count():
            for fault in faults:
                if turn and self._seconds >= seconds:
                    return
                self._carry_on(calm)
                self._recover(fault.__name__, fault(turn))

    def _set_a_watch(self, words: str) -> None:
        reply = self._tell.call_async(Tell.Request(text=words))
        if not (self._until(reply.done) and reply.result().intent == "watch"):
            raise Over(f"it did not take {words!r} for a watch")

    def _carry_on(self, seconds: float) -> None:
        """A clip, a pan across one scene, then a still one in which something happens."""
        if self._clips:
            for words in WATCHES:
                self._set_a_watch(words)
            for wait in self._camera.play(self._clips[self._played % len(self._clips)]):
                due = time.monotonic() + wait
                while self._spin(0.005) and time.monotonic() < due:
                    pass
            self._played += 1
        for panning in (True, False):
            self._camera.panning = panning
            self._camera.cut()
            self._pause(seconds / 4)
            if not panning:
                self._camera.put_down_a_cup()
            asks = self._room if panning else None
            self._report.questions += bool(asks)
            with sound.saying(f"Robot, {QUESTION}?", asks) if asks else nullcontext():
                self._pause(seconds / 4)

    def restart_camera(self, turn: int) -> str:
        """Each fault returns what went wrong, if anything did."""
        self._camera.stop()
        noticed = self._until(lambda: self._health["camera"].level == DiagnosticStatus.STALE)
        self._camera.start(reliable=turn % 2 == 1)
        return "" if noticed else "the camera was not reported stale"

    def jump_clock(self, turn: int) -> str:
        """Back to the start, a day ahead, or to a standstill at zero."""
        self._camera.time_ns = (10**9, self._camera.time_ns + 86400 * 10**9, 0)[turn % 3]
        if turn % 3 == 2:
            self._camera.ticking = False
            self._pause(5.0)
            self._camera.ticking = True
        return ""

    def send_bad_frames(self, turn: int) -> str:
        missed = 0
        for damage in BAD_FRAMES:
            self._camera.damage = damage
            self._pause(0.5)
            missed += not self._until(self._more_skipped())
        self._camera.damage = {}
        return f"{missed} kinds of bad frame were not counted" if missed else ""

    def kill_speaker(self, turn: int) -> str:
        """Outright, or by freezing it. The node must start another."""
        if not (speakers := self._speakers()):
            return "there was no speech process"
        speakers[0].send_signal((signal.SIGKILL, signal.SIGSTOP)[turn % 2])
        self._replaced = speakers[0]
        return ""

    def _recover(self, fault: str, problem: str) -> None:
        self._camera.panning = False
        at, talked = self._seconds, False
        for _ in range(SCENES):
            self._camera.cut()
            if talked := self._until(self._talks_about_the_scene, PATIENCE / SCENES):
                break
        waited = self._seconds - at if talked else None
        if not talked:
            problem = "no talk about the next scenes"
        elif self._replaced and not self._speaks_again():
            problem = "the voice did not come back"
        self._replaced = None
        self._report.recoveries.append(Recovery(fault, at, waited, problem))
        outcome = problem or f"talk after {waited:.1f} s"
        click.echo(f"{at:6.0f} s  {fault}: {outcome}", err=True)

    def _talks_about_the_scene(self) -> bool:
        return self._talked_about == str(self._camera.scene)

    def _speaks_again(self) -> bool:
        """A frozen speaker costs one sentence, so this gives it more to say."""

        def back() -> bool:
            fresh = any(each != self._replaced for each in self._speakers())
            return fresh and self._health["speaker"].level == DiagnosticStatus.OK

        for _ in range(6):
            if self._until(back, PATIENCE / 6):
                return True
            self._camera.cut()
        return False

    def _speakers(self) -> list[psutil.Process]:
        found = []
        for child in self._process.children():
            with suppress(psutil.NoSuchProcess):
                found += [child] * ("audio.worker" in " ".join(child.cmdline()))
        return found

    def _more_skipped(self) -> Callable[[], bool]:
        def skipped() -> int:
            return next(
                int(it.value) for it in self._health["camera"].values if it.key == "skipped"
            )

        before = skipped()
        return lambda: skipped() > before

    @property
    def _seconds(self) -> float:
        return 0.0 if self._began is None else time.monotonic() - self._began

    def _until(self, condition: Callable[[], object], seconds: float = PATIENCE) -> bool:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            check_at = time.monotonic() + 0.2
            while time.monotonic() < check_at:
                if not self._spin(0.05):
                    raise Over("it was interrupted")
            if self._process.status() == psutil.STATUS_ZOMBIE:
                raise Over(f"the node died at {self._seconds:.0f} s")
            if self._health and condition():
                return True
        return False

    def _pause(self, seconds: float) -> None:
        self._until(lambda: False, seconds)

    def _hear(self, exchange: Any) -> None:
        self._talked_about = exchange.header.frame_id
        self._report.exchanges += 1
        replied = "?" not in exchange.utterance  # its own begin with their question
        self._report.replies += replied and exchange.question not in WATCHES

    def _count_event(self, event: Any) -> None:
        of_people = event.label == PERSON or event.kind in (Event.ACTIVITY, Event.ON_FLOOR)
        subject = "watches" if event.kind == Event.WATCH else "people" if of_people else "things"
        self._report.events.setdefault(subject, []).append(self._seconds)

    def _count_placed(self, objects: Any) -> None:
        self._report.placed = max(self._report.placed, len(objects.detections))

    def _note(self, report: Any) -> None:
        self._health.update({each.name.rpartition(" ")[2]: each for each in report.status})

    def _sample(self) -> None:
        process = self._process
        if self._began is not None and (size := process.memory_info().rss):
            sample = Sample(self._seconds, size / 1e6, process.num_threads(), process.num_fds())
            self._report.samples.append(sample)
            self._report.frames = self._camera.frames


@click.command(help=__doc__)
@click.option("--minutes", default=30.0, show_default=True)
@click.option("--calm", default=20.0, show_default=True, help="Seconds of video between faults.")
@click.option("--listen", is_flag=True, help="Have it listen, and ask it questions aloud.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A node's setting.")
@click.option(
    "--pictures",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of scenes to pan across. Without it, the demo's photographs.",
)
@click.option(
    "--clips",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of MP4 clips of people, one of which plays before each fault.",
)
@click.option("--json", "output", type=click.File("w", lazy=False), help="Write every figure here.")
@click.option("--log", type=click.File("w", lazy=False), help="Keep the node's log here.")
@click.option("--program", help="The command that starts the node, if not the installed one.")
def main(
    minutes: float,
    calm: float,
    listen: bool,
    settings: tuple[str, ...],
    pictures: Path | None,
    clips: Path | None,
    output: TextIO | None,
    log: TextIO | None,
    program: str | None,
) -> None:
    photographs = [Path(str(files("skimage")), "data", name) for name in PHOTOGRAPHS.values()]
    scenes = files_in(pictures, SUFFIXES) if pictures else photographs
    films = files_in(clips, (".mp4",)) if clips else []
    report = Report(list(settings), expected=("people", "things", "watches") if films else ())
    with ExitStack() as stack:
        # A ROS domain of its own, on this machine: its clock would upset any other node.
        os.environ["ROS_DOMAIN_ID"] = str(stack.enter_context(domain_id()))
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="selftalk-")))
        log = log or stack.enter_context((scratch / "node.log").open("w"))
        node, spin = stack.enter_context(running("soak", arguments=[]))
        camera = Camera(node, scenes)
        command = shlex.split(program) if program else [executable("companion")]
        command += ["--ros-args", "-r", "__ns:=/soak", "-r", f"image:={TOPIC}"]
        # ALSA's null device: all of speech runs, and nothing is heard.
        usual = ["use_sim_time=true", "web=true", "web_port=0", "audio_device='null'"]
        usual += [f"depth_topic={DEPTH}", f"camera_info_topic={INFO}"]
        if room := scratch if listen else None:
            stack.enter_context(sound.sound_server(room))
            usual += ["listen=true", f"microphone={sound.MICROPHONE}"]
        for setting in (*usual, f"journal={scratch / 'journal.db'}", *settings):
            command += ["-p", setting.replace(":=", "=", 1).replace("=", ":=", 1)]
        with started(command, stdout=log, stderr=subprocess.STDOUT) as companion:
            try:
                Soak(node, spin, companion.pid, camera, report, room, films).run(60 * minutes, calm)
            except Over as error:
                report.problems.append(str(error))
        said = Path(log.name).read_text(errors="replace")
        if companion.returncode:
            report.problems.append(f"the node ended with status {companion.returncode}")
        if faults := [
            it for it in ("Traceback", "Carrying on after", "Dropped a view") if it in said
        ]:
            report.problems.append(f"the node's log has {' and '.join(map(repr, faults))}")
        if report.problems:
            click.echo(said[-2000:], err=True)
    if output:
        json.dump(report.as_json(), output, indent=1)
    click.echo(report.summary())
    sys.exit(1 if report.failures() else 0)


if __name__ == "__main__":
    main()
