"""The subscriptions to depth, camera_info, /tf and the pose, which give a frame its geometry."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.camera import PATIENCE, match_qos
from selftalk_ros.ros.diagnostics import OK, WARN, Health
from selftalk_ros.ros.subscriptions import PolledSubscription
from selftalk_ros.sources.geometry_topics import (
    AUTO,
    KINDS,
    NONE,
    SETTINGS,
    Role,
    find_topics,
    names_depth,
)
from selftalk_ros.sources.locator import Locator
from selftalk_ros.sources.messages import CAMERA_INFO, ODOMETRY, MessageTypes

QUEUES: dict[Role, int] = {
    "depth": 8,
    "camera_info": 1,
    "depth_info": 1,
    "tf": 500,
    "tf_static": 100,
    "pose": 100,
}
DEPTHS_KEPT = 16
SEARCH_PERIOD = 1.0  # seconds between looks at the graph
LONGEST_WAIT = 0.5  # seconds that a frame waits for its depth and its transforms
WAIT_STEP = 0.015
TRIES, REST = 2, 10.0  # after so many waits in vain, nothing is waited for for so many seconds
QUIET = 600.0  # seconds before a fault that came back is warned of again


class GeometryInputs:
    """`at` is for the watching thread. The rest is for the executor's: `check` it often."""

    def __init__(self, node: Node, settings: Settings, on_restart: Callable[[int], None]) -> None:
        """`on_restart` hears when odometry has started afresh, and how often it has."""
        self._node, self._settings, self._on_restart = node, settings, on_restart
        self._lock = threading.Lock()
        self._locator = Locator(settings.map_frame, MessageTypes(), DEPTHS_KEPT)
        self._subscriptions: dict[Role, PolledSubscription] = {}
        self._counts: Counter[Role] = Counter()
        self._not_depth: set[str] = set()
        self._pose_sources: set[bytes] = set()
        self._restarts = 0
        self._searched_at = -SEARCH_PERIOD
        self._vain_waits: Counter[str] = Counter()
        self._rests_until: dict[str, float] = {}
        self._graph_faults: dict[str, str] = {}
        self._faulty_since: dict[str, float] = {}
        self._warned_at: dict[str, float] = {}

    def at(self, frame_id: str, stamp_ns: int, size: tuple[int, int]) -> Geometry:
        """For a picture of this width and height, as the camera sent it."""
        began = time.monotonic()
        resting = {part for part, until in self._rests_until.items() if until > began}
        while True:
            with self._lock:
                self._take(depth=True)
                awaited = self._locator.awaited(frame_id, stamp_ns)
                if not awaited - resting or time.monotonic() - began > LONGEST_WAIT:
                    geometry = self._locator.locate(frame_id, stamp_ns, size)
                    break
            time.sleep(WAIT_STEP)
        self._vain_waits = Counter({part: self._vain_waits[part] + 1 for part in awaited})
        for part in awaited - resting:
            if self._vain_waits[part] >= TRIES:
                self._rests_until[part] = time.monotonic() + REST
        return geometry

    def check(self) -> None:
        with self._lock:
            self._take(depth=False)
            if time.monotonic() - self._searched_at >= SEARCH_PERIOD:
                self._searched_at = time.monotonic()
                self._search()
            restarts = self._locator.placement.restarts
        if restarts != self._restarts:
            self._restarts = restarts
            self._on_restart(restarts)

    def close(self) -> None:
        with self._lock:
            while self._subscriptions:
                self._subscriptions.popitem()[1].close()
            self._locator.topics = {}

    def health(self) -> Health:
        """It also warns, once, of each fault that has lasted."""
        now = time.monotonic()
        with self._lock:
            faults, topics = self._locator.faults | self._graph_faults, self._locator.topics
        self._faulty_since = {part: self._faulty_since.get(part, now) for part in faults}
        for part, since in self._faulty_since.items():
            if now - since > PATIENCE:
                if now - self._warned_at.get(part, now - QUIET) >= QUIET:
                    self._node.get_logger().warning(f"{faults[part]} Meanwhile nothing is placed.")
                self._warned_at[part] = now
        values = {
            "topic": self._settings.pose_topic,
            "poses": self._counts["pose"],
            **{role: topics.get(role, "") for role in ("depth", "camera_info", "tf")},
            "jumps": self._locator.placement.jumps,
        }
        using = ", ".join(role for role in QUEUES if self._counts[role])
        fine = f"Receiving {using}" if using else "No depth and no poses"
        return Health(WARN if faults else OK, " ".join(faults.values()) or fine, values)

    def _take(self, depth: bool) -> None:
        """Depth is left in its queue, uncopied, until a frame is looked at."""
        for role, subscription in self._subscriptions.items():
            if depth or role != "depth":
                for data in subscription.take():
                    self._counts[role] += 1
                    self._locator.add(role, subscription.kind, data)

    def _search(self) -> None:
        self._graph_faults = {}
        if self._locator.depth_is_wrong:
            self._not_depth.add(self._locator.topics["depth"])
        topics = self._find_topics()
        for role in QUEUES:
            if topics.get(role) != self._locator.topics.get(role):
                self._unsubscribe(role)
                self._locator.forget(role)
            if role in topics:
                self._follow(role, topics[role])
        self._locator.topics = topics

    def _find_topics(self) -> dict[Role, str]:
        node, resolve = self._node, self._node.resolve_topic_name
        image = resolve("image")
        if self._settings.image_transport == "compressed":
            image = image.removesuffix("/compressed") + "/compressed"
        named: dict[Role, str] = {}
        for role, setting in SETTINGS.items():
            name = getattr(self._settings, setting)
            try:
                named[role] = name if name in (AUTO, *NONE) else resolve(name)
            except (InvalidTopicNameException, RuntimeError, ValueError):
                named[role] = "none"
                self._graph_faults[role] = f"{setting} {name!r} is not a topic name."
        for role in ("tf", "tf_static"):
            if resolve(f"/{role}") != f"/{role}":
                named[role] = resolve(f"/{role}")

        # A topic that is in use stays so when its publisher goes, so that this is noticed.
        types = {each.topic: each.kind for each in self._subscriptions.values()}
        if not self._counts["camera_info"] and "camera_info" in self._subscriptions:
            del types[self._subscriptions["camera_info"].topic]
        wanted = {kind for kinds in KINDS.values() for kind in kinds} - set(KINDS["pose"])
        for name, kinds in node.get_topic_names_and_types():
            if kinds[0] in wanted and node.count_publishers(name):
                types[name] = kinds[0]
        depths = [it for it in types if names_depth(it, image) and it not in self._not_depth]
        topics = find_topics(image, types, named, depths, node.get_namespace())
        if named["camera_info"] == AUTO:  # Listen early: some drivers send it once, unlatched.
            sibling = image.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
            topics.setdefault("camera_info", sibling)
        return topics

    def _follow(self, role: Role, topic: str) -> None:
        """Subscribes with the type and the QoS that the publishers have now."""
        offers = self._node.get_publishers_info_by_topic(topic)
        usable = [each for each in offers if each.topic_type in KINDS[role]]
        if role == "pose":
            self._check_pose_sources(usable)
        if not usable:
            if role in SETTINGS and getattr(self._settings, SETTINGS[role]) != AUTO:
                kinds = ", ".join(KINDS[role])
                wrong = offers and f"carries {offers[0].topic_type}, not one of {kinds}"
                if role != "camera_info" or not self._counts[role]:
                    name = getattr(self._settings, SETTINGS[role])
                    fault = f"{SETTINGS[role]} {name} {wrong or 'has no publisher'}."
                    self._graph_faults[role] = fault
            if role != "camera_info" or offers or role in self._subscriptions:
                return
        elif role == "pose" and not self._counts[role]:
            self._graph_faults[role] = f"No pose has come on {self._settings.pose_topic}."

        kind = usable[0].topic_type if usable else CAMERA_INFO
        qos = match_qos([each.qos_profile for each in usable], "auto")
        qos.depth = QUEUES[role]
        if role == "tf_static":  # As tf2 does, or one odd publisher would hide what is latched.
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            qos.reliability = ReliabilityPolicy.RELIABLE
        elif role == "tf":  # A lost sample matters little, but its resending holds up all others.
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        present = self._subscriptions.get(role)
        if not present or (present.kind, present.qos) != (kind, qos):
            self._unsubscribe(role)
            self._subscriptions[role] = PolledSubscription(self._node, topic, kind, qos)

    def _check_pose_sources(self, publishers: list[Any]) -> None:
        sources = {bytes(each.endpoint_gid) for each in publishers}
        # A restarted driver appears while the one that crashed is still listed.
        if self._pose_sources and sources - self._pose_sources:
            self._locator.placement.restart_poses()
            self._unsubscribe("pose")  # A new subscription gets a latched pose again.
        self._pose_sources = sources or self._pose_sources
        self._locator.placement.holds_pose = any(
            each.topic_type != ODOMETRY
            or each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            for each in publishers
        )

    def _unsubscribe(self, role: Role) -> None:
        if subscription := self._subscriptions.pop(role, None):
            subscription.close()
