"""A native `PufferEnv`, for PufferLib 3.0."""

from typing import Any

from numpy.typing import ArrayLike
from pufferlib import PufferEnv

from .base import SpiderMethods, Spiders
from .batch import check_seed


class SpiderPufferEnv(SpiderMethods, PufferEnv):  # type: ignore[misc]
    """Takes the keywords of `SpiderEnv`, with flat observations only."""

    def __init__(self, num_envs: int | None = None, buf: Any = None, seed: int | None = None, **options: Any) -> None:
        if options.get("observation_mode", "flat") != "flat":
            raise ValueError(f"observation_mode: PufferLib expects 'flat', got {options['observation_mode']!r}")
        if options.get("reward_components"):
            raise ValueError("reward_components: PufferLib has no info for each slot; expected False, got True")
        self._first_seed = None if seed is None else check_seed(seed)
        self._spiders = Spiders(num_envs, "same_step", **options)
        self.single_observation_space = self._spiders.observation_space
        self.single_action_space = self._spiders.action_space
        self.num_agents = self._spiders.batch.size
        self.render_mode = self._spiders.render_mode
        super().__init__(buf)

    def reset(self, seed: int | None = None) -> tuple[Any, list[dict[str, float]]]:
        self._spiders.reset(self._first_seed if seed is None else seed)
        self._first_seed = None
        self._publish()
        return self.observations, []

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, list[dict[str, float]]]:
        batch = self._spiders.batch
        batch.send(actions)
        ended = batch.receive()
        self._publish()
        infos = [self._spiders.info(slot, ending) for ending, slot in enumerate(batch.ended_slots[:ended].tolist())]
        for info in infos:
            # PufferLib takes the mean of every entry.
            del info["cause_of_death"]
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
