"""Times each task from Python beside two benchmarks written in JAX, all on one core.

They are different worlds, with different work in a step. Each takes random actions drawn beforehand, resets itself,
and hands its observations over after every step. The best slice of 0.1 s counts, in turns, and compiling does not.

    taskset -c 0 python bench/python/tasks.py [--envs 4096]   # needs continual-foragax, craftax, gymnax==0.0.9 and six
"""

import argparse
from typing import Any

import gymnasium
import jax
import numpy as np
from craftax.craftax_env import make_craftax_env_from_name
from foragax.registry import make as make_foragax
from peers import TURNS, Subject, best_rate
from salticid.tasks import TASKS


class JaxBatch:
    """A gymnax environment, vectorised and compiled, behind the part of Gymnasium's interface that is timed."""

    def __init__(self, env: Any, envs: int) -> None:
        params = env.default_params

        def step(key: Any, state: Any, actions: Any) -> Any:
            key, own = jax.random.split(key)
            return key, jax.vmap(env.step, (0, 0, 0, None))(jax.random.split(own, envs), state, actions, params)[:4]

        self._step, self._key = jax.jit(step), jax.random.key(0)
        self.observations, self._state = jax.jit(jax.vmap(env.reset, (0, None)))(
            jax.random.split(self._key, envs), params
        )
        self.actions: int = env.action_space(params).n

    def step(self, actions: Any) -> tuple[Any, ...]:
        self._key, (observations, self._state, rewards, done) = self._step(self._key, self._state, actions)
        return np.asarray(observations), rewards, done, False


def of_jax(env: Any, envs: int) -> Subject:
    batch = JaxBatch(env, envs)
    for _ in range(2):
        batch.step(np.zeros(envs, np.int64))
    return Subject(batch, batch.actions, batch.observations.nbytes // envs, resets_take_a_call=False)


def of_salticid(name: str, envs: int) -> Subject:
    env = gymnasium.make_vec(f"salticid/{name.title()}-v0", envs, threads=1, copy=False, autoreset_mode="same_step")
    return Subject(env, 9, np.asarray(env.reset()[0]).nbytes // envs, resets_take_a_call=False)


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--envs", type=int, default=4096)
size = parser.parse_args().envs
subjects = {name: of_salticid(name, size) for name in ["spider", *TASKS]} | {
    "Foragax, two biomes": of_jax(make_foragax("ForagaxTwoBiomeLarge-v1", aperture_size=7), size),
    "Craftax-Classic, symbolic": of_jax(make_craftax_env_from_name("Craftax-Classic-Symbolic-v1", True), size),
}
drawn = {name: list(np.random.default_rng(0).integers(own.actions, size=(97, size))) for name, own in subjects.items()}
turns = [{name: best_rate(own, drawn[name]) for name, own in subjects.items()} for _ in range(TURNS)]
for name, own in subjects.items():
    print(f"{name:<28}{max(turn[name] for turn in turns):>12,.0f} steps/s {own.observation_bytes:>6} B")
