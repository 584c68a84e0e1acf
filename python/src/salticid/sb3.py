"""A `VecEnv` for Stable-Baselines3."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from .base import METADATA, SpiderMethods, Spiders, check_options, check_render_mode
from .batch import check_seed, fresh_seed


class SpiderVecEnv(SpiderMethods, VecEnv):
    """Takes the keywords of `SpiderEnv`. It logs episodes itself, so it needs no `VecMonitor`."""

    def __init__(self, num_envs: int | None = None, **options: Any) -> None:
        self._spiders = spiders = Spiders(num_envs, "same_step", **options)
        self.render_mode = spiders.render_mode
        self.signal_names = spiders.signal_names
        self.action_names = spiders.action_names
        self._next_seed: int | None = None
        self._started = time.time()
        super().__init__(spiders.batch.size, spiders.observation_space, spiders.action_space)
        self.metadata = dict(METADATA)

    def seed(self, seed: int | None = None) -> Sequence[int]:
        """Applies at the next reset. Each slot gets its own episodes of the one seed."""
        self._next_seed = fresh_seed() if seed is None else check_seed(seed)
        return [self._next_seed] * self.num_envs

    def reset(self) -> VecEnvObs:
        episodes = [check_options(options, "episode").get("episode") for options in self._options]
        if None in episodes and set(episodes) != {None}:
            raise ValueError(
                f"options: expected an episode for every slot or none, got none for {episodes.index(None)}"
            )
        self._spiders.reset(self._next_seed, None if set(episodes) == {None} else np.array(episodes))
        self._next_seed = None
        self._reset_options()
        self.reset_infos = [{} for _ in range(self.num_envs)]
        return self._spiders.observation(self._spiders.batch.observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._spiders.batch.send(actions)

    def step_wait(self) -> VecEnvStepReturn:
        spiders, batch = self._spiders, self._spiders.batch
        ended = batch.receive()
        dones = batch.terminated | batch.truncated
        if batch.reward_components is None:
            infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        else:
            infos = [spiders.info(slot, None) for slot in range(self.num_envs)]
        elapsed = round(time.time() - self._started, 6)
        for ending, slot in enumerate(batch.ended_slots[:ended].tolist()):
            info = infos[slot] = spiders.info(slot, ending)
            info["episode"] = {"r": info["episode_return"], "l": info["episode_length"], "t": elapsed}
            info["terminal_observation"] = spiders.observation(batch.ended_observations[ending])
            info["TimeLimit.truncated"] = bool(batch.truncated[slot])
        return spiders.observation(batch.observations), batch.rewards.copy(), dones, infos

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return [np.asarray(self._spiders.frame(slot, "rgb_array")) for slot in range(self.num_envs)]

    def state(self, slot: int) -> dict[str, Any]:
        return dict(self._spiders.batch.inspect("state", slot))

    def snapshot(self) -> bytes:
        return self._spiders.batch.snapshot()

    def close(self) -> None:
        self._spiders.batch.close()

    # The slots are not objects of their own, so they share this one's attributes.
    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "render_mode":
            raise AttributeError(
                f"set_attr: expected render_mode, the one attribute that can change, got {attr_name!r}; "
                "for another world call set_world, "
                "and for other options make a new SpiderVecEnv and pass it to model.set_env"
            )
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError(f"indices: the slots share their attributes, so expected all of them, got {indices!r}")
        self.render_mode = check_render_mode(value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """The methods that a slot has are `state` and `render`."""
        if method_name in ("state", "render") and (args or kwargs):
            raise TypeError(f"{method_name}: expected no arguments, got {[*args, *kwargs]}")
        if method_name == "state":
            return [self.state(slot) for slot in self._get_indices(indices)]
        if method_name == "render":
            return [self._spiders.frame(slot, self.render_mode) for slot in self._get_indices(indices)]
        raise AttributeError(f"a slot has the methods state and render, and no {method_name!r}")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        # Episodes are logged as a Monitor would, and evaluate_policy asks in order to trust those logs.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]
