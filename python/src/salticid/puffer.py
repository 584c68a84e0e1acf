"""A native `PufferEnv`, for PufferLib 3.0."""

from typing import Any

from numpy.typing import ArrayLike
from pufferlib import PufferEnv

from .base import Spiders


class SpiderPufferEnv(PufferEnv):  # type: ignore[misc]
    """Takes the keywords of `SpiderVectorEnv`, with flat observations only."""

    def __init__(self, num_envs: int = 1, buf: Any = None, seed: int | None = None, **options: Any) -> None:
        self._spiders = Spiders(num_envs, "same_step", observation_mode="flat", **options)
        self._first_seed = seed
        self.single_observation_space = self._spiders.observation_space
        self.single_action_space = self._spiders.action_space
        self.num_agents = self._spiders.batch.size
        self.render_mode = self._spiders.render_mode
        super().__init__(buf)

    def reset(self, seed: int | None = None) -> tuple[Any, list[dict[str, float]]]:
        batch = self._spiders.batch
        batch.reset(self._first_seed if seed is None and not batch.started else seed)
        self._publish()
        return self.observations, []

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, list[dict[str, float]]]:
        batch = self._spiders.batch
        batch.send(actions)
        ended = batch.receive()
        self._publish()
        returns, lengths = batch.ended_returns[:ended].tolist(), batch.ended_lengths[:ended].tolist()
        infos = [{"episode_return": r, "episode_length": n} for r, n in zip(returns, lengths, strict=True)]
        return self.observations, self.rewards, self.terminals, self.truncations, infos

    def _publish(self) -> None:
        batch = self._spiders.batch
        self.observations[:] = batch.observations
        self.rewards[:] = batch.rewards
        self.terminals[:] = batch.terminated
        self.truncations[:] = batch.truncated

    def render(self) -> Any:
        return self._spiders.frame(0, self.render_mode)

    def close(self) -> None:
        self._spiders.batch.close()
