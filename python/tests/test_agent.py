import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from salticid import Network, NetworkAgent

BERRIES = {
    "circuit": {
        "red": {"size": 10, "to": {"kenyon_red": 30}},
        "blue": {"size": 10, "to": {"kenyon_blue": 30}},
        "kenyon_red": {"size": 10, "to": {"eat": 20}},
        "kenyon_blue": {"size": 10, "to": {"eat": 20}},
        "eat": {},
        "sweet": {},
        "sour": {"size": 2},
    },
    "learning": {"kenyon_cells": "kenyon_*", "output_neurons": "eat", "reward": "sweet", "punishment": "sour"}
    | {"rule": "two_way", "routes": [{"from": ["sweet", "sour"], "to": "eat"}]},
    "runs": [{"name": "intact"}, {"name": "no dopamine", "ablate": ["sweet", "sour"]}],
}


class Berries(gymnasium.Env):
    """One berry an episode. Action 6 eats it, and a blue one is poison."""

    observation_space = spaces.Dict({"colour": spaces.Discrete(2), "size": spaces.Box(0, 1, (2, 2))})
    action_space = spaces.Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        self.seen = {"colour": seed % 2, "size": np.zeros((2, 2), np.float32)}
        return self.seen, {}

    def step(self, action):
        return self.seen, (action == 6) * (1 - 2 * self.seen["colour"]), True, False, {}


@pytest.mark.parametrize(("run", "expected"), [("intact", [1, 0]), ("no dopamine", [1, -1])])
def test_dopamine_teaches_it_to_leave_the_poison(run, expected):
    env = Berries()
    with Network(BERRIES, run=run) as network:
        agent = NetworkAgent(network, env, [(0, "red"), (1, "blue")], {6: "eat"})
        assert [agent.play(env, seed) for seed in (0, 1)] == [1, -1]
        for seed in range(60):
            agent.play(env, seed)
        network.learns = False
        assert [np.mean([agent.play(env, seed) for seed in range(1000 + own, 1020, 2)]) for own in (0, 1)] == expected


def test_mistakes_are_refused():
    with Network(BERRIES) as network:
        for env, inputs, outputs, message in [
            (gymnasium.make("Pendulum-v1"), [(0, "red")], {0: "eat"}, "expected Discrete actions"),
            (Berries(), [(6, "red")], {6: "eat"}, r"inputs\[0\]: expected an entry below 6"),
            (Berries(), [(0, "red")], {0: "eat"}, "outputs: expected an action of Discrete"),
            (Berries(), [(0, "red")], {5: "eat", 6: "eat"}, r"outputs\[6\]: .* none that another action has"),
        ]:
            with pytest.raises(ValueError, match=message):
                NetworkAgent(network, env, inputs, outputs)


def test_the_example_balances_the_pole_only_with_its_relays():
    example = Path(__file__).parents[2] / "examples/bodies/cartpole.py"
    printed = subprocess.check_output([sys.executable, example, "--episodes", "8"], text=True)
    steps = {name: float(mean) for name, mean in re.findall(r"(\w+): ([\d.]+) steps", printed)}
    assert steps["intact"] > 5 * steps["random"] > 5 * steps["lesioned"]
