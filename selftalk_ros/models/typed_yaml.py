"""Reads YAML as people type it, and names the key of each value that cannot be used."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.tables import read_text

Model = TypeVar("Model", bound=BaseModel)

PASSED_ON = ("request", "processor")  # sections that another program reads, as they are
_WANTED = {"int": "a whole number", "float": "a number", "string": "text", "list": "a list"}
_WANTED |= {"bool": "true or false"} | dict.fromkeys(("dict", "model", "dataclass"), "a section")


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """PyYAML would silently take the last of two equal keys."""
        names = [str(key.value).lower() for key, _ in node.value]
        if twice := [name for name in names if names.count(name) > 1]:
            raise yaml.YAMLError(f"the key {twice[0]!r} stands twice in one section")
        return super().construct_mapping(node, deep)


def read_yaml(file: Path) -> dict[str, Any]:
    """Keys come in lower case. An empty value is None at the top, and is left out below."""
    try:
        document = yaml.load(read_text(file), _Loader)
        if not isinstance(document, dict):
            raise ModelError(f"{file} holds no keys.")
        return {str(key).lower(): _tidied(value) for key, value in document.items()}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ModelError(f"{file} is not valid YAML: {error}") from error


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        given = {str(key).lower(): each for key, each in value.items() if each is not None}
        return {key: each if key in PASSED_ON else _tidied(each) for key, each in given.items()}
    if isinstance(value, list):
        return [_tidied(each) for each in value if each is not None]
    # As text, "yes" still serves as a switch, and no longer as the number 1.
    return str(value).lower() if isinstance(value, bool) else value


def validated(model: type[Model], values: Any, file: Path, *path: str) -> Model:
    """`path` is the keys that lead to the values in their file."""
    try:
        return model.model_validate(values)
    except ValidationError as errors:
        error = errors.errors()[-1]  # unknown keys come last, and explain those that are missing
    key = ".".join(map(str, (*path, *error["loc"])))
    if error["type"] == "missing":
        raise ModelError(f"{file} lacks the key {key!r}.")
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = f", only {', '.join(model.model_fields)}" if len(error["loc"]) == 1 else ""
        raise ModelError(f"{file} can have no key {key!r}{known}.")
    wanted = _WANTED.get(error["type"].split("_")[0], error["msg"].removeprefix("Input should be "))
    raise ModelError(f"{file}: {key} must be {wanted}, not {error['input']!r}.")
