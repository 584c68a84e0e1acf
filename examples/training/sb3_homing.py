"""sb3-contrib's RecurrentPPO, unmodified, finds its way home in the task `homing`. Plain PPO has no memory, and cannot.

pip install "./python[sb3]" sb3-contrib && python examples/training/sb3_homing.py
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import salticid
from salticid.sb3 import SpiderVecEnv
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=600_000)
steps = parser.parse_args().steps

SETTINGS: dict[str, Any] = {"n_steps": 32, "batch_size": 512, "n_epochs": 4, "gamma": 0.95, "learning_rate": 3e-3}
MEMORY = {"lstm_hidden_size": 32, "net_arch": [32]}

for algorithm, policy, network in [(RecurrentPPO, "MlpLstmPolicy", MEMORY), (PPO, "MlpPolicy", {})]:
    env = SpiderVecEnv(128, task="homing")
    model = algorithm(policy, env, policy_kwargs=network, seed=0, device="cpu", **SETTINGS).learn(steps)
    with tempfile.TemporaryDirectory() as folder:
        brain = Path(folder, "brain.safetensors")
        salticid.export_policy(model, brain)
        score = salticid.score(brain, tasks=["homing"], levels=[1])["mean"]
    print(f"{algorithm.__name__:12} {score['mean']:.2f} [{score['low']:.2f}, {score['high']:.2f}]")
    env.close()
