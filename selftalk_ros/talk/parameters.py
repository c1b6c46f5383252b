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
    on_the_way: float = 20.0
    """Seconds for which a camera that moves on does not bring up the same kind of thing again."""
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


@dataclass(frozen=True)
class Listing:
    """What is told from the boxes."""

    named: tuple[int, float] = 3, 0.88  # most kinds in a list, and least chance that all are there
    described: tuple[int, float] = 5, 0.6  # the same, for a person who asks what there is to see
    likely: float = 0.8  # confidence from which a second thing makes a plural
    clearly: float = 0.85  # confidence from which a thing is counted, or asked about
    many: int = 3  # a count that may be short is given, as "at least", from here on


@dataclass(frozen=True)
class Conversing:
    topic: float = 30.0  # seconds for which a reply matters more than the robot's later remarks
    question: float = 60.0  # seconds for which words are taken as the reply to a question of its
    turns: int = 12  # of the conversation, that are kept in memory
    furniture: float = 0.2  # how much less a thing stands out for being what others stand on
    rival: float = 0.5  # of the first thing's prominence, from which a second may as well be meant
    choices: int = 3  # in "Which do you mean?"
    doubt: float = 20.0  # seconds for which a thing must puzzle it before it asks for help
    pause: float = 600.0  # seconds between two such requests
    credible: float = 0.35  # the confidence that something is there at all
    explained: float = 0.5  # overlap with a known thing, from which it is just that thing
    areas: tuple[float, float] = 0.02, 0.5  # shares of the frame: plain to see, and not a wall


@dataclass(frozen=True)
class Watching:
    most: int = 32
    subjects: int = 3  # things of one name that a condition is tested on
    looks: int = 2  # in a row, each with a detection of its own, that must bear a condition out
    interval: float = 0.8  # seconds between two of them
    confidence: float = 0.7  # of a yes
    disturbed: float = 0.2  # share of what can be seen of a thing's box that must have changed


@dataclass(frozen=True)
class ChatLimits:
    tokens: int = 200
    sentences: int = 6
    characters: int = 800
    things: int = 100  # of the map's things, and of its happenings, the latest that are searched
    memories: int = 12  # the nearest to the question in meaning, which are sent
    happenings: int = 5  # the latest, which are sent whatever the question


LISTING, CONVERSING, WATCHING, LIMITS = Listing(), Conversing(), Watching(), ChatLimits()
