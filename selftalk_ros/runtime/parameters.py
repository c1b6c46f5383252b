"""The tuned numbers of a live companion. Times are in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pace:
    present: float = 3.5  # for which a frame or an event may be spoken of in the present tense
    think_ahead: float = 3.0  # before a remark is due, that a slow thought for it may begin
    first_pause: float = 20.0  # before a further question or another try; then it doubles
    most_doublings: int = 4  # of the pause after a fault
    news_gap: float = 1 / 3  # of min_gap, before the remark on an event
    reply_gaps: int = 8  # times min_gap, left for a person to go on
    longest_wait: float = 15.0  # and the most that this comes to
    # Rest that may be owed to the duty cycle. Thinking may owe more, or the detector of a moving
    # robot would never leave it any time.
    watching_credit: float = 2.0
    thinking_credit: float = 4.0

    tick: float = 0.05  # between looks at the clock and the speaker
    trimming: float = 5.0  # between returns of freed memory, of which the heap would keep ever more
    rate_window: float = 3.0  # over which the frame rate is counted
    blind_after: float = 3.0  # of unusable frames, before they are worth a warning
    warning_gap: float = 30.0  # between warnings of one cause

    most_arrivals: int = 1000  # frames whose times are kept for the rate
    most_requests: int = 8  # that may wait for the thinking thread
    most_reads: int = 32  # that may wait for the journal


PACE = Pace()
