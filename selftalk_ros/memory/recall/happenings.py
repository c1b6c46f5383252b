"""What happened, as a story: which events are told, and which go into one sentence."""

from __future__ import annotations

from collections.abc import Sequence

from selftalk_ros.core.scene import PERSON, URGENT
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.map.records import MappedEvent
from selftalk_ros.memory.parameters import PARAMETERS

Episode = list[MappedEvent]

_AS_ASKED = {
    "on_floor": ("lying on the floor", "fall", "falling over"),
    "distress": ("call for help",),
}


def episodes(events: Sequence[MappedEvent]) -> list[Episode]:
    """Of events in order: what someone did while they alone were there, or else one event.

    With two people about, nothing tells who did what.
    """
    found: list[Episode] = []
    present, last_ns = 0, 0
    for event in events:
        someone = event.label == PERSON
        close = event.last.time_ns - last_ns <= PARAMETERS.episode * 1e9
        present = present * close + (someone and event.kind == "appeared")
        alone = present <= 1 and close and not (someone and event.kind == "appeared")
        if found and alone and _is_a_deed(event) and _goes_on(found[-1]):
            found[-1] += [event] * (_gist(event) not in map(_gist, found[-1]))
        else:
            found.append([event])
        present -= someone and event.kind == "gone" and present > 0
        last_ns = event.last.time_ns
        if present > 1:
            found.append([])  # so that nothing more is put down to the same person
    return [each for each in found if each]


def weightiest(told: Sequence[Episode]) -> list[Episode]:
    """The few that matter most, still in order. Of equals, the latest."""

    def weight(episode: Episode) -> tuple[bool, bool, int]:
        deeds = any(each.label != PERSON or each.activity for each in episode)
        return any(each.kind in URGENT for each in episode), deeds, episode[-1].last.time_ns

    kept = sorted(told, key=weight)[-PARAMETERS.most_episodes :]
    return [each for each in told if each in kept]


def means(words: str, kind: str, activity: str) -> bool:
    """Whether words such as "vacuum" or "fall" mean an event of that kind and activity."""
    names = [name for name in _AS_ASKED.get(kind, [activity]) if name]
    said, *vectors = load_parser().embedder.cached_vectors([words, *names])
    return any(each @ said >= PARAMETERS.same_activity for each in vectors)


def _is_a_deed(event: MappedEvent) -> bool:
    handled = event.by_person and not event.since_last_visit
    return event.kind != "distress" and (event.label == PERSON or handled)


def _goes_on(episode: Episode) -> bool:
    """Whether its person is still there, and its sentence has room."""
    if not episode or len(episode) >= PARAMETERS.most_deeds:
        return False
    left = episode[-1].label == PERSON and episode[-1].kind == "gone"
    return _is_a_deed(episode[-1]) and not left


def _gist(event: MappedEvent) -> tuple[object, ...]:
    return event.kind, event.label, event.object_id, event.activity
