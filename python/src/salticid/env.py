from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .base import METADATA, Observation, Spiders, check_options
from .batch import check_seed


class SpiderEnv(gymnasium.Env[Observation, Any]):
    """One spider. docs/python.md lists the keywords; for many, `SpiderVectorEnv` is far faster."""

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._spiders = spiders = Spiders(1, "disabled", render_mode=render_mode, **options)
        if (spiders.batch.size, spiders.batch.description["autoreset"]) != (1, "disabled"):
            self.close()
            raise ValueError("snapshot: expected one of a single environment, got one of a vector environment")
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
        self._spiders.batch.reset([seed], episodes)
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
