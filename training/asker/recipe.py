"""Every choice of a training run."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from training.recipe import Share


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    rank: PositiveInt = 8
    alpha: PositiveInt = 16
    epochs: PositiveInt = 3
    batch: PositiveInt = 4
    """Pictures. All the exchanges about one are a single sequence."""
    learning_rate: PositiveFloat = 1e-3
    warm_up: Share = 0.05
    answer_weight: float = 0.5
    """Of an answer's tokens in the loss. To write answers teaches it to look."""
    missed: Share = 0.3
    """The chance that it is not told of a thing that only an answer names."""
    free: Share = 0.1
    """The chance that it is not told a question's topic."""
    least_confidence: Share = 0.1
    """A right answer that BLIP thinks less likely than this would never be said."""
    validation: Share = 0.04
    checking_side: PositiveInt = 256
    """Pixels at which BLIP tries the labelled questions: a third of the work of its full size."""
