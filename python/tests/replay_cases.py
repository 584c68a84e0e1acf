"""Plays recorded episodes through the Gymnasium classes: python replay_cases.py FOLDER

Each FOLDER/*.json.gz holds a world, a seed, and episodes with their actions and what followed.
"""

import gzip
import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import salticid  # noqa: F401


def matches(episode, first, steps):
    observations, rewards, terminated, truncated = zip(*steps[: len(episode["actions"])], strict=True)
    endings = [(False, False)] * (len(rewards) - 1) + [(episode["terminated"], not episode["terminated"])]
    return (
        np.allclose([first, *observations], episode["observations"], rtol=0, atol=1e-6)
        and np.allclose(rewards, episode["rewards"], rtol=0, atol=1e-5)
        and list(zip(terminated, truncated, strict=True)) == endings
    )


def results_of(case):
    episodes = case["episodes"]
    batch = gymnasium.make_vec("salticid/Spider-v0", len(episodes), world=case["world"])
    firsts, _ = batch.reset(seed=case["seed"], options={"episodes": [each["episode"] for each in episodes]})
    longest = max(len(each["actions"]) for each in episodes)
    actions = np.array([each["actions"] + [4] * (longest - len(each["actions"])) for each in episodes])
    steps = [batch.step(column)[:4] for column in actions.T]
    batch.close()
    with gymnasium.make("salticid/Spider-v0", world=case["world"]) as single:
        for slot, episode in enumerate(episodes):
            first, _ = single.reset(seed=case["seed"], options={"episode": episode["episode"]})
            alone = matches(episode, first, [single.step(action)[:4] for action in episode["actions"]])
            yield alone and matches(episode, firsts[slot], [[part[slot] for part in step] for step in steps])


results = {
    path.name: list(results_of(json.loads(gzip.decompress(path.read_bytes()))))
    for path in Path(sys.argv[1]).glob("*.json.gz")
}
failed = [f"{name} #{index}" for name, passes in results.items() for index, passed in enumerate(passes) if not passed]
total = sum(map(len, results.values()))
print(*failed, f"through Python, NumPy {np.__version__}: {total - len(failed)} passed, {len(failed)} failed", sep="\n")
sys.exit(1 if failed or not total else 0)
