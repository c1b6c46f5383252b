"""A preset: a folder whose `preset.yaml` names the models and how far to trust them."""

from __future__ import annotations

import math
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, Field, PositiveInt

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.calibration import Calibration
from selftalk_ros.models.sections import CHATS, KINDS, Keys
from selftalk_ros.models.shorthand import expand, server_address
from selftalk_ros.models.typed_yaml import Model, read_yaml, validated
from selftalk_ros.models.weights import HubWeights

FORMAT = 2
FILE_NAME = "preset.yaml"
BUILT_IN = Path(__file__).parents[1] / "presets"
ROLES = ("asker", "answerer", "checker", "referee", "detector", "embedder", "chat")
OPENERS = BUILT_IN / "default" / "openers.yaml"
CRITIC = "critic.json"
_OFF = ("", "false", "none")


@dataclass(frozen=True)
class Part:
    """One model of a preset. `options` is its whole section, whose files are in `folder`."""

    kind: str
    options: Mapping[str, Any]
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / FILE_NAME

    def checked(self, section: type[Model]) -> Model:
        """The options with their types and defaults."""
        return validated(section, self.options, self.file)

    @property
    def hub_weights(self) -> HubWeights | None:
        return HubWeights(**self.options["hub"]) if "hub" in self.options else None

    def weights_folder(self) -> Path:
        """Where a pretrained model's files are, after a download if one is needed."""
        if self.hub_weights:
            return self.hub_weights.fetch()
        if "folder" not in self.options:
            raise ModelError(f"{self.file}: {self.kind} needs `hub` or `folder`.")
        return self.folder / Path(self.options["folder"]).expanduser()


@dataclass(frozen=True)
class Thresholds:
    """`absent` is the log-odds that a thing is in view; the rest are calibrated confidences."""

    sure: float = 0.6
    """From here on an answer is stated, and below it is hedged."""
    unknown: float = 0.05
    """Below this, no answer is given."""
    worth_saying: float = 0.25
    """Below this, the robot keeps a question of its own to itself."""
    absent: float = 0.0
    """Below this, the thing is not in view."""


class _Format(BaseModel):
    format: PositiveInt


class _Talk(Keys):
    """The keys of a preset that name no model."""

    opening: str = ""
    follow_ups: list[str] = Field([])
    thresholds: Thresholds = Thresholds()
    calibration: Calibration = Calibration()


@dataclass(frozen=True)
class Preset:
    folder: Path
    asker: Part
    answerer: Part
    checker: Part | None
    referee: Part | None
    detector: Part | None
    embedder: Part | None
    chat: Part | None
    calibration: Calibration
    thresholds: Thresholds
    opening: str
    """The opener that asks what place this is."""
    follow_ups: Sequence[str]
    """Openers that name a thing in view, in the place of `{thing}`."""
    critic: Path | None = None
    """The weights that judge the robot's own remarks."""

    @property
    def hub_weights(self) -> list[HubWeights]:
        """What has to be downloaded before this preset can start offline."""
        parts = [getattr(self, role) for role in ROLES]
        return list(dict.fromkeys(part.hub_weights for part in parts if part and part.hub_weights))

    def data_file(self, name: str) -> Path:
        """The preset's own file of that name or, if it has none, the default preset's."""
        own = self.folder / name
        return own if own.exists() else BUILT_IN / "default" / name


def built_in_names() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob(f"*/{FILE_NAME}"))


def read_preset(name_or_path: str) -> Preset:
    """Reads what `--model` names. Loads no weights, and does not import torch."""
    folder, document = _folder(name_or_path), _document(name_or_path)
    parts = {role: _part(document, role, folder) for role in ROLES}
    asker, answerer = parts["asker"], parts["answerer"]
    if not (asker and answerer):
        raise ModelError(f"{folder / FILE_NAME} needs an asker and an answerer.")

    # What the preset leaves out. A key that it has left empty stays so.
    implied: dict[str, Any] = {}
    borrowed = {role for role in ROLES if str(document.get(role)).lower() in built_in_names()}
    if "checker" not in document and (answerer.kind in CHATS or "answerer" in borrowed):
        parts["checker"] = _part(document | {"checker": "answerer"}, "checker", folder)
    if parts["checker"]:
        for role in {"detector", "embedder"} - set(document):
            parts[role] = _part({role: "default"}, role, folder)
    if asker.kind in CHATS:
        implied = {key: read_yaml(OPENERS)[key] for key in ("opening", "follow_ups")}
    rest = {k: v for k, v in (implied | document).items() if k not in ROLES and v is not None}
    del rest["format"]
    talk = validated(_Talk, rest, folder / FILE_NAME)

    # Until it is known how often a model is right, its own probability is no ground for being sure.
    if not rest.get("calibration") and "sure" not in rest.get("thresholds", ()):
        talk.thresholds = replace(talk.thresholds, sure=math.inf)
    # The default critic knows BLIP's mistakes, and would only hold another answerer back.
    critics = [folder / CRITIC, *[BUILT_IN / "default" / CRITIC] * (answerer.kind == "blip")]
    critic = next(filter(Path.is_file, critics), None)
    return Preset(folder, critic=critic, **parts | dict(talk))  # type: ignore[arg-type]


