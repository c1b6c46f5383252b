"""The topics that carry the talk."""

from __future__ import annotations

from dataclasses import replace

from geometry_msgs.msg import PointStamped
from rclpy.lifecycle import LifecycleNodeMixin
from sensor_msgs.msg import Image
from std_msgs.msg import String

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.msg import QuestionAnswer
from selftalk_ros.ros import messages
from selftalk_ros.ros.detections import ScenePublisher
from selftalk_ros.sources.annotation import DRAWN, annotate

DEPTH = 50


class Outputs:
    def __init__(self, node: LifecycleNodeMixin, scenes: ScenePublisher) -> None:
        self._scenes = scenes
        self._qa = node.create_lifecycle_publisher(QuestionAnswer, "~/qa", DEPTH)
        self._utterance = node.create_lifecycle_publisher(String, "~/utterance", DEPTH)
        self._annotated = node.create_lifecycle_publisher(Image, "~/annotated_image", 1)
        self._gaze = node.create_lifecycle_publisher(PointStamped, "~/gaze", 1)
        self._recent: list[Exchange] = []

    def utter(self, text: str) -> None:
        self._utterance.publish(String(data=text))

    def publish(self, exchange: Exchange, frame: Frame | None, degrees: int) -> None:
        self._qa.publish(messages.question_answer(exchange))
        if exchange.cause == "distress":
            self._scenes.distress(exchange)
            return
        if frame and (gaze := messages.gaze(exchange, frame, degrees)):
            self._gaze.publish(gaze)
        same_view = [each for each in self._recent if each.view == exchange.view]
        self._recent = [*same_view, exchange][-DRAWN:]
        if frame and self._annotated.get_subscription_count():
            drawn = replace(frame, pixels=annotate(frame.pixels, self._recent))
            self._annotated.publish(messages.image(drawn))
