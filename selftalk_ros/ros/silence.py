"""Says why no frames arrive, from what the ROS graph shows."""

from __future__ import annotations

from difflib import SequenceMatcher

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.subscriptions import published
from selftalk_ros.sources.messages import COMPRESSED, IMAGE, VIDEO_TYPES
from selftalk_ros.sources.topics import base_name

TRANSPORTS = {IMAGE: "raw", COMPRESSED: "compressed"}
MOST_LISTED = 12


def explain_silence(node: Node, topic: str, settings: Settings, seconds: float, frames: int) -> str:
    """The cause, the image topics that there are, and the argument that would mend it."""
    if frames:
        return f"The camera is stale: no frame on {topic} for {seconds:.0f} s."
    others = {name: TRANSPORTS[kind] for name, kind in published(node, TRANSPORTS).items()}
    others.pop(node.resolve_topic_name("~/annotated_image"), None)
    cause = _cause(node, topic, settings, others)
    listed = ", ".join(list(others)[:MOST_LISTED]) or "none"
    more = f" and {len(others) - MOST_LISTED} more" if len(others) > MOST_LISTED else ""
    return f"No frames on {topic}: {cause} Image topics: {listed}{more}."


def _cause(node: Node, topic: str, settings: Settings, others: dict[str, str]) -> str:
    transport = settings.image_transport
    publishers = node.get_publishers_info_by_topic(topic)
    if publishers and others.get(topic) == transport:
        lossy = any(
            each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers
        )
        if lossy and settings.reliability == "reliable":
            return "its publisher is best effort. Use reliability:=auto."
        advice = "Check the camera's driver, or choose another image_topic:=TOPIC."
        if lossy or settings.reliability == "best_effort":
            advice += (
                " Best effort can lose every large frame: make both ends reliable, or use"
                " image_transport:=compressed."
            )
        return f"the node {publishers[0].node_name} has a publisher, but nothing arrives. {advice}"

    base = topic.removesuffix("/compressed")
    twin = base if transport == "compressed" else f"{base}/compressed"
    videos = published(node, VIDEO_TYPES)
    own_video = next((name for name in videos if base_name(name) == base_name(topic)), None)
    if twin not in others and (video := own_video or (not others and next(iter(videos), None))):
        return (
            f"{video} carries video ({videos[video]}), which the node does not decode. Have the "
            "camera publish raw or JPEG images, or decode the topic with `ros2 run image_transport "
            "republish` and that transport's plug-in. `selftalk talk` reads it from a bag."
        )
    if publishers:
        cause = f"it carries {publishers[0].topic_type}."
    elif twin in others:
        cause = f"only {twin} exists."
    else:
        cause = "nobody publishes it."
    usable = [name for name in others if not name.endswith("/compressedDepth")]
    if not usable:
        return f"{cause} Start the camera, and check that it has this node's ROS_DOMAIN_ID."
    best = max(usable, key=lambda name: _likeness(base, name))
    switch = f" image_transport:={others[best]}" if others[best] != transport else ""
    return f"{cause} Try `image_topic:={best.removesuffix('/compressed')}{switch}`."


def _likeness(wanted: str, name: str) -> tuple[bool, bool, float]:
    base = name.removesuffix("/compressed")
    return base == wanted, "depth" not in name, SequenceMatcher(None, wanted, base).ratio()
