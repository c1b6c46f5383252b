"""Every setting, declared once. ROS parameters, command options and the docs derive from it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias, TypeVar

from selftalk_ros.core import hours
from selftalk_ros.core.errors import SettingError

Value: TypeAlias = bool | int | float | str
_V = TypeVar("_V", bool, int, float, str)

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Spec:
    """What one setting means and may hold. A `live` one can be changed while the node runs."""

    default: Value
    description: str
    bounds: tuple[float, float] | None = None
    choices: tuple[Value, ...] = ()
    live: bool = False

    def check(self, name: str, value: object) -> Value:
        """The value in the setting's own type: people type `3` for `3.0`."""
        kind = type(self.default)
        if kind is float and type(value) is int:
            value = float(value)
        if value is False and "off" in self.choices:  # as YAML reads the word
            value = "off"
        if not isinstance(value, kind) or type(value) is not kind:
            raise SettingError(f"{name} must be {_TYPE_NAMES[kind]}, not {value!r}")
        if self.choices and value not in self.choices:
            choices = ", ".join(map(str, self.choices))
            raise SettingError(f"{name} must be one of {choices}, not {value!r}")
        if self.bounds and not self.bounds[0] <= float(value) <= self.bounds[1]:
            low, high = self.bounds
            raise SettingError(f"{name} must be from {low} to {high}, not {value!r}")
        return value


def _setting(default: _V, description: str, **limits: Any) -> _V:
    return field(default=default, metadata={"spec": Spec(default, description, **limits)})


@dataclass(frozen=True)
class Settings:
    """A checked set of values. Make a changed one with `dataclasses.replace`."""

    model: str = _setting(
        "default",
        "A preset, a Hugging Face model (owner/name), a model's folder or a server's URL.",
    )
    device: str = _setting(
        "auto",
        "Where the models run. auto takes CUDA if it works.",
        choices=("auto", "cpu", "cuda"),
    )
    threads: int = _setting(
        0, "The most CPU threads for the models. 0 takes one for each free core.", bounds=(0, 256)
    )
    cuda_graphs: bool = _setting(
        False, "Replay the default models as CUDA graphs. See docs/status.md before relying on it."
    )
    seed: int = _setting(
        -1, "Seed for the choice of questions. -1 draws a new one.", bounds=(-1, 2**31 - 1)
    )

    image_transport: str = _setting(
        "raw",
        "compressed reads the camera's /compressed topic.",
        choices=("raw", "compressed"),
    )
    reliability: str = _setting(
        "auto",
        "Reliability of the image subscription. auto matches the publishers.",
        choices=("auto", "reliable", "best_effort"),
    )
    rotate: int = _setting(
        0,
        "Degrees clockwise that turn the camera's picture upright.",
        choices=(0, 90, 180, 270),
        live=True,
    )
    detections_topic: str = _setting("", "Your own detector's Detection2DArray topic.")
    autostart: bool = _setting(True, "Configure and activate without a lifecycle manager.")

    questions: int = _setting(5, "Questions for each new view.", bounds=(1, 50), live=True)
    min_gap: float = _setting(
        1.5,
        "Seconds of silence between remarks. An event waits a third as long.",
        bounds=(0.0, 3600.0),
        live=True,
    )
    max_age: float = _setting(
        8.0,
        "Seconds after which a frame or an event is too old to remark on. 0 takes the default.",
        bounds=(0.0, 3600.0),
        live=True,
    )
    duty_cycle: float = _setting(
        0.6, "Largest share of the time that the models are busy.", bounds=(0.01, 1.0), live=True
    )
    linger: bool = _setting(
        True,
        "Keep asking about an unchanged view, ever more rarely.",
        live=True,
    )

    speak: bool = _setting(True, "Say each exchange aloud.", live=True)
    chatter: str = _setting(
        "all",
        "Which remarks are spoken. Replies, watches and emergencies always are.",
        choices=("all", "events", "off"),
        live=True,
    )
    quiet_hours: str = _setting(
        "", "Local hours in which chatter is off, such as 22:00-07:00.", live=True
    )
    voice: str = _setting(
        "",
        "A pyttsx3 voice, such as en-gb, or piper for the Piper extra. Empty takes the default.",
        live=True,
    )
    rate: int = _setting(165, "Words a minute.", bounds=(80, 450), live=True)
    volume: float = _setting(1.0, "Loudness.", bounds=(0.0, 1.0), live=True)
    audio_device: str = _setting(
        "", "A PulseAudio sink or an ALSA device. Empty takes the default.", live=True
    )

    journal: str = _setting(
        "auto",
        "The journal's file. auto is this namespace's own, and none keeps no journal.",
    )
    journal_megabytes: int = _setting(256, "Largest size of the journal.", bounds=(1, 100_000))
    keep_frames: bool = _setting(False, "Store every exchange's frame, not only corrected ones.")
    pose_topic: str = _setting("", "A topic with the robot's pose, used when tf has no map.")

    depth_topic: str = _setting("auto", "The depth topic. auto finds it, and none uses no depth.")
    depth_scale: float = _setting(
        0.0,
        "Metres in one unit of depth, such as 0.00025. 0 takes millimetres, or metres for floats.",
        bounds=(0.0, 1.0),
    )
    camera_info_topic: str = _setting("auto", "The picture's CameraInfo. auto finds it.")
    map_frame: str = _setting(
        "auto", "The tf frame of positions. auto takes map, or else the root of the tree."
    )
    map_name: str = _setting(
        "", "A name for the robot's saved map, so that positions survive a restart."
    )

    listen: bool = _setting(False, "Listen on the microphone.")
    microphone: str = _setting(
        "", "A PulseAudio source or an ALSA device. Empty takes the default."
    )
    name: str = _setting("robot", "The robot's name.", live=True)
    persona: str = _setting(
        "", "What a chat model is told of its character and of your household.", live=True
    )
    ask_for_help: bool = _setting(
        True, "Now and then, ask a person in view what a puzzling thing is.", live=True
    )

    web: bool = _setting(False, "Serve the live page.")
    web_host: str = _setting(
        "127.0.0.1", "The page's address. Beyond loopback, visitors need a token."
    )
    web_port: int = _setting(8790, "The page's port. 0 takes a free one.", bounds=(0, 65535))

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))
        object.__setattr__(self, "max_age", self.max_age or Settings.max_age)
        if self.quiet_hours:
            hours.parse(self.quiet_hours)


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Settings)}
