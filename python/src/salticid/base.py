"""What the single and the vector environments share: their options, their spaces and inspection."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .batch import ACTION_COUNT, Batch, HostOptions, World
from .drawing import draw

Observation = NDArray[np.float32] | dict[str, NDArray[np.float32]]
ObservationMode = Literal["flat", "dict"]

RENDER_MODES = ["ansi", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 6}

#: What a `Dict` observation holds unless `observe` says otherwise: the five centres, and both contexts.
DEFAULT_INTERFACES = (
    "visual_cortex",
    "sensory_cortex",
    "hunger_center",
    "sleep_center",
    "alert_center",
    "action_center_context",
    "motor_cortex_context",
)


def check_options(options: Mapping[str, Any] | None, *known: str) -> Mapping[str, Any]:
    unknown = sorted((options or {}).keys() - set(known))
    if unknown:
        raise ValueError(f"options: expected only {', '.join(known)}, got {unknown[0]!r}")
    return options or {}


class Spiders:
    """A batch, with the spaces of one of its slots."""

    def __init__(
        self,
        size: int,
        autoreset: str,
        world: World | Sequence[World] | None = None,
        observe: Sequence[str] | None = None,
        observation_mode: ObservationMode = "flat",
        reward_components: bool = False,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        snapshot: bytes | None = None,
        **host: Any,
    ) -> None:
        if observation_mode not in ("flat", "dict"):
            raise ValueError(f"observation_mode: expected 'flat' or 'dict', got {observation_mode!r}")
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode: expected one of {', '.join(RENDER_MODES)}, got {render_mode!r}")
        if snapshot is not None and (world, observe, max_episode_steps, reward_components) != (None, None, None, False):
            raise ValueError("a snapshot carries its own world, observe and reward_components; expected none of them")
        if max_episode_steps is not None:
            worlds = [world or {}] if world is None or isinstance(world, Mapping) else world
            world = [{**each, "max_ticks": max_episode_steps} for each in worlds]
        if observation_mode == "dict" and observe is None:
            observe = DEFAULT_INTERFACES
        options = {"envs": size, "world": world, "autoreset": autoreset, "observe": observe}
        source = options | {"reward_components": reward_components} if snapshot is None else snapshot
        self.batch = Batch(source, HostOptions(**host))  # type: ignore[typeddict-item]
        self.render_mode = render_mode

        description, greeting = self.batch.description, self.batch.connection.greeting
        self.signal_names: tuple[str, ...] = tuple(description["signals"])
        self.action_names: tuple[str, ...] = tuple(greeting["actions"])
        self.component_names: tuple[str, ...] = tuple(greeting["reward_components"])
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(ACTION_COUNT)
        low, high = (np.array(description[end], np.float32) for end in ("low", "high"))

        self._columns: dict[str, slice] | None = None
        self.observation_space: spaces.Space[Any] = spaces.Box(low, high)
        if observation_mode == "dict":
            self._columns, start = {}, 0
            for name in description["observe"] or self.signal_names:
                end = start + len(greeting["interfaces"].get(name, [name]))
                self._columns[name], start = slice(start, end), end
            boxes: list[tuple[str, spaces.Space[Any]]] = [
                (name, spaces.Box(low[part], high[part])) for name, part in self._columns.items()
            ]
            self.observation_space = spaces.Dict(boxes)

    def observation(self, rows: NDArray[np.float32], copy: bool = True) -> Observation:
        """One row or many, in the shape of the observation space."""
        if self._columns is None:
            return rows.copy() if copy else rows
        return {name: rows[..., part].copy() if copy else rows[..., part] for name, part in self._columns.items()}

    def each_observation(self, rows: NDArray[np.float32]) -> Iterable[Observation]:
        """Copies, one for each row."""
        return rows.copy() if self._columns is None else map(self.observation, rows)

    def info(self, slot: int, ending: int | None) -> dict[str, Any]:
        """What one slot has to say after a step. `ending` is its place among the slots that ended."""
        batch = self.batch
        info: dict[str, Any] = {}
        if batch.reward_components is not None:
            info["reward_components"] = batch.reward_components[slot].copy()
        if ending is not None:
            info["episode_return"] = float(batch.ended_returns[ending])
            info["episode_length"] = int(batch.ended_lengths[ending])
        return info

    def frame(self, slot: int, mode: str | None) -> str | NDArray[np.uint8] | None:
        if mode == "rgb_array":
            state, fields = self.batch.inspect("state", slot), self.batch.inspect("fields", slot)
            return draw(fields["terrain"], state, fields["visibility"])
        return None if mode is None else str(self.batch.inspect("render", slot))
