"""The kinds of model that can play each role, and the keys of a preset's section for each kind.

docs/models.md says what the keys mean.
"""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from selftalk_ros.models.weights import HubWeights

AskerName = Literal["multimodal_rnn", "image_only", "one_hot", "word_vector"]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Section(Keys):
    loader: ClassVar[str]
    """As "module:callable" under this package. It is called with the part and the device."""
    kind: str = ""


class WeightsSection(Section):
    hub: HubWeights | None = None
    folder: str = ""


class FastSection(WeightsSection):
    int8: bool = True
    cuda_graphs: bool = False


class DetrSection(FastSection):
    loader = "fast.detr:Detr"
    side: PositiveInt = 320


class SiglipSection(FastSection):
    loader = "fast.siglip:SiglipEmbedder"


class BlipSection(FastSection):
    loader = "fast.blip:Blip"
    side: PositiveInt | None = None
    merge: NonNegativeInt = 0
    adapters: list[str] = []


class SmolVlmSection(FastSection):
    loader = "fast.smolvlm:SmolVlm"
    side: PositiveInt | None = None
    lora: str = ""
    openers: list[str] = []


class DetectorSection(WeightsSection):
    loader = "backends.transformers_detector:TransformersDetector"
    side: PositiveInt = 320
    confident: Annotated[float, Field(gt=0, lt=1)] | None = None
    nouns: list[str] = []


class ChatSection(WeightsSection):
    loader = "backends.transformers_chat:TransformersChat"
    side: PositiveInt = 512
    batch: PositiveInt = 10
    prompt: str = ""
    processor: dict[str, Any] = {}
    openers: list[str] = []


class ServerSection(Section):
    loader = "backends.server:Server"
    url: str
    model: str = ""
    key_variable: str = "SELFTALK_API_KEY"
    timeout: Positive = 30.0
    parallel: PositiveInt = 4
    side: PositiveInt = 768
    pictures: bool = True
    request: dict[str, Any] = {}
    openers: list[str] = []


@dataclass(frozen=True)
class Shape:
    """The sizes that a network of the papers is built with."""

    features: int
    """Width of the CNN's output."""
    word_size: int
    hidden: int
    dropout: float = 0.0
    image_dropout: float = 0.0
    image_scale: float = 1.0


class CnnKeys(Keys):
    name: str
    size: PositiveInt | None = None
    weights: str


class TrainedSection(Section):
    loader = "papers.loading:load"
    shape: Shape
    weights: str
    vocabulary: str
    cnn: CnnKeys


class TrainedAskerSection(TrainedSection):
    network: AskerName
    temperature: Positive


Kinds = dict[str, type[Section]]
CHATS: Kinds = {"transformers": ChatSection, "server": ServerSection}
"""Kinds that need only a name: they check their own answers, and have the default openers."""
_CHECKERS: Kinds = {"blip": BlipSection, "smolvlm": SmolVlmSection, **CHATS}
KINDS: dict[str, Kinds] = {
    "detector": {"detr": DetrSection, "transformers": DetectorSection},
    "embedder": {"siglip": SiglipSection},
    "answerer": {**_CHECKERS, "papers": TrainedSection},
    "checker": _CHECKERS,
    "asker": {"smolvlm": SmolVlmSection, **CHATS, "papers": TrainedAskerSection},
    "referee": {"smolvlm": SmolVlmSection},
    "chat": CHATS,
}
"""By role. The roles are in the order in which a new view needs them."""
