"""A recipe: every choice of a training run. Each one lists its changes to recipes/default.yaml."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from selftalk_ros.core.errors import SettingError
from selftalk_ros.core.tables import read_text

BUILT_IN = Path(__file__).with_name("recipes")
Share = Annotated[float, Field(ge=0, lt=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class CnnRecipe(_Section):
    name: str
    size: Annotated[int, Field(ge=32, le=2048)] | None
    weights: Path | None


class NetworkRecipe(_Section):
    hidden: PositiveInt
    dropout: Share
    image_dropout: Share
    image_scale: PositiveFloat
    centre_image: bool
    optimiser: Literal["adamw", "rmsprop"]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    batch: PositiveInt
    epochs: PositiveInt
    patience: PositiveInt


class AskerRecipe(NetworkRecipe):
    network: Literal["multimodal_rnn", "image_only", "one_hot", "word_vector"]
    temperature: PositiveFloat
    train_cnn: bool
    cnn_learning_rate: PositiveFloat


class AnswererRecipe(NetworkRecipe):
    answers: PositiveInt


class Recipe(_Section):
    format: Literal[1]
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    validation: Annotated[float, Field(gt=0, le=0.5)]
    cnn: CnnRecipe
    word_vectors: str
    min_count: PositiveInt
    asker: AskerRecipe
    answerer: AnswererRecipe


def read_recipe(name_or_path: str, changes: Sequence[str] = ()) -> Recipe:
    """`changes` are as typed on the command line: asker.epochs=3."""
    names = {path.stem: path for path in sorted(BUILT_IN.glob("*.yaml"))}
    path = names.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise SettingError(
            f"The recipe {name_or_path!r} is not a file or one of {', '.join(names)}."
        )
    try:
        layers = [yaml.safe_load(read_text(path)) or {}, *map(_as_layer, changes)]
        document = yaml.safe_load(names["default"].read_bytes())
        for layer in layers:
            document = _merged(document, layer)
        return Recipe.model_validate(document)
    except yaml.YAMLError as error:
        raise SettingError(f"The recipe {path} is not valid YAML: {error}") from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise SettingError(f"The recipe {path} cannot be used. {'; '.join(faults)}.") from error


def _as_layer(change: str) -> Any:
    keys, equals, text = change.partition("=")
    if not equals:
        raise SettingError(f"Write a change to the recipe as KEY=VALUE, not {change!r}.")
    layer = yaml.safe_load(text)
    for key in reversed(keys.strip().split(".")):
        layer = {key: layer}
    return layer


def _merged(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: _merged(below.get(key), value) for key, value in above.items()}
