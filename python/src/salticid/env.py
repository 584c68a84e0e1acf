import inspect
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .base import METADATA, Observation, SpiderMethods, Spiders, check_options
from .batch import check_seed


def _time_limit_of_make(creator: type) -> int | None:
    """The `max_episode_steps` of the `gymnasium.make` that is calling `creator`, if one is.

    `make` keeps that keyword to itself, for a TimeLimit wrapper. A wrapper can neither lengthen the world's episodes
    nor report the returns of those that it cuts short, and only `make`'s own frame says what the limit is.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code is not gymnasium.envs.registration.make.__code__:
        frame = frame.f_back
    if frame is None or frame.f_locals.get("env_creator") is not creator:
        return None
    given = frame.f_locals["max_episode_steps"]
    limit: int | None = frame.f_locals["env_spec"].max_episode_steps if given is None else given
    return None if limit == -1 else limit


class SpiderEnv(SpiderMethods, gymnasium.Env[Observation, Any]):
    """One spider. docs/python.md lists the keywords; for many, `SpiderVectorEnv` is far faster."""

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        if (limit := _time_limit_of_make(type(self))) is not None:
            options["max_episode_steps"] = limit
        self._spiders = spiders = Spiders(1, "disabled", render_mode=render_mode, **options)
        self.render_mode = render_mode
        self.observation_space = spiders.observation_space
        self.action_space = spiders.action_space
        self.signal_names = spiders.signal_names
        self.action_names = spiders.action_names
        self.component_names = spiders.component_names

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts episode 0 of `seed`, or `options["episode"]`. With neither, starts the next episode."""
        seed = None if seed is None else check_seed(seed)
        episode = check_options(options, "episode").get("episode")
        episodes = None if episode is None else [check_seed(episode, "options['episode']")]
        self._spiders.reset([seed], episodes)
        super().reset(seed=seed)
        return self.observation, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        batch = self._spiders.batch
        batch.send(np.asarray(action).ravel())
        info = self._spiders.info(0, 0 if batch.receive() else None)
        return self.observation, batch.rewards.item(), batch.terminated.item(), batch.truncated.item(), info

    @property
    def observation(self) -> Observation:
        """The last one returned; after a snapshot is restored, the one to act on."""
        return self._spiders.observation(self._spiders.batch.observations[0])

    @property
    def extensions(self) -> dict[str, NDArray[np.float32]]:
        """The signals of each extension that is on."""
        return {name: rows[0].copy() for name, rows in self._spiders.batch.extensions.items()}

    def take_events(self) -> dict[str, Any]:
        """Aversion's `events` since the last call, and how many were `dropped`."""
        return dict(self._spiders.batch.inspect("events", 0))

    def render(self) -> Any:
        return self._spiders.frame(0, self.render_mode)

    def state(self) -> dict[str, Any]:
        """The true state, which the spider never sees."""
        return dict(self._spiders.batch.inspect("state", 0))

    def snapshot(self) -> bytes:
        """Pass it back as `snapshot=` to carry on exactly, in any process."""
        return self._spiders.batch.snapshot()

    def close(self) -> None:
        self._spiders.batch.close()
