"""The tuned numbers of the talk. Those that depend on the models are in the preset."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TalkParameters:
    free_questions: int = 16
    """In one draw of a trained asker, which writes them side by side."""
    steered_questions: int = 10
    """In one draw of an asker that is given first words. A server writes each on its own."""
    things_told: int = 7
    """Kinds of thing that the asker is told of."""
    things_listed: int = 3
    """In the overview that opens a view."""
    draws: int = 2
    """After which a view has no more to give."""
    thin: int = 3
    """A view with fewer exchanges than this gets twice as many draws, and plain remarks."""
    earns_a_draw: int = 4
    """So many exchanges earn one more."""
    recent: int = 25
    """Exchanges within which a question comes again only with another answer."""
    surface_gap: int = 7
    """Exchanges between two questions about a colour or a material."""
    long_shot: float = 0.3
    """A rival with less than this share of the best answer's probability is dropped."""
    doubt: float = 1.0
    """Log-odds below the preset's `absent` within which a thing is neither taken nor denied."""
    touching: float = 0.05
    """Share of the frame between two boxes that belong together."""
    hopeless: float = 0.5
    """An answer of its own whose confidence no check could raise to this is not checked."""
    interest: float = 0.2
    """The least chance that a listener finds a remark worth hearing."""


TALK = TalkParameters()
