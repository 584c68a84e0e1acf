"""What the single and the vector environments share: their options, their spaces and inspection."""

import difflib
import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .batch import ACTION_COUNT, Batch, HostOptions, World, check_flag, check_whole
from .drawing import draw
from .origin import Origin

Observation = NDArray[np.float32] | dict[str, NDArray[np.float32]]
ObservationMode = Literal["flat", "dict"]

RENDER_MODES = ["ansi", "rgb_array"]
LONGEST_EPISODE = 2**31 - 1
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


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode: expected one of {', '.join(RENDER_MODES)}, got {mode!r}")
    return mode


def _check_host(keywords: dict[str, Any]) -> HostOptions:
    """Takes the keywords that nothing else has."""
    for unknown in sorted(keywords.keys() - HostOptions.__optional_keys__):
        _, _, _, *own, _ = inspect.signature(Spiders.__init__).parameters
        near = difflib.get_close_matches(unknown, [*own, *HostOptions.__optional_keys__], 1)
        hint = f"did you mean {near[0]!r}?" if near else "a world's keys go in world={...}"
        raise TypeError(f"unexpected keyword argument {unknown!r}; {hint}")
    return cast(HostOptions, keywords)


def _lasting(world: Any, steps: int) -> Any:
    """The world, or each of a list, with `max_episode_steps` as its `max_ticks`. The host refuses all else."""
    if isinstance(world, list | tuple):
        return [_lasting(each, steps) for each in world]
    if not isinstance(world, Mapping):
        return world
    if world.get("max_ticks", steps) != steps:
        raise ValueError(f"max_episode_steps: expected the world's max_ticks of {world['max_ticks']!r}, got {steps}")
    return {**world, "max_ticks": steps}


def _restore(snapshot: object, host: HostOptions, wanted: Mapping[str, Any], needs_observe: bool) -> Batch:
    """Each of `wanted` that is not None must be as the snapshot has it."""
    if not isinstance(snapshot, bytes | bytearray | memoryview):
        raise ValueError(f"snapshot: expected the bytes that snapshot() gave, got a {type(snapshot).__name__}")
    batch = Batch(bytes(snapshot), host)
    saved = {
        "num_envs": batch.size,
        "autoreset_mode": batch.description["autoreset"],
        "reward_components": batch.reward_components is not None,
    }
    problems = [
        f"expected one with {name}={value!r}, got one with {name}={saved[name]!r}"
        for name, value in wanted.items()
        if value not in (None, saved[name])
    ]
    if needs_observe and batch.description["observe"] is None:
        problems.append("expected one with interfaces to observe, for observation_mode='dict', got one with none")
    if problems:
        batch.close()
        raise ValueError(f"snapshot: {problems[0]}")
    return batch


class Spiders:
    """A batch, with the spaces of one of its slots. Where `size` or `autoreset` is None, a snapshot decides."""

    def __init__(
        self,
        size: int | None,
        autoreset: str | None,
        /,
        world: World | Sequence[World] | None = None,
        observe: Sequence[str] | None = None,
        observation_mode: ObservationMode = "flat",
        reward_components: bool | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        snapshot: bytes | None = None,
        **keywords: Any,
    ) -> None:
        host = _check_host(keywords)
        if observation_mode not in ("flat", "dict"):
            raise ValueError(f"observation_mode: expected 'flat' or 'dict', got {observation_mode!r}")
        self.render_mode = check_render_mode(render_mode)
        if reward_components is not None:
            check_flag(reward_components, "reward_components")
        if snapshot is not None:
            for name, value in {"world": world, "observe": observe, "max_episode_steps": max_episode_steps}.items():
                if value is not None:
                    raise ValueError(f"{name}: a snapshot carries its own; expected only one of the two")
            wanted = {"num_envs": size, "autoreset_mode": autoreset, "reward_components": reward_components}
            self.batch = _restore(snapshot, host, wanted, observation_mode == "dict")
        else:
            if max_episode_steps is not None:
                steps = check_whole(max_episode_steps, "max_episode_steps", 1, LONGEST_EPISODE)
                world = _lasting({} if world is None else world, steps)
            if observation_mode == "dict" and observe is None:
                observe = DEFAULT_INTERFACES
            options = {"envs": size, "world": world, "autoreset": autoreset, "observe": observe}
            self.batch = Batch(options | {"reward_components": reward_components}, host)

        description, greeting = self.batch.description, self.batch.connection.greeting
        self.signal_names: tuple[str, ...] = tuple(description["signals"])
        self.action_names: tuple[str, ...] = tuple(greeting["actions"])
        self.component_names: tuple[str, ...] = tuple(greeting["reward_components"])
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(ACTION_COUNT)
        low, high = (np.array(description[end], np.float32) for end in ("low", "high"))

        self._columns: dict[str, slice] | None = None
        self.observation_space: spaces.Space[Any] = spaces.Box(low, high)
        self._origin = Origin(self.signal_names, description["worlds"][0], self.batch.observations[0], [])
        self._origin.mark(self.observation_space)
        if observation_mode == "dict":
            self._columns, start = {}, 0
            for name in description["observe"] or self.signal_names:
                end = start + len(greeting["interfaces"].get(name, [name]))
                self._columns[name], start = slice(start, end), end
            boxes: list[tuple[str, spaces.Space[Any]]] = [
                (name, spaces.Box(low[part], high[part])) for name, part in self._columns.items()
            ]
            self.observation_space = spaces.Dict(boxes)

    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        episodes: ArrayLike | None = None,
        mask: NDArray[np.bool_] | None = None,
    ) -> None:
        self._origin.remember_row()
        self.batch.reset(seed, episodes, mask)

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