def preset_for(settings: Settings) -> Preset:
    """The user's own detector takes the place of the preset's."""
    preset = read_preset(settings.model)
    return replace(preset, detector=None) if settings.detections_topic else preset


def copy_preset(name_or_path: str, folder: Path, **sections: object) -> None:
    """Fills a folder with the preset and its files, with these sections in place of its own."""
    source = _folder(name_or_path)
    if source != folder and (source / FILE_NAME).is_file():
        shutil.copytree(
            source, folder, ignore=shutil.ignore_patterns(folder.name), dirs_exist_ok=True
        )
    folder.mkdir(parents=True, exist_ok=True)
    text = yaml.safe_dump(_document(name_or_path) | sections, sort_keys=False)
    (folder / FILE_NAME).write_text(text, encoding="utf-8")


def _folder(name_or_path: str) -> Path:
    built_in = name_or_path in built_in_names()
    return BUILT_IN / name_or_path if built_in else Path(name_or_path).expanduser()


def _document(name_or_path: str) -> dict[str, Any]:
    file = _folder(name_or_path) / FILE_NAME
    if file.is_file():
        return _migrated(read_yaml(file), file)
    if section := expand(name_or_path, Path()):
        return {"format": FORMAT, "asker": section, "answerer": "asker", "chat": "asker"}
    raise ModelError(
        f"The model {name_or_path!r} is neither a built-in preset ({', '.join(built_in_names())}), "
        f"a folder with a {FILE_NAME} or a config.json, a hub name (owner/name) nor a server's "
        "URL (http://HOST:PORT/v1)."
    )


def _migrated(document: dict[str, Any], file: Path) -> dict[str, Any]:
    """Format 1 rated the robot's own questions apart, by `soundness`, with their own thresholds."""
    version = validated(_Format, document, file).format
    if version > FORMAT:
        raise ModelError(
            f"{file} has format {version}, and this release reads formats up to {FORMAT}. "
            "Upgrade selftalk_ros."
        )
    gone = {"sure_of_own"}  # one confidence has one word, whoever asked
    if version == 1:
        gone |= {"present", *["worth_saying"] * bool(document.pop("soundness", None))}
    if isinstance(thresholds := document.get("thresholds"), dict):
        document["thresholds"] = {k: v for k, v in thresholds.items() if k not in gone}
    return document | {"format": FORMAT}


def _part(document: Mapping[str, Any], role: str, folder: Path) -> Part | None:
    """A role has a section, or names another role, a built-in preset or a model."""
    file, owner, section = folder / FILE_NAME, role, document.get(role)
    if str(section).lower() in _OFF:
        return None
    for _ in ROLES:
        if (word := str(section).lower()) in ROLES:
            owner, section = word, document.get(word)
    if word in built_in_names():
        built_in = _document(word)
        if owner not in built_in:
            raise ModelError(f"{file}: the preset {word} has no {owner}.")
        return _part(built_in | {role: built_in[owner]}, role, BUILT_IN / word)
    values = expand(section, folder) if isinstance(section, str) else section
    if not isinstance(values, dict):
        raise ModelError(
            f"{file}: the {role} is {section or 'empty'}, which is no other role, built-in preset, "
            "hub name, model's folder or URL."
        )
    kinds, kind = KINDS[role], str(values.get("kind", "")).lower()
    if kind not in kinds:
        raise ModelError(f"{file}: the {role}'s kind is {kind!r}, not one of {', '.join(kinds)}.")
    if kinds[kind] in CHATS.values():
        values = {"openers": read_yaml(OPENERS)["openers"]} | values
    options = validated(kinds[kind], values, file, owner).model_dump(exclude_unset=True)
    address = server_address(options["url"]) if kind == "server" else {}
    return Part(kind, options | address | {"kind": kind}, folder)
