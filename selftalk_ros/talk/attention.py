"""What is kept while one frame is before the models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import Scene

if TYPE_CHECKING:
    from selftalk_ros.models.encoded_image import EncodedImage
    from selftalk_ros.perception.perception import Perception
    from selftalk_ros.talk.reply import Reply


@dataclass
class Attention:
    scene: Scene
    image: EncodedImage
    perception: Perception
    named: Callable[[Scene], Scene]
    """Lays what people have taught over a scene."""
    lessons: tuple[int, ...]
    """The revision of the lessons that the scene and the replies reflect."""
    replies: dict[tuple[str, ...], Reply] = field(default_factory=dict)
    """The answerer's, by the query's key, so that one question has one answer whoever asks."""
    telling: list[Reply] = field(default_factory=list)
    """The asker's questions that have a good answer."""
    asked: list[Query] = field(default_factory=list)
    """All of its questions, so that none is answered twice."""
    draws: int = 0
    """How many batches of questions the asker has written."""
    _confirmed: bool = False

    def confirm(self) -> None:
        """The slow thought: the checker settles what the quick glance left in doubt."""
        if not (self._confirmed or self.scene.confirmed):
            self.scene = self.named(self.perception.confirm(self.scene, self.image))
        self._confirmed = True

    def revise(self, lessons: tuple[int, ...]) -> None:
        """Catches up with what a person has taught or taken back."""
        if lessons != self.lessons:
            self.lessons = lessons
            self.replies.clear()
            self.asked.clear()
            self.telling.clear()
            self.draws = 0
            self.scene = self.named(self.scene)

    def presence(self, nouns: Sequence[str]) -> dict[str, float]:
        """The probability that each is in view."""
        nouns = list(dict.fromkeys(nouns))
        chances = self.perception.presence(self.scene, self.image, nouns) if nouns else []
        return dict(zip(nouns, chances, strict=True))
