"""Times `salticid train` beside Stable-Baselines3's PPO, with the same network size, batch and epochs, on all cores.

SB3's actor is one network of 8,849 weights, against A4's 8,852. Only our time includes validation and checkpoints.
With --recurrent, it is sb3-contrib's RecurrentPPO instead, and on both sides the actor and the critic are each an LSTM
of 64 units with a linear layer after it. Ours then validates on 48 episodes, since the run is so short.
"""

import json
import subprocess
import sys
import tempfile
import time

from salticid.host import host_command
from salticid.sb3 import SpiderVecEnv
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO

ENVS, HORIZON, MINIBATCH, EPOCHS = 1536, 32, 3072, 2
RECURRENT = "--recurrent" in sys.argv
UNITS, MONOLITH_UNITS = 64, 230
LSTM_SETTINGS = [
    "brain.rung=A0",
    "brain.memory=lstm",
    f"brain.capacity={UNITS / MONOLITH_UNITS}",
    f"ppo.critic=[{UNITS}]",
    "ppo.critic_memory=lstm",
    "validation_episodes=48",
]


def ours() -> float:
    flags = ["--steps=700000", *(f"--set={setting}" for setting in LSTM_SETTINGS)] if RECURRENT else ["--steps=5000000"]
    with tempfile.TemporaryDirectory() as out:
        command = [*host_command(), "train", *flags, "--out", out, "--json"]
        return float(json.loads(subprocess.check_output(command))["steps_per_second"])


def theirs() -> float:
    env = SpiderVecEnv(ENVS)
    algorithm, policy, network, rounds = (
        (RecurrentPPO, "MlpLstmPolicy", {"net_arch": [], "lstm_hidden_size": UNITS}, 2)
        if RECURRENT
        else (PPO, "MlpPolicy", {"net_arch": {"pi": [104], "vf": [48, 24]}}, 20)
    )
    model = algorithm(
        policy, env, n_steps=HORIZON, batch_size=MINIBATCH, n_epochs=EPOCHS, policy_kwargs=network, device="cpu"
    )
    model.learn(ENVS * HORIZON)
    started = time.perf_counter()
    model.learn(rounds * ENVS * HORIZON)
    seconds = time.perf_counter() - started
    env.close()
    return model.num_timesteps / seconds


own, other = (max(rates) for rates in zip(*[(ours(), theirs()) for _ in range(2)], strict=True))
peer = "RecurrentPPO" if RECURRENT else "SB3"
print(f"salticid {own:,.0f} steps/s, {peer} {other:,.0f}: {own / other:.2f} times")
