"""A vector environment for Tianshou's `Collector`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .base import SpiderMethods, Spiders
from .batch import check_seed, check_whole
from .errors import CallOrderError

Slots = int | Sequence[int] | NDArray[np.integer[Any]] | None


class SpiderTianshouEnv(SpiderMethods):
    """Stands in for `DummyVectorEnv`. Takes the keywords of `SpiderEnv`."""

    is_async = False

    def __init__(self, num_envs: int | None = None, **options: Any) -> None:
        self._spiders = spiders = Spiders(num_envs, "next_step", **options)
        self.env_num = spiders.batch.size
        self.observation_space = [spiders.observation_space] * self.env_num
        self.action_space = [spiders.action_space] * self.env_num
        self.signal_names = spiders.signal_names
        self.action_names = spiders.action_names
        self._next_seed: int | Sequence[int] | None = None
        self._needs_reset = spiders.batch.terminated | spiders.batch.truncated

    def __len__(self) -> int:
        return self.env_num

    def seed(self, seed: int | Sequence[int] | None = None) -> None:
        """Applies at the next reset. One seed gives each slot its own episodes of it, and a list a seed each."""
        self._next_seed = seed
        if isinstance(seed, int | np.integer):
            self._spiders.action_space.seed(check_seed(seed))

    def reset(self, env_id: Slots = None, *, seed: int | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
        slots, mask = self._chosen(env_id)
        self._spiders.reset(self._next_seed if seed is None else seed, mask=None if mask.all() else mask)
        self._next_seed = None
        self._needs_reset[slots] = False
        return self._observations(slots), np.array([{"env_id": slot} for slot in slots.tolist()])

    def step(self, action: ArrayLike, id: Slots = None) -> tuple[NDArray[Any], ...]:
        """The batch moves as one, so a slot that is left out must be reset before it is used again.

        The collector does just that, as it nears the last of `n_episode`.
        """
        spiders, batch = self._spiders, self._spiders.batch
        slots, mask = self._chosen(id)
        if (waiting := slots[self._needs_reset[slots]]).size:
            raise CallOrderError(f"slot {waiting[0]} has finished, or was left out of a step; reset it first")
        given = np.asarray(action)
        if given.shape != slots.shape:
            raise ValueError(f"action: expected one for each of {len(slots)} slots, got the shape {given.shape}")
        actions = np.zeros(self.env_num, given.dtype)
        actions[slots] = given
        batch.send(actions)
        batch.receive()
        self._needs_reset |= ~mask | batch.terminated | batch.truncated
        # Tianshou's buffer stores every key for every step, so an episode's totals have no place here.
        infos = np.array([{"env_id": slot} | spiders.info(slot, None) for slot in slots.tolist()])
        rewards = batch.rewards[slots].astype(np.float64)
        return self._observations(slots), rewards, batch.terminated[slots], batch.truncated[slots], infos

    def render(self) -> list[Any]:
        return [self._spiders.frame(slot, self._spiders.render_mode) for slot in range(self.env_num)]

    def close(self) -> None:
        self._spiders.batch.close()

    def _chosen(self, given: Slots) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The slots in the order given, and as a mask."""
        slots = np.arange(self.env_num) if given is None else np.atleast_1d(given)
        for extreme in (slots.min(), slots.max()):
            check_whole(extreme, "id", 0, self.env_num - 1)
        mask = np.zeros(self.env_num, np.bool_)
        mask[slots] = True
        if np.count_nonzero(mask) < len(slots):
            raise ValueError(f"id: expected each slot once, got {given!r}")
        return slots, mask

    def _observations(self, slots: NDArray[np.intp]) -> NDArray[Any]:
        """Rows, or an array of dicts."""
        rows = self._spiders.each_observation(self._spiders.batch.observations[slots])
        return rows if isinstance(rows, np.ndarray) else np.array(list(rows))
