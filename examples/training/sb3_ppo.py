"""Trains Stable-Baselines3's PPO, and scores it on held-out episodes beside the built-in policies.

pip install "./python[sb3]" && python examples/training/sb3_ppo.py --curve curve.csv
"""

import argparse
import json
import subprocess
import sys
import time

import gymnasium
import numpy as np
from salticid.sb3 import SpiderVecEnv
from stable_baselines3 import PPO

TRAINING_SEED = 0
HELD_OUT = range(1_000_000, 1_010_000)
CURVE_POINTS = 20


def score(model: PPO, seeds: range) -> tuple[float, float]:
    """Survival and mean return over the first episode of each seed."""
    env = gymnasium.make_vec("salticid/Spider-v0", len(seeds))
    observations, _ = env.reset(seed=list(seeds))  # type: ignore[arg-type]
    playing, survived, returns = np.ones(len(seeds), bool), np.zeros(len(seeds), bool), np.zeros(len(seeds))
    while playing.any():
        observations, rewards, terminated, truncated, _ = env.step(model.predict(observations, deterministic=True)[0])
        returns += rewards * playing
        survived |= truncated & playing
        playing &= ~(terminated | truncated)
    env.close()
    return float(survived.mean()), float(returns.mean())


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=3_000_000)
parser.add_argument("--curve", type=argparse.FileType("x"), default=sys.stdout, help="a new CSV file")
arguments = parser.parse_args()

env = SpiderVecEnv(256)
model = PPO(
    "MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, learning_rate=1e-3, seed=TRAINING_SEED, device="cpu"
)
started = time.perf_counter()
print("steps,survival,return", file=arguments.curve)
while model.num_timesteps < arguments.steps:
    model.learn(arguments.steps // CURVE_POINTS, reset_num_timesteps=False)
    print(model.num_timesteps, *(f"{x:.3f}" for x in score(model, HELD_OUT[:1000])), sep=",", file=arguments.curve)
env.close()

print(f"\n{model.num_timesteps:,} steps in {time.perf_counter() - started:.0f} s. On {len(HELD_OUT):,} held-out seeds:")
print("{:8} survival {:6.1%}  return {:6.2f}".format("PPO", *score(model, HELD_OUT)))
for policy in ("forager", "stay", "random"):
    sweep = ["sweep", f"--seeds={HELD_OUT[0]}..{HELD_OUT[-1]}", f"--policy={policy}", "--json"]
    [result] = json.loads(subprocess.check_output([sys.executable, "-m", "salticid", *sweep]))["conditions"]
    print(f"{policy:8} survival {result['survival_rate']:6.1%}  return {result['mean_return']:6.2f}")
