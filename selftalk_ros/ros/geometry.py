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
from selftalk_ros.ros.camera import PATIENCE
from selftalk_ros.ros.diagnostics import OK, WARN, Health
from selftalk_ros.ros.subscriptions import PolledSubscription, match_qos, published, publishers
from selftalk_ros.sources.geometry_topics import (
    KINDS,
    SETTINGS,
    Role,
    find_topics,
    named_topics,
    names_depth,
)
from selftalk_ros.sources.locator import FaultWarnings, Locator
from selftalk_ros.sources.messages import CAMERA_INFO, ODOMETRY, Record
from selftalk_ros.sources.topics import base_name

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


class GeometryInputs:
    """`at` is for the watching thread. `check` it often, on the executor's."""

    def __init__(self, node: Node, settings: Settings, on_restart: Callable[[int], None]) -> None:
        """`on_restart` hears when odometry has started afresh, and how often it has."""
        self._node, self._settings, self._on_restart = node, settings, on_restart
        self._lock = threading.Lock()
        self._locator = Locator(settings, DEPTHS_KEPT)
        self._warnings = FaultWarnings(node.get_logger().warning)
        self._subscriptions: dict[Role, PolledSubscription] = {}
        self._published: dict[str, str] = {}
        self._pose_sources: set[bytes] = set()
        self._restarts = 0
        self._searched_at = -SEARCH_PERIOD
        self._vain_waits: Counter[str] = Counter()
        self._rests_until: dict[str, float] = {}
        self._graph_faults: dict[str, str] = {}

    def at(self, picture: Record, size: tuple[int, int]) -> Geometry:
        """For a picture of this width and height, as the camera sent it."""
        began = time.monotonic()
        resting = {part for part, until in self._rests_until.items() if until > began}
        while True:
            with self._lock:
                self._take(depth=True)
                awaited = self._locator.awaited(picture)
                if not awaited - resting or time.monotonic() - began > LONGEST_WAIT:
                    geometry = self._locator.locate(picture, size)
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
            for role in QUEUES:
                self._unsubscribe(role)
            self._locator.use({})

    def health(self) -> Health:
        """It also warns, once, of each fault that has lasted."""
        locator = self._locator
        with self._lock:
            faults = locator.faults | self._graph_faults
        self._warnings.update(faults, time.monotonic(), PATIENCE)
        values = {
            "topic": self._settings.pose_topic,
            "poses": locator.counts["pose"],
            **{role: locator.topics.get(role, "") for role in ("depth", "camera_info", "tf")},
            "jumps": locator.placement.jumps,
        }
        using = ", ".join(role for role in QUEUES if locator.counts[role])
        fine = f"Receiving {using}" if using else "No depth and no poses"
        return Health(WARN if faults else OK, " ".join(faults.values()) or fine, values)

    def _take(self, depth: bool) -> None:
        """Depth is left in its queue, uncopied, until a frame is looked at."""
        for role, subscription in self._subscriptions.items():
            if depth or role != "depth":
                for record in subscription.take():
                    self._locator.add(role, record)

    def _search(self) -> None:
        self._graph_faults = {}
        named = named_topics(self._settings, self._resolve)
        topics = self._find_topics(named)
        for role in QUEUES:
            if topics.get(role) != self._locator.topics.get(role):
                self._unsubscribe(role)
            if role in topics and not self._follow(role, topics[role]) and role in named:
                self._explain_absence(role, topics[role])
        self._locator.use(topics)

    def _resolve(self, name: str) -> str:
        try:
            return str(self._node.resolve_topic_name(name))
        except (InvalidTopicNameException, RuntimeError, ValueError):
            self._graph_faults[name] = f"{name!r} is not a topic name."
            return ""

    def _find_topics(self, named: dict[Role, str]) -> dict[Role, str]:
        image, locator = self._resolve("image"), self._locator
        remapped: dict[Role, str] = {
            role: self._resolve(f"/{role}") for role in ("tf", "tf_static")
        }
        named = named | {role: name for role, name in remapped.items() if name != f"/{role}"}
        # A topic that is in use stays so when its publisher goes, so that this is noticed.
        types = {
            each.topic: each.kind
            for role, each in self._subscriptions.items()
            if role != "camera_info" or locator.counts[role]
        }
        kinds = {kind for role, kinds in KINDS.items() if role != "pose" for kind in kinds}
        before, self._published = self._published, published(self._node, kinds)
        # A driver's compressed depth may be discovered a moment before the raw, so it has to wait.
        types |= {
            it: kind for it, kind in self._published.items() if it in (base_name(it), *before)
        }
        refuted = set(map(base_name, locator.not_depth))
        depths = [it for it in types if names_depth(it, image) and base_name(it) not in refuted]
        topics = find_topics(image, types, named, depths, self._node.get_namespace())
        if "camera_info" not in named:  # Listen early: some drivers send it once, unlatched.
            topics.setdefault("camera_info", base_name(image).rpartition("/")[0] + "/camera_info")
        return topics

    def _follow(self, role: Role, topic: str) -> bool:
        """Subscribes with the type and the QoS that the publishers have now. False if none."""
        offers, present = publishers(self._node, topic, KINDS[role]), self._subscriptions.get(role)
        if not offers and (role != "camera_info" or present):
            self._locator.placement.holds_pose &= role != "pose"
            return False
        kind = offers[0].topic_type if offers else CAMERA_INFO
        qos = match_qos(offers, "auto", QUEUES[role])
        if role == "tf_static":  # As tf2 does, or one odd publisher would hide what is latched.
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            qos.reliability = ReliabilityPolicy.RELIABLE
        elif role == "tf":  # A lost sample matters little, but its resending holds up all others.
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        renewed = role == "pose" and self._note_pose_sources(offers)
        if renewed or not present or (present.kind, present.qos) != (kind, qos):
            self._unsubscribe(role)  # A new subscription also gets a latched pose again.
            self._subscriptions[role] = PolledSubscription(self._node, topic, kind, qos)
        return bool(offers)

    def _explain_absence(self, role: Role, topic: str) -> None:
        if role != "camera_info" or not self._locator.counts[role]:
            others = self._node.get_publishers_info_by_topic(topic)
            wrong = others and f"carries {others[0].topic_type}, not {' or '.join(KINDS[role])}"
            name = getattr(self._settings, SETTINGS[role])
            self._graph_faults[role] = f"{SETTINGS[role]} {name} {wrong or 'has no publisher'}."

    def _note_pose_sources(self, offers: list[Any]) -> bool:
        """True if there is a new one: a restarted driver appears beside the one that crashed."""
        placement, sources = self._locator.placement, {bytes(it.endpoint_gid) for it in offers}
        if renewed := bool(self._pose_sources and sources - self._pose_sources):
            placement.restart_poses()
        self._pose_sources = sources
        placement.holds_pose = any(
            each.topic_type != ODOMETRY
            or each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            for each in offers
        )
        if not self._locator.counts["pose"]:
            self._graph_faults["pose"] = f"No pose has come on {self._settings.pose_topic}."
        return renewed

    def _unsubscribe(self, role: Role) -> None:
        if subscription := self._subscriptions.pop(role, None):
            subscription.close()
