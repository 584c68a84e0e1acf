"""The benchmark's tasks, as Gymnasium knows them. A test holds this table to `salticid tasks --json`."""

from typing import NamedTuple


class Task(NamedTuple):
    #: What its observations have besides the 75 signals.
    reads: tuple[str, ...]
    reward_threshold: float


TASKS = {
    "scan": Task((), 0.0),
    "plume": Task((), 0.0),
    "evade": Task((), 0.0),
    "homing": Task((), 0.0),
    "detour": Task(("retina",), 0.0),
    "wary": Task(("aversion",), 0.0),
    "life": Task(("retina", "aversion"), 0.0),
}


def observe_of(task: str) -> list[str] | None:
    reads = TASKS[task].reads if task in TASKS else ()
    return ["base", *reads] if reads else None
