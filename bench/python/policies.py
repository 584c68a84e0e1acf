"""Times one NumPy policy in `salticid.sweep`, beside the same policy stepping the vector environment."""

import tempfile
import time

import numpy as np
import salticid
from numpy.typing import NDArray

SLOTS, SEEDS, ROUNDS = 1024, 100_000, 3
WEIGHTS = np.random.default_rng(0).normal(size=(75, 9)).astype(np.float32)


def act(observations: NDArray[np.float32], first: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.asarray((observations @ WEIGHTS).argmax(axis=1))


def swept(out: str | None) -> float:
    """With the host's start and the trials before the sweep."""
    started = time.perf_counter()
    steps: int = salticid.sweep({"seeds": f"0..{SEEDS - 1}"}, act, slots=SLOTS, out=out)["steps"]
    return steps / (time.perf_counter() - started)


def stepped(steps: int = 4000) -> float:
    envs = salticid.SpiderVectorEnv(SLOTS, "same_step")
    observations, _ = envs.reset(seed=0)
    first = np.ones(SLOTS, np.bool_)
    started = time.perf_counter()
    for _ in range(steps):
        observations, _, terminated, truncated, _ = envs.step(act(np.asarray(observations), first))
        first = terminated | truncated
    seconds = time.perf_counter() - started
    envs.close()
    return steps * SLOTS / seconds


def rates() -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as out:
        return stepped(), swept(None), swept(out)


env, plain, kept = (max(each) for each in zip(*[rates() for _ in range(ROUNDS)], strict=True))
print(f"vector environment {env:,.0f} steps/s")
print(f"sweep {plain:,.0f}: {plain / env:.2f} of that; with a bundle {kept:,.0f}: {kept / env:.2f}")
