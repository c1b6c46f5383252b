"""The tuned numbers of the journal, the lessons, the map and recall."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    recent: int = 100  # exchanges whose frames are at hand, to be shown and corrected
    backlog: int = 200  # exchanges that wait in memory while the disk is full
    save_seconds: float = 10.0  # between two writes of the map while nothing is said
    patience: float = 2.0  # seconds to wait for another process's write
    longest_side: int = 960  # pixels of a kept frame; the models see fewer
    jpeg_quality: int = 88
    entry_bytes: int = 200_000  # few entries are larger, even with a frame
    clock_step: float = 5.0  # seconds gained or lost at once, from which the clock has been set
    clock_skew: float = 60.0  # seconds by which two computers' clocks may differ

    pictures: int = 50  # of lessons, that one frame is held against
    mentions: int = 10  # the latest views in which it remembers having talked of a noun

    visit: float = 120.0  # seconds without a person, after which one in view is a new visit
    agreeing: int = 2  # neighbours that must be in one room for a thing to be taken to be in it
    steadiness: float = 0.99  # the share of the votes on which way is up that outlasts a frame
    z_is_up: float = 0.1  # the vote that z has before any camera's

    observations: int = 10  # of a recall, unless another number is asked for
    most_observations: int = 100
    same_kind: float = 0.9  # the similarity of "red mug" to any other mug
    alike: float = 0.68  # cosine from which two names count as meaning the same
    share: float = 0.25  # of the votes, from which a thing may be called by a label or a colour
    lately: float = 16 * 3600.0  # seconds that a summary, or a count of visits, looks back
    most_kinds: int = 6  # in one list
    most_episodes: int = 4  # sentences about what happened, in one reply
    most_deeds: int = 5  # in one of those
    episode: float = 1800.0  # seconds between two events after which they may be two people's
    same_activity: float = 0.55  # cosine from which words mean an activity that was seen
    exact: int = 3  # a higher count is rough


PARAMETERS = Parameters()
