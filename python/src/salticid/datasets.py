"""Reads what `salticid record` wrote, and exports it to Minari."""

import json
import subprocess
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from .host import host_command

#: Episodes held at once during an export.
EXPORT_BATCH = 500


@dataclass(frozen=True)
class Episode:
    """T steps, and T + 1 observations."""

    condition: str
    seed: int
    episode: int
    observations: NDArray[np.float32]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]


def _open(folder: Path) -> tuple[dict[str, Any], list[Path]]:
    """Gives the plan and the files of transitions, once the host has verified them."""
    check = subprocess.run([*host_command(), "verify", "--sample=1", "--", str(folder)], capture_output=True, text=True)
    if check.returncode != 0:
        raise ValueError(check.stderr.strip())
    plan = json.loads((folder / "plan.json").read_bytes())
    if not plan["transitions"]:
        raise ValueError(f"{folder} holds a sweep without its transitions; expected one made by `salticid record`")
    return plan, sorted((folder / "transitions").glob("part-*.parquet"))


def _signals_among(columns: list[str]) -> list[str]:
    return columns[columns.index("step") + 1 : columns.index("action")]


def _split(table: pa.Table) -> Iterator[Episode]:
    """`table` holds whole episodes."""
    observations = np.stack([table[name].to_numpy() for name in _signals_among(table.column_names)], axis=1)
    actions, rewards, terminations, truncations = (
        table[name].fill_null(blank).to_numpy()
        for name, blank in (("action", 0), ("reward", 0.0), ("terminated", False), ("truncated", False))
    )
    for first, end in pairwise([*np.flatnonzero(table["step"].to_numpy() == 0).tolist(), len(table)]):
        steps = slice(first, end - 1)
        yield Episode(
            table["condition"][first].as_py(),
            table["seed"][first].as_py(),
            table["episode"][first].as_py(),
            observations[first:end],
            actions[steps].astype(np.int64),
            rewards[steps],
            terminations[steps],
            truncations[steps],
        )


def _episodes_in(parts: list[Path]) -> Iterator[Episode]:
    for part in parts:
        unfinished: list[pa.RecordBatch] = []
        for rows in pq.ParquetFile(part).iter_batches():
            last_rows = np.flatnonzero(rows["action"].is_null().to_numpy(zero_copy_only=False))
            end = int(last_rows[-1]) + 1 if len(last_rows) else 0
            if end:
                yield from _split(pa.Table.from_batches([*unfinished, rows[:end]]))
                unfinished = []
            unfinished.append(rows[end:])


def read_episodes(folder: str | PathLike[str]) -> Iterator[Episode]:
    """Streams a recording's episodes."""
    return _episodes_in(_open(Path(folder))[1])


def to_minari(folder: str | PathLike[str], dataset_id: str, condition: str | None = None, **metadata: Any) -> Any:
    """Makes a local Minari data set, such as "spider/forager-v0", from one condition of a recording.

    `metadata`, such as `author`, goes to `minari.create_dataset_from_buffers`.
    """
    import minari
    from minari.data_collector import EpisodeBuffer

    plan, parts = _open(Path(folder))
    names = [each["name"] for each in plan["conditions"]]
    if condition not in names and (condition is not None or len(names) > 1):
        raise ValueError(f"condition: expected one of {names[:12]}, got {condition!r}")
    chosen = plan["conditions"][names.index(condition or names[0])]
    world = chosen["world"] | {"map": plan["maps"][chosen["world"]["map"]]}
    buffers = (
        EpisodeBuffer(
            seed=episode.seed,
            options={"episode": episode.episode},
            observations=episode.observations,
            actions=episode.actions,
            rewards=episode.rewards,
            terminations=episode.terminations,
            truncations=episode.truncations,
        )
        for episode in _episodes_in(parts)
        if episode.condition == chosen["name"]
    )
    metadata.setdefault("algorithm_name", chosen["policy"])
    observe = _signals_among(pq.read_schema(parts[0]).names)
    with gymnasium.make("salticid/Spider-v0", world=world, observe=observe) as env, warnings.catch_warnings():
        # Minari warns of each optional field that is left out.
        warnings.filterwarnings("ignore", "`.*` is set to None")
        dataset = minari.create_dataset_from_buffers(dataset_id, [], env=env, **metadata)
    try:
        while batch := list(islice(buffers, EXPORT_BATCH)):
            dataset.update_dataset_from_buffer(batch)
    except BaseException:
        minari.delete_dataset(dataset_id)
        raise
    return dataset
