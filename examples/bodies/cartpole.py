"""A small spiking reflex balances Gymnasium's CartPole, beside random play and a lesioned network.

python examples/bodies/cartpole.py [--episodes 30]
"""

import argparse
import statistics

import gymnasium
from salticid import Network, NetworkAgent
from salticid.agent import Input

ANGLE, SPIN = 2, 3
EXPERIMENT = {
    "circuit": {
        "falls_left": {"size": 40, "to": {"relay_left": 25, "relay_right": -25}},
        "falls_right": {"size": 40, "to": {"relay_right": 25, "relay_left": -25}},
        "relay_left": {"size": 4, "to": {"push_left": 120}},
        "relay_right": {"size": 4, "to": {"push_right": 120}},
        "push_left": {},
        "push_right": {},
    },
    "window_ms": 20,
    "runs": [{"name": "intact"}, {"name": "lesioned", "silence": "relay_*"}],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=30)
episodes = parser.parse_args().episodes
env = gymnasium.make("CartPole-v1")


def returns(run: str, full_spin: float, seeds: range) -> list[float]:
    """`full_spin` is the pole's angular speed, in radians a second, that drives its neurons fully."""
    sides = (("falls_left", -1), ("falls_right", 1))
    inputs = [
        Input(entry, name, sign * full) for name, sign in sides for entry, full in ((ANGLE, 0.1), (SPIN, full_spin))
    ]
    with Network(EXPERIMENT, run=run) as network:
        agent = NetworkAgent(network, env, inputs, {0: "push_left", 1: "push_right"})
        return [agent.play(env, seed) for seed in seeds]


def random_return(seed: int) -> float:
    env.reset(seed=seed)
    env.action_space.seed(seed)
    steps = 1
    while not any(env.step(env.action_space.sample())[2:4]):
        steps += 1
    return steps


# The one free number is chosen on some seeds, and everything is scored on others.
best = max((0.25, 0.5, 1.0, 2.0), key=lambda full_spin: sum(returns("intact", full_spin, range(5))))
held_out = range(1000, 1000 + episodes)
scores = {run: returns(run, best, held_out) for run in ("intact", "lesioned")}
for name, own in (scores | {"random": [random_return(seed) for seed in held_out]}).items():
    print(f"{name}: {statistics.mean(own):.1f} steps, from {min(own):.0f} to {max(own):.0f}")
