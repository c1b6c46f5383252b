"""Whether watches fire on the clips of homes, each set before its clip begins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.quality.figures import Figure
from benchmarks.quality.recordings import frames_of
from benchmarks.quality.trial import Trial, progress


def score(trial: Trial) -> Iterator[Figure]:
    clips: dict[str, dict[str, bool]] = defaultdict(dict)
    for clip, fires, words in trial.rows("watches"):
        clips[clip.removesuffix(".mp4")][words] = fires == "yes"
    hits, alarms = Figure("should fire, and do"), Figure("should not, and do", better="lower")
    for clip in progress([*filter(trial.wants, clips)], "watches"):
        outcomes = trial.robot.keep_watch(frames_of(clip, trial.data, trial.cache), [*clips[clip]])
        for (words, expected), (reply, fired) in zip(clips[clip].items(), outcomes, strict=True):
            figure = hits if expected else alarms
            figure.add(clip, fired)
            figure.faults += [f"{clip}: {words} -> {reply}"] * (fired != expected)
    yield from (hits, alarms)
