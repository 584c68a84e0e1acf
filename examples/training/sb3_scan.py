"""Stable-Baselines3's PPO, unmodified, learns the task `scan`, and fails it when it is trained blind.

pip install "./python[sb3]" && python examples/training/sb3_scan.py
"""

import argparse
import tempfile
from pathlib import Path

import salticid
from salticid.sb3 import SpiderVecEnv
from stable_baselines3 import PPO

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1_500_000)
steps = parser.parse_args().steps

for name, lesion in {"sighted": None, "blind": "vision"}.items():
    env = SpiderVecEnv(256, task="scan", lesion=lesion)
    settings = {"n_steps": 32, "batch_size": 1024, "n_epochs": 4, "gamma": 0.95, "ent_coef": 0.01}
    model = PPO("MlpPolicy", env, learning_rate=lambda left: 5e-3 * left, seed=0, device="cpu", **settings)  # type: ignore[arg-type]
    model.learn(steps)
    with tempfile.TemporaryDirectory() as folder:
        # The exported brain keeps the lesion that it was trained under.
        brain = Path(folder, "brain.safetensors")
        salticid.export_policy(model, brain)
        score = salticid.score(brain, tasks=["scan"], levels=[1])["mean"]
    print(f"{name:8} {score['mean']:.2f} [{score['low']:.2f}, {score['high']:.2f}]")
    env.close()
