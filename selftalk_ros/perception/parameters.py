"""The tuned numbers of perception, by stage. Times are in seconds, and lengths in metres."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Overlaps:
    """The degrees of overlap that every stage goes by."""

    partly: float = 0.25
    mostly: float = 0.5
    closely: float = 0.7
    wholly: float = 0.85
    gap: float = 0.03  # of the frame, across which two things touch
    edge: float = 0.01  # of the frame, within which of its edge a box may be cut off


@dataclass(frozen=True)
class Quality:
    """Whether a frame can be used."""

    smallest_side: int = 32  # pixels
    dark: float = 20  # the grey level that the brightest hundredth of a usable frame exceeds
    dim: float = 110  # the same for one that the models are shown as it is
    edge: float = 0.14  # the step in log brightness that counts as an edge
    detail: float = 0.025  # the share of a usable frame that lies on edges
    sharpness: float = 0.18
    coherence: float = 0.4  # the share of its contrast that lies between regions, not within them
    color_noise: float = 3.0  # levels by which a monochrome picture's pixels stray from its tint,
    tint_noise: float = 0.15  # and further, as a share of the tint's strength


@dataclass(frozen=True)
class Aligning:
    contrast: float = 0.18  # the difference in log brightness that counts as a change
    misfit: float = 0.35  # of a picture, and of its edges, that may differ between two from a spot
    shake: float = 0.06  # of the frame, by which a camera that stands may shift
    corners: int = 400  # that are sought in a frame
    matches: int = 14  # the fewest corners that align two frames
    slack: float = 0.015  # of the frame, by which a matched corner may lie off its expected spot
    distinct: float = 0.8  # a corner's distance from its best match, over that from its second
    recent: int = 10  # keyframes that keep their pixels
    shortlist: int = 4  # keyframes of earlier visits that a frame is aligned with


@dataclass(frozen=True)
class Viewing:
    noise: int = 6  # grey levels by which no part of a repeated frame differs
    repeating: float = 0.7  # for which repeated frames are passed over
    stirred: float = 0.002  # of the frame, that may change while a scene is at rest,
    noticeable: float = 0.02  # and that makes a new view
    same_place: float = 0.55  # the share that two frames of one place have in common
    choosing: float = 0.5  # after the camera has moved, in which the sharpest frame is chosen
    soonest: float = 0.3  # between two glances
    settling: float = 0.95  # for which a change rests to make a view, and usually between glances
    lingering: float = 2.0  # between two glances while only people move, or the camera sways
    arriving: float = 1.5  # after which something new that keeps moving makes a view,
    fidgeting: float = 15.0  # and something that was there already
    just_left: int = 3  # places that may still be partly in view without a return to them
    remembering: float = 1800.0  # for which the talk takes a place for known
    most_places: int = 100


@dataclass(frozen=True)
class Naming:
    """Shares are the embedder's, of one noun among all."""

    most_boxes: int = 40
    most_proposals: int = 16  # of the embedder
    most_checked: int = 12  # labels that the checker is asked about
    candidate: float = 0.03  # the confidence from which a thing may be there
    missed: float = -3.0  # the detector's log-odds for a class that it has no box for
    renaming: float = 1.5  # log-odds by which a like label must fit better than the detector's
    placed: float = 0.12  # a noun's best share, below which its rough box would be a guess
    overhang: float = 0.4  # cells by which the outer windows of a rough box reach beyond the thing
    poster: float = 0.3  # the share of posters round a person who is on one,
    lead: float = 3.0  # and how many times a person's that is
    room: float = 0.6  # the share from which a room is named,
    room_match: float = -9.5  # and the log-odds: a close-up is of no room
    margin: float = 1.3  # a crop's side, over its box's longer side,
    least_crop: float = 0.2  # and at least this share of the frame's shorter side


