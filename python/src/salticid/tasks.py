"""The benchmark's tasks, as Gymnasium knows them. A test holds this table to `salticid tasks --json`."""

from typing import NamedTuple


class Task(NamedTuple):
    #: What its observations have besides the 75 signals.
    reads: tuple[str, ...]
    reward_threshold: float


TASKS = {
    "scan": Task((), 0.7),
    "plume": Task((), 0.7),
    "evade": Task((), 0.7),
    "homing": Task((), 1.0),
    "detour": Task(("retina",), 1.05),
    "wary": Task(("aversion",), 0.7),
    "life": Task(("retina", "aversion"), 1.4),
}


def observe_of(task: str) -> list[str] | None:
    reads = TASKS[task].reads if task in TASKS else ()
    return ["base", *reads] if reads else None
