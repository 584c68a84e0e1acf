"""A vector environment for CleanRL's scripts, which are written for Gymnasium 0.29."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .base import Observation, SpiderMethods, Spiders


class SpiderCleanRLEnv(SpiderMethods):
    """Stands in for 0.29's `SyncVectorEnv` over `RecordEpisodeStatistics`, under any Gymnasium.

    Takes the keywords of `SpiderEnv`.
    """

    def __init__(self, num_envs: int | None = None, **options: Any) -> None:
        self._spiders = spiders = Spiders(num_envs, "same_step", **options)
        self.num_envs = spiders.batch.size
        self.single_observation_space = spiders.observation_space
        self.single_action_space = spiders.action_space
        self.signal_names = spiders.signal_names
        self.action_names = spiders.action_names

    def reset(self, *, seed: int | Sequence[int | None] | None = None) -> tuple[Observation, dict[str, Any]]:
        self._spiders.reset(seed)
        return self._spiders.observation(self._spiders.batch.observations), {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        spiders, batch = self._spiders, self._spiders.batch
        batch.send(actions)
        ended = batch.receive()
        infos: dict[str, Any] = {}
        if batch.reward_components is not None:
            infos["reward_components"] = batch.reward_components.copy()
        if ended:
            final_infos, final_observations = np.empty(self.num_envs, object), np.empty(self.num_envs, object)
            for ending, slot in enumerate(batch.ended_slots[:ended].tolist()):
                info = final_infos[slot] = spiders.info(slot, ending)
                info["episode"] = {"r": info["episode_return"], "l": info["episode_length"]}
                final_observations[slot] = spiders.observation(batch.ended_observations[ending])
            done = batch.terminated | batch.truncated
            infos.update(final_info=final_infos, _final_info=done)
            infos.update(final_observation=final_observations, _final_observation=done.copy())
        rewards = batch.rewards.astype(np.float64)
        return spiders.observation(batch.observations), rewards, batch.terminated.copy(), batch.truncated.copy(), infos

    def render(self) -> tuple[Any, ...]:
        return tuple(self._spiders.frame(slot, self._spiders.render_mode) for slot in range(self.num_envs))

    def close(self) -> None:
        self._spiders.batch.close()
