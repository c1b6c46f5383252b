"""The node's talk from `activate` to `deactivate`: camera, companion, voice and microphone."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING

from rclpy.node import Node
from rclpy.parameter import Parameter

from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.camera import CameraInput, Locate
from selftalk_ros.ros.detector import DetectorInput
from selftalk_ros.ros.diagnostics import ERROR, OK, STALE, WARN, Health
from selftalk_ros.ros.outputs import Outputs
from selftalk_ros.runtime.companion import Companion, Status
from selftalk_ros.runtime.pipeline import Pipeline

if TYPE_CHECKING:
    from selftalk_ros.models.transcriber import Transcriber

SKIP_MEMORY = 5  # reports for which a skipped frame is held against the camera


class Activation:
    def __init__(
        self,
        node: Node,
        settings: Settings,
        pipeline: Pipeline,
        transcriber: Transcriber | None,
        outputs: Outputs,
        locate: Locate,
    ) -> None:
        warn = node.get_logger().warning
        self._speaker = speaker = Speaker(settings, warn)
        self._skipped: deque[Mapping[str, int]] = deque([{}], maxlen=SKIP_MEMORY)
        companion: Companion = Companion(
            *(pipeline, settings, speaker),
            lambda exchange, frame: outputs.publish(exchange, frame, companion.settings.rotate),
            warn,
        )
        self.companion = companion
        companion.announcer.on_utterance = outputs.utter
        topic = settings.detections_topic
        self._detector = DetectorInput(node, topic, companion.offer) if topic else None
        self.camera = CameraInput(node, settings, (self._detector or companion).offer, locate)
        companion.announcer.on_chatter = lambda new: node.set_parameters(
            [Parameter("chatter", value=new)]
        )
        if transcriber:
            from selftalk_ros.audio.listener import Listener

            companion.listener = Listener(
                settings,
                transcriber,
                companion.announcer.gate,
                companion.hear,
                lambda: speaker.busy,
                warn,
            )
        companion.start()

    def close(self) -> None:
        self.companion.stop(timeout=0.5)
        self._speaker.close()
        self.camera.close()
        if self._detector:
            self._detector.close()

    def health(self, muted: bool) -> dict[str, Health]:
        status = self.companion.status()
        parts = {
            "camera": self._camera_health(status),
            "model": self._model_health(status),
            "speaker": self._speaker_health(muted),
        }
        if self._detector:
            fault = self._detector.check()
            parts["detector"] = Health(WARN if fault else OK, fault or "Subscribed")
        if listener := self.companion.listener:
            fault = listener.fault
            parts["microphone"] = Health(WARN if fault else OK, fault or "Listening")
        return parts

    def _camera_health(self, status: Status) -> Health:
        subscription = self.camera.subscription
        values = {
            "topic": subscription.topic if subscription else "",
            "reliability": subscription.qos.reliability.name.lower() if subscription else "",
            "frames": status.frames,
            "frame_rate": f"{status.frame_rate:.1f}",
            "frame_age": "none" if status.frame_age is None else f"{status.frame_age:.2f}",
            "skipped": sum(status.skipped.values()),
            **{f"skipped.{cause}": count for cause, count in status.skipped.items()},
        }
        before = self._skipped[0]
        lately = [cause for cause, count in status.skipped.items() if count > before.get(cause, 0)]
        self._skipped.append(status.skipped)
        if fault := self.camera.fault:
            return Health(STALE if status.frames else WARN, fault, values)
        if lately:
            return Health(WARN, f"Skipping frames: {', '.join(lately)}", values)
        return Health(OK, "Receiving frames" if status.frames else "Waiting for a frame", values)

    def _model_health(self, status: Status) -> Health:
        values = {
            "model": self.companion.settings.model,
            "device": status.device,
            "views": status.views,
            "exchanges": status.exchanges,
            "dropped_views": status.dropped_views,
            **{f"seconds.{stage}": f"{seconds:.3f}" for stage, seconds in status.seconds.items()},
        }
        return Health(ERROR if status.model_fault else OK, status.model_fault or "Running", values)

    def _speaker_health(self, muted: bool) -> Health:
        settings, fault = self.companion.settings, self._speaker.fault
        values = {"speak": settings.speak, "muted": muted, "audio_device": settings.audio_device}
        if muted or not settings.speak:
            return Health(OK, "Muted" if muted else "Off", values)
        return Health(WARN if fault else OK, fault or "Ready", values)
