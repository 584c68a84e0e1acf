from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .base import METADATA, Observation, SpiderMethods, Spiders, check_options
from .batch import check_flag
from .endings import Endings, Infos

DOUBLE = np.dtype(np.float64)
Step = tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Infos]


def _mode_named(mode: AutoresetMode | str) -> AutoresetMode:
    for member in AutoresetMode:
        if mode in (member, member.value, member.name, member.name.lower()):
            return member
    raise ValueError(f"autoreset_mode: expected next_step, same_step or disabled, got {mode!r}")


class SpiderVectorEnv(SpiderMethods, VectorEnv[Any, Any, Any]):
    """Many spiders, stepped in one call. docs/python.md lists the keywords."""

    def __init__(
        self,
        num_envs: int | None = None,
        autoreset_mode: AutoresetMode | str | None = None,
        copy: bool = True,
        **options: Any,
    ) -> None:
        """By default there is one slot, with next-step autoreset, or whatever a snapshot has."""
        self.copy = check_flag(copy, "copy")
        autoreset = None if autoreset_mode is None else _mode_named(autoreset_mode).name.lower()
        self._spiders = spiders = Spiders(num_envs, autoreset, **options)
        self._batch = spiders.batch
        self.num_envs = spiders.batch.size
        self.render_mode = spiders.render_mode
        self.autoreset_mode = _mode_named(spiders.batch.description["autoreset"])
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = spiders.observation_space
        self.single_action_space = spiders.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.signal_names = spiders.signal_names
        self.action_names = spiders.action_names
        self.component_names = spiders.component_names
        self._same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._endings = Endings(self.num_envs, self._same_step)
        self._was_ended = self._batch.terminated | self._batch.truncated

    def __len__(self) -> int:
        return self.num_envs

    @property
    def is_async(self) -> NoReturn:
        """Tianshou's collector asks this before its first step, and would then step and reset chosen slots."""
        raise AttributeError(
            "Tianshou expects salticid.tianshou.SpiderTianshouEnv(num_envs), got a Gymnasium vector environment"
        )

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Infos]:
        """One seed gives each slot its own episodes of it. A list gives each slot a seed, as `SyncVectorEnv` does."""
        chosen = check_options(options, "reset_mask", "episodes")
        mask = chosen.get("reset_mask")
        if mask is not None and not (np.shape(mask) == (self.num_envs,) and np.asarray(mask).dtype == np.bool_):
            raise ValueError(f"options['reset_mask']: expected booleans of shape ({self.num_envs},), got {mask!r}")
        if mask is not None and not np.any(mask):
            raise ValueError("options['reset_mask']: expected at least one slot to reset, got none")
        self._spiders.reset(seed, chosen.get("episodes"), None if mask is None else np.asarray(mask))
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        self._was_ended = self._batch.terminated | self._batch.truncated
        return self.observations, {}

    def step(self, actions: ArrayLike) -> Step:
        self._batch.send(actions)
        return self.recv()

    def send(self, actions: ArrayLike) -> None:
        """Starts a step and returns at once. Observations that were lent are overwritten from now on."""
        self._batch.send(actions)

    def recv(self) -> Step:
        """Waits for the step that `send` started."""
        batch, endings = self._batch, self._endings
        if endings.is_filled:
            # While the host steps, this thread has nothing else to do.
            endings = self._endings = Endings(self.num_envs, self._same_step)
        count = batch.receive()
        terminated, truncated = batch.terminated.copy(), batch.truncated.copy()
        infos = endings.fill(self._spiders, count) if count else {}
        if batch.reward_components is not None:
            ended = terminated | truncated
            self._add_components(infos, ~(ended if self._same_step else self._was_ended))
            if count and self._same_step:
                self._add_components(infos["final_info"], ended.copy())
            self._was_ended = ended
        observations = self._spiders.observation(batch.observations, self.copy)
        return observations, batch.rewards.astype(DOUBLE), terminated, truncated, infos

    def _add_components(self, infos: Infos, slots: NDArray[np.bool_]) -> None:
        if self._batch.reward_components is not None and slots.any():
            infos["reward_components"] = np.where(slots[:, None], self._batch.reward_components, np.float32(0))
            infos["_reward_components"] = slots

    @property
    def observations(self) -> Observation:
        """The last ones returned; after a snapshot is restored, the ones to act on."""
        return self._spiders.observation(self._batch.observations, self.copy)

    @property
    def extensions(self) -> dict[str, NDArray[np.float32]]:
        """For each extension that is on, a row of its signals for each slot."""
        return {name: rows.copy() if self.copy else rows for name, rows in self._batch.extensions.items()}

    def take_events(self) -> dict[str, Any]:
        """Aversion's `events` since the last call, and how many were `dropped`."""
        return dict(self._batch.inspect("events", 0))

    def render(self) -> tuple[Any, ...] | None:
        return None if self.render_mode is None else tuple(self.render_slot(slot) for slot in range(self.num_envs))

    def render_slot(self, slot: int) -> Any:
        """One slot's frame; as text, if no render mode was chosen."""
        return self._spiders.frame(slot, self.render_mode or "ansi")

    def state(self, slot: int) -> dict[str, Any]:
        """A slot's true state, which the spider never sees."""
        return dict(self._batch.inspect("state", slot))

    def snapshot(self) -> bytes:
        """Pass it back as `snapshot=` to carry on exactly, in any process and with any threads."""
        return self._batch.snapshot()

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes an environment whose construction failed.
        if hasattr(self, "_batch"):
            self._batch.close()


def from_make_vec(num_envs: int = 1, **options: Any) -> SpiderVectorEnv:
    """`gymnasium.make_vec` passes 1 where it was given no size, which must not clash with a snapshot's."""
    return SpiderVectorEnv(None if num_envs == 1 else num_envs, **options)
