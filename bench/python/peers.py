"""Times salticid from Python beside other vectorised grid worlds, with the same batch and threads.

They are different worlds, with different work in a step: read the observation sizes with the rates.
Each takes random actions drawn beforehand, and is scored by its best slice of 0.1 s, in turns.

    python bench/python/peers.py [--envs 1 64 4096] [--threads 1 2] [--json]
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from salticid.host import host_command

SLICE_SECONDS = 0.1
TURNS = 3
SLICES_PER_TURN = 4
MINIGRID = "MiniGrid-Empty-8x8-v0"


@dataclass
class Subject:
    env: Any
    actions: int
    observation_bytes: int
    #: Under next-step autoreset, the call after an episode's end is a reset and not a step.
    resets_take_a_call: bool = True


def salticid(envs: int, threads: int, copy: bool, mode: str = "same_step") -> Subject:
    env = gymnasium.make_vec("salticid/Spider-v0", envs, threads=threads, copy=copy, autoreset_mode=mode)
    return Subject(env, 9, 75 * 4, mode == "next_step")


def cartpole(envs: int, threads: int) -> Subject:
    return Subject(gymnasium.make_vec("CartPole-v1", envs, vectorization_mode="vector_entry_point"), 2, 16)


def envpool_minigrid(envs: int, threads: int) -> Subject:
    import envpool

    return Subject(envpool.make_gymnasium(MINIGRID, num_envs=envs, num_threads=threads), 7, 7 * 7 * 3)


def minigrid(envs: int, threads: int) -> Subject:
    from minigrid.wrappers import ImgObsWrapper

    return Subject(
        gymnasium.make_vec(MINIGRID, envs, vectorization_mode="sync", wrappers=[ImgObsWrapper]), 7, 7 * 7 * 3
    )


def puffer_squared(envs: int, threads: int) -> Subject:
    from pufferlib.ocean.squared.squared import Squared

    return Subject(Squared(num_envs=envs), 5, 11 * 11, False)


SUBJECTS: dict[str, Callable[[int, int], Subject]] = {
    "salticid, copy=False": partial(salticid, copy=False),
    "salticid, copies": partial(salticid, copy=True),
    "salticid, copies, next_step": partial(salticid, copy=True, mode="next_step"),
    "Gymnasium CartPole (1 thread)": cartpole,
    "EnvPool MiniGrid": envpool_minigrid,
    "Minigrid (1 thread)": minigrid,
    "PufferLib Squared (1 thread)": puffer_squared,
}


def best_rate(subject: Subject, actions: list[Any]) -> float:
    best, calls, step = 0.0, 0, subject.env.step
    for _ in range(SLICES_PER_TURN):
        flags, started = [], time.perf_counter()
        while (elapsed := time.perf_counter() - started) < SLICE_SECONDS:
            flags.append(step(actions[calls % len(actions)])[2:4])
            calls += 1
        resets = sum(np.count_nonzero(a | b) for a, b in flags) if subject.resets_take_a_call else 0
        best = max(best, (len(flags) * len(actions[0]) - int(resets)) / elapsed)
    return best


def in_process_rate(envs: int, threads: int) -> float:
    command = [*host_command(), "bench", f"--envs={envs}", f"--threads={threads}", "--seconds=0.8", "--json"]
    return float(json.loads(subprocess.check_output(command))["steps_per_second"])


def compare(envs: int, threads: int) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{"name": "salticid in Node", "steps_per_second": 0.0, "observation_bytes": 300}]
    running = []
    for name, make in SUBJECTS.items():
        try:
            subject = make(envs, threads)
        except ImportError as error:
            rows.append({"name": name, "not_measured": f"{error.name} is not installed"})
            continue
        subject.env.reset()
        rows.append({"name": name, "steps_per_second": 0.0, "observation_bytes": subject.observation_bytes})
        running.append((rows[-1], subject, list(np.random.default_rng(0).integers(subject.actions, size=(997, envs)))))
    for _ in range(TURNS):
        rows[0]["steps_per_second"] = max(rows[0]["steps_per_second"], in_process_rate(envs, threads))
        for row, subject, actions in running:
            row["steps_per_second"] = max(row["steps_per_second"], best_rate(subject, actions))
    for _, subject, _ in running:
        subject.env.close()
    return [{"envs": envs, "threads": threads} | row for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--envs", type=int, nargs="+", default=[1, 64, 4096])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    settings = [
        (envs, threads) for envs in arguments.envs for threads in arguments.threads if threads == 1 or envs > 64
    ]
    rows = [row for setting in settings for row in compare(*setting)]
    if arguments.json:
        print(json.dumps(rows, indent=1))
        return
    for row in rows:
        figure = row.get("not_measured") or f"{row['steps_per_second']:>12,.0f} steps/s {row['observation_bytes']:>5} B"
        print(f"{row['envs']:>5} envs {row['threads']} threads  {row['name']:<32}{figure}")


if __name__ == "__main__":
    main()
