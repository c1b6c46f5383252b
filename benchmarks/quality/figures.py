"""A figure with the cases behind it, whether it has changed beyond chance, and files of figures."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.stats import binomtest, fisher_exact

from selftalk_ros.core.errors import SelfTalkError
from training.files import replacing

FORMAT = 1
SIGNIFICANT = 0.05
ENOUGH_CASES = 10  # for a test that swaps whole cases
SWAPS = 10_000


@dataclass
class Figure:
    """A sum over cases, such as pictures or clips, each of which adds an amount out of a whole."""

    name: str
    kind: Literal["share", "mean", "count"] = "share"
    better: Literal["higher", "lower", "neither"] = "higher"
    cases: dict[str, tuple[float, int]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    """What went wrong, for someone who is tuning."""

    def add(self, case: str, amount: float, out_of: int = 1) -> None:
        before, whole = self.cases.get(case, (0, 0))
        self.cases[case] = round(before + amount, 3), whole + out_of

    def check(self, case: str, right: bool, fault: str) -> None:
        self.add(case, right)
        self.faults += [] if right else [f"{case}: {fault}"]

    def count(self, case: str, faults: Iterable[str]) -> None:
        found = [f"{case}: {fault}" for fault in faults]
        self.add(case, len(found))
        self.faults += found

    @property
    def totals(self) -> tuple[float, int]:
        return sum(each[0] for each in self.cases.values()), sum(
            each[1] for each in self.cases.values()
        )

    @property
    def value(self) -> float:
        amount, whole = self.totals
        return amount if self.kind == "count" else amount / max(whole, 1)

    def __str__(self) -> str:
        amount, whole = self.totals
        if self.kind == "count":
            return f"{amount:g}"
        if not whole:
            return "none"
        if self.kind == "mean":
            return f"{self.value:.2f}, of {whole}"
        return f"{amount:g} of {whole} ({self.value:.0%})"


def faults(name: str) -> Figure:
    """A count of things that should not be."""
    return Figure(name, "count", "lower")


def p_value(now: Figure, earlier: Figure) -> float:
    """How often chance alone would make two runs differ so much.

    What happens within one picture or clip hangs together, so whole cases are swapped between the
    runs at random. With few cases, their items are taken to be independent.
    """
    names = sorted(now.cases.keys() | earlier.cases.keys())
    if len(names) < ENOUGH_CASES:
        (a, of_a), (b, of_b) = ((round(it.totals[0]), it.totals[1]) for it in (now, earlier))
        if now.kind == "share":
            return float(fisher_exact([[a, of_a - a], [b, of_b - b]]).pvalue)
        return float(binomtest(a, a + b).pvalue) if now.kind == "count" and a + b else 1.0
    ours, theirs = (np.array([it.cases.get(n, (0, 0)) for n in names]) for it in (now, earlier))
    swapped = np.random.default_rng(0).integers(0, 2, (SWAPS, len(names))) @ (theirs - ours)
    values = [
        totals[:, 0] / (1 if now.kind == "count" else totals[:, 1].clip(min=1))
        for totals in (ours.sum(0) + swapped, theirs.sum(0) - swapped)
    ]
    return float(np.mean(abs(values[0] - values[1]) >= abs(now.value - earlier.value) - 1e-9))


def verdict(now: Figure, earlier: Figure) -> str:
    if abs(now.value - earlier.value) < 1e-9:
        return ""
    higher = now.value > earlier.value
    if now.better == "neither":
        return "higher" if higher else "lower"
    word = "better" if higher == (now.better == "higher") else "worse"
    chance = p_value(now, earlier)
    if chance < SIGNIFICANT:
        return f"{word.upper()} (p {f'= {chance:.3f}' if chance >= 0.001 else '< 0.001'})"
    return f"{word}, within chance"


def read_run(file: Path) -> dict[str, dict[str, tuple[float, int]]]:
    """The cases of each figure, by its part, section and name."""
    try:
        document = json.loads(file.read_bytes())
        if document.pop("format") != FORMAT:
            raise ValueError(f"this release reads format {FORMAT}")
        return {
            key: {case: (float(amount), int(whole)) for case, (amount, whole) in cases.items()}
            for key, cases in document.items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SelfTalkError(f"{file} is not a run that --save wrote: {error}") from error


def save_run(file: Path, figures: dict[str, Figure]) -> None:
    """A line a figure. Those in the file that this run did not measure stay."""
    run = read_run(file) if file.exists() else {}
    run |= {key: figure.cases for key, figure in figures.items()}
    lines = [f'"format": {FORMAT}']
    for key, cases in sorted(run.items()):
        plain = {c: [int(a) if a == int(a) else a, whole] for c, (a, whole) in cases.items()}
        lines.append(f"{json.dumps(key)}: {json.dumps(plain, separators=(',', ':'))}")
    with replacing(file) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
