"""What a soak saw, and whether that is a pass."""

from __future__ import annotations

from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

MOST_GROWTH = 0.02
WARM_UP = 0.2  # share of the run
WINDOW = 0.15  # share of the run over which memory is compared: after the warm-up, and at the end


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    threads: int
    files: int


class Recovery(NamedTuple):
    """`seconds` is from the fault's end to talk about a scene after it; None for never."""

    fault: str
    at: float
    seconds: float | None
    problem: str = ""


@dataclass
class Report:
    settings: list[str]
    samples: list[Sample] = field(default_factory=list)
    recoveries: list[Recovery] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    frames: int = 0
    exchanges: int = 0
    events: dict[str, list[float]] = field(default_factory=dict)
    """When each came, by what it was of."""
    expected: tuple[str, ...] = ()
    """What there must be events of."""
    placed: int = 0
    """The most things with a position that it knew at once."""
    questions: int = 0
    replies: int = 0

    def memory(self) -> tuple[float, float]:
        """The median resident megabytes after the warm-up, and at the end."""
        sizes = [sample.megabytes for sample in self.samples] or [1.0]
        start, length = int(WARM_UP * len(sizes)), max(1, int(WINDOW * len(sizes)))
        return median(sizes[start : start + length]), median(sizes[-length:])

    def failures(self) -> list[str]:
        found = [
            f"{it.fault} at {it.at:.0f} s: {it.problem}" for it in self.recoveries if it.problem
        ]
        before, after = self.memory()
        if after >= before * (1 + MOST_GROWTH):
            found.append(f"memory grew by {after / before - 1:.1%}")
        half = self.samples[-1].seconds / 2 if self.samples else 0.0
        stopped = [of for of in self.expected if max(self.events.get(of, [-1.0])) < half]
        return self.problems + found + [f"no events of {of} in the second half" for of in stopped]

    def as_json(self) -> dict[str, object]:
        before, after = self.memory()
        return {
            "version": 2,
            "passed": not self.failures(),
            "failures": self.failures(),
            "settings": self.settings,
            "frames": self.frames,
            "exchanges": self.exchanges,
            "events": self.events,
            "placed": self.placed,
            "questions": self.questions,
            "replies": self.replies,
            "growth": after / before - 1,
            "recoveries": [each._asdict() for each in self.recoveries],
            "samples": [each._asdict() for each in self.samples],
        }

    def summary(self) -> str:
        lines = []
        if self.samples:
            first, last = self.samples[int(WARM_UP * len(self.samples))], self.samples[-1]
            before, after = self.memory()
            events = "".join(f"{len(times)} events of {of}, " for of, times in self.events.items())
            lines += [
                f"{last.seconds / 60:.1f} min, {self.frames} frames "
                f"({self.frames / last.seconds:.1f} a second), {self.exchanges} exchanges",
                f"{events}{self.placed} things placed, "
                f"{self.replies} of {self.questions} spoken questions answered",
                f"From warm-up to end: {before:.0f} to {after:.0f} MB ({after / before - 1:+.2%}), "
                f"{first.threads} to {last.threads} threads, {first.files} to {last.files} files",
            ]
        for fault in dict.fromkeys(each.fault for each in self.recoveries):
            tried = [each for each in self.recoveries if each.fault == fault]
            times = [each.seconds for each in tried if each.seconds is not None]
            waits = f", after {median(times):.1f} s (at most {max(times):.1f})" if times else ""
            lines.append(f"{fault}: talked again {len(times)} of {len(tried)} times{waits}")
        return "\n".join([*lines, *([f"FAILED: {each}" for each in self.failures()] or ["PASSED"])])
