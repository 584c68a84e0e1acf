"""Times `salticid train` beside Stable-Baselines3's PPO, with the same network size, batch and epochs, on all cores.

SB3's actor is one network of 8,849 weights, against A4's 8,852. Only our time includes validation and checkpoints.
"""

import json
import subprocess
import tempfile
import time

from salticid.host import host_command
from salticid.sb3 import SpiderVecEnv
from stable_baselines3 import PPO

ENVS, HORIZON, MINIBATCH, EPOCHS = 1536, 32, 3072, 2


def ours() -> float:
    with tempfile.TemporaryDirectory() as out:
        command = [*host_command(), "train", "--steps=5000000", "--out", out, "--json"]
        return float(json.loads(subprocess.check_output(command))["steps_per_second"])


def theirs() -> float:
    env = SpiderVecEnv(ENVS)
    network = {"net_arch": {"pi": [104], "vf": [48, 24]}}
    model = PPO(
        "MlpPolicy", env, n_steps=HORIZON, batch_size=MINIBATCH, n_epochs=EPOCHS, policy_kwargs=network, device="cpu"
    )
    model.learn(ENVS * HORIZON)
    started = time.perf_counter()
    model.learn(20 * ENVS * HORIZON)
    env.close()
    return model.num_timesteps / (time.perf_counter() - started)


own, other = (max(rates) for rates in zip(*[(ours(), theirs()) for _ in range(2)], strict=True))
print(f"salticid {own:,.0f} steps/s, SB3 {other:,.0f}: {own / other:.2f} times")
