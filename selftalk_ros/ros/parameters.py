"""The settings as ROS parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from selftalk_ros.core.errors import SettingError
from selftalk_ros.core.settings import SPECS, Settings, Spec
from selftalk_ros.memory.journal.location import journal_path


def declare_settings(node: Node) -> Settings:
    """Declares every setting, and returns the values that the node was started with."""
    # Untyped at first, so that a bad value meets the settings' own checks and messages.
    values = {
        name: node.declare_parameter(name, spec.default, ParameterDescriptor(dynamic_typing=True))
        for name, spec in SPECS.items()
    }
    settings = Settings(**{name: parameter.value for name, parameter in values.items()})
    for name, spec in SPECS.items():
        node.set_descriptor(name, _describe(name, spec))
    _warn_of_misspellings(node)
    return settings


def changed_settings(
    node: Node, settings: Settings, changes: Sequence[Parameter], loaded: bool
) -> Settings:
    """The settings with the changes made. While models are `loaded`, only live ones may change."""
    values = {change.name: change.value for change in changes}
    changed = replace(settings, **{name: values[name] for name in values if name in SPECS})
    fixed = {name: name for name, spec in SPECS.items() if not spec.live}
    if journal_path(settings.journal) != journal_path(settings.journal, "/", True):
        fixed["use_sim_time"] = "use_sim_time chooses the journal, so it"
    for name, subject in fixed.items():
        if loaded and name in values and values[name] != node.get_parameter(name).value:
            raise SettingError(
                f"{subject} can be changed only while the node is unconfigured: "
                "deactivate it and clean it up first, or restart it"
            )
    return changed


def simulated(node: Node) -> bool:
    return bool(node.get_parameter("use_sim_time").value)


def _describe(name: str, spec: Spec) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        name=name,
        type=Parameter.Type.from_parameter_value(spec.default).value,
        description=spec.description,
        # People type 3 for 3.0, and YAML reads off as false.
        dynamic_typing=isinstance(spec.default, float) or "off" in spec.choices,
    )
    notes = [f"One of {', '.join(map(str, spec.choices))}."] if spec.choices else []
    if not spec.live:
        notes.append("Can be changed only while the node is unconfigured.")
    descriptor.additional_constraints = " ".join(notes)
    if spec.bounds:
        low, high = spec.bounds
        if isinstance(spec.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    return descriptor


def _warn_of_misspellings(node: Node) -> None:
    """Names unlike any of ours pass in silence: a shared file may hold other nodes' parameters."""
    for name in node._parameter_overrides.keys() - SPECS.keys():
        if name == "image_topic":
            advice = "Use the launch argument image_topic:=TOPIC, or remap with -r image:=TOPIC."
        elif alike := get_close_matches(name.lower(), SPECS, n=1, cutoff=0.8):
            advice = f"Did you mean {alike[0]}?"
        else:
            continue
        node.get_logger().warning(f"There is no parameter {name}. {advice}")