@dataclass(frozen=True)
class Tracking:
    fading: float = 0.9  # what is left of the earlier votes and position at each new sighting
    decisive: int = 8  # the power of its confidence with which a sighting votes for a label
    abstaining: float = 0.45  # the vote of a frame that shows no clear room, or a thing on nothing
    unlike: float = 0.55  # three degrees of likeness in colour
    alike: float = 0.75
    very_alike: float = 0.88
    padding: float = 0.07  # round a thing's extent, for errors of pose and depth
    large: float = 1.0  # from which a thing is known by its extent, and placed in its middle
    viewpoint: float = 0.4  # within which two poses are one viewpoint,
    same_way: float = 0.96  # given this cosine
    just_now: float = 3.0  # after it was seen, for which a thing is followed to another place
    out_of_view: float = 30.0  # for which a thing that is not remembered keeps its id
    most_recent: int = 150  # tracks
    most_compared: int = 40  # remembered things of one label, by their looks
    most_votes: int = 5  # these four are of one track
    most_links: int = 20
    most_looks: int = 6
    points: int = 48


@dataclass(frozen=True)
class Believing:
    """What frames add to the log-odds of a thing's sightings, and what it takes."""

    viewpoint: float = 0.5
    rough_viewpoint: float = 0.1  # the embedder tends to repeat its mistakes from frame to frame
    viewpoints: int = 3  # so many further ones count
    arrival: float = 2.0  # the pixels of just its box were seen to change
    miss: float = 2.5  # times the log of the share of its chances in which it was sighted
    credible: float = 0.2  # the confidence from which a sighting is taken seriously,
    remembered: float = 0.85  # from which a camera that moves on remembers it,
    beyond_doubt: float = 0.97  # and from which the checker is not asked
    dwell: float = 4.0  # after which a camera that stands remembers all that is established


@dataclass(frozen=True)
class Relating:
    reach: float = 1.3  # from a support's middle, within which a thing may be on it
    near: float = 1.0  # between two things that are near each other
    step: float = 0.25  # by which one is behind another
    middle: float = 0.12  # from the frame's centre, where its middle ends,
    side: float = 0.17  # and where a side begins
    crowd: int = 5  # of so many, some are missed


@dataclass(frozen=True)
class Changing:
    rest: float = 0.35  # between two looks
    stir: float = 0.06  # the share of a place that may differ between them
    away: float = 5.0  # out of sight, which makes a new visit; a touch counts for as long
    overlooked: int = 2  # a thing may be news though it was overlooked so often,
    young: int = 8  # until it has been seen so often
    witnesses: int = 40  # keyframes in which a new thing's place is looked up

    smallest: float = 0.0015  # of the frame, below which the pixels settle nothing
    changed: float = 0.12  # the share of a place that must differ,
    contrast: float = 0.12  # by so much in log brightness
    pattern: float = 0.88  # the correlation of a thing with itself in another light
    farthest: float = 4.5  # within which depth is trusted,
    noise: float = 0.03  # and the share of itself by which it errs
    clashing: float = 0.15  # the share of points, or of corners, that may speak against a proof
    corners: int = 6  # the fewest in a box that prove anything

    most_at_once: int = 4  # more changes than these are of the light, or of the viewpoint
    alone: float = 0.7  # the embedder's share that a thing's name must have in a crop,
    named: float = 0.4  # or if two places agree,
    lead: float = 4.0  # and how many times its share in the other crop of that place


@dataclass(frozen=True)
class Visiting:
    """People, and what they do. Shares are the embedder's."""

    sure: float = 0.75  # the confidence from which a sighting makes someone a visitor
    someone: float = 1.0  # the checker's log-odds that a blur or a reflection does not reach
    unseen: float = 30.0  # after which one whose place cannot be seen is forgotten,
    undetected: float = 600.0  # and one whom the detector no longer finds

    plain: float = 0.7  # the share from which the checker's yes bears an activity out
    low: float = -4.0  # the log-odds from which a window is searched for someone on the floor
    unsure: float = -1.0  # the checker's log-odds that do for someone who is plainly on the floor
    lying: float = 1.5  # for which someone must be seen on the floor
    retry: float = 0.5  # the shortest before the checker is asked again about what it refused,
    pause: float = 8.0  # and the longest
    doing_again: float = 120.0  # for which an activity must have stopped, to be news again
    lying_again: float = 20.0


OVERLAP, QUALITY, ALIGNING, VIEWING = Overlaps(), Quality(), Aligning(), Viewing()
NAMING, TRACKING, BELIEVING, RELATING = Naming(), Tracking(), Believing(), Relating()
CHANGING, VISITING = Changing(), Visiting()
