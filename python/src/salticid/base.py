"""What the single and the vector environments share: their options, their spaces and inspection."""

import difflib
import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .batch import ACTION_COUNT, Batch, HostOptions, World, check_flag, check_whole
from .drawing import draw
from .origin import Origin
from .tasks import observe_of

Observation = NDArray[np.float32] | dict[str, NDArray[np.float32]]
ObservationMode = Literal["flat", "dict", "image"]

RENDER_MODES = ["ansi", "rgb_array"]
RETINA = re.compile(r"retina_(\d+)x\d+")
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


def _beneath(world: Any, keys: Mapping[str, Any], replaceable: bool) -> Any:
    """The world, or each of a list, with a task's keys. Unless they are `replaceable`, it may not differ from them."""
    if isinstance(world, list | tuple):
        return [_beneath(each, keys, replaceable) for each in world]
    if not keys or not isinstance(world, Mapping | None):
        return world
    for key, value in keys.items():
        if not replaceable and (world or {}).get(key, value) != value:
            raise ValueError(f"{key}: expected it once, got {value!r}, and another in the world")
    return {**keys, **(world or {})}


def _restore(snapshot: object, host: HostOptions, wanted: Mapping[str, Any], mode: str) -> Batch:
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
    if mode == "dict" and batch.description["observe"] is None:
        problems.append("expected one with interfaces to observe, for observation_mode='dict', got one with none")
    if mode == "image" and not any(map(RETINA.fullmatch, batch.description["observe"] or [])):
        problems.append("expected one that observes the retina, for observation_mode='image', got one that does not")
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
        task: str | None = None,
        level: int | None = None,
        split: str | None = None,
        lesion: str | Sequence[str] | None = None,
        **keywords: Any,
    ) -> None:
        host = _check_host(keywords)
        if observation_mode not in ("flat", "dict", "image"):
            raise ValueError(f"observation_mode: expected 'flat', 'dict' or 'image', got {observation_mode!r}")
        chosen = {"task": task, "level": level, "split": split}
        self._task = {key: value for key, value in chosen.items() if value is not None}
        self.render_mode = check_render_mode(render_mode)
        if reward_components is not None:
            check_flag(reward_components, "reward_components")
        if snapshot is not None:
            own = {"world": world, "observe": observe, "level": level, "split": split, "lesion": lesion}
            for name, value in (own | {"max_episode_steps": max_episode_steps}).items():
                if value is not None:
                    raise ValueError(f"{name}: a snapshot carries its own; expected only one of the two")
            wanted = {"num_envs": size, "autoreset_mode": autoreset, "reward_components": reward_components}
            self.batch = _restore(snapshot, host, wanted, observation_mode)
        else:
            world = _beneath(world, self._task, replaceable=False)
            if max_episode_steps is not None:
                steps = check_whole(max_episode_steps, "max_episode_steps", 1, LONGEST_EPISODE)
                world = _lasting({} if world is None else world, steps)
                self._task["max_ticks"] = steps
            if observation_mode == "image":
                observe = [*(name for name in observe or [] if name != "retina"), "retina"]
            elif observe is None:
                observe = observe_of(task or "")
                if observation_mode == "dict":
                    observe = [*DEFAULT_INTERFACES, *(observe or [])[1:]]
            options = {"envs": size, "world": world, "autoreset": autoreset, "observe": observe, "lesion": lesion}
            self.batch = Batch(options | {"reward_components": reward_components}, host)

        description, greeting = self.batch.description, self.batch.connection.greeting
        self.signal_names: tuple[str, ...] = tuple(description["signals"])
        self.action_names: tuple[str, ...] = tuple(greeting["actions"])
        self.component_names: tuple[str, ...] = tuple(greeting["reward_components"])
        self.senses: dict[str, tuple[str, ...]] = {name: tuple(own) for name, own in greeting["senses"].items()}
        self.true_state_columns = {name: tuple(own) for name, own in greeting["true_state"].items()}
        #: By outcome.
        self.causes = np.array([None, None, *greeting["outcomes"][2:]], object)
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(ACTION_COUNT)
        low, high = (np.array(description[end], np.float32) for end in ("low", "high"))

        self._parts: dict[str, tuple[slice, tuple[int, ...]]] | None = None
        self.observation_space: spaces.Space[Any] = spaces.Box(low, high)
        self._origin = Origin(self.signal_names, description["worlds"][0], self.batch.observations[0], [])
        self._origin.mark(self.observation_space)
        if observation_mode != "flat":
            self._parts, start = {}, 0
            for name in description["observe"]:
                width, retina = len(greeting["interfaces"].get(name, [name])), RETINA.fullmatch(name)
                is_image = retina and observation_mode == "image"
                shape = (
                    (width // int(retina[1]) ** 2, int(retina[1]), int(retina[1])) if retina and is_image else (width,)
                )
                self._parts["retina" if is_image else name] = slice(start, start + width), shape
                start += width
            boxes: list[tuple[str, spaces.Space[Any]]] = [
                (name, spaces.Box(low[part].reshape(shape), high[part].reshape(shape)))
                for name, (part, shape) in self._parts.items()
            ]
            self._is_image_alone = observation_mode == "image" and len(boxes) == 1
            self.observation_space = boxes[0][1] if self._is_image_alone else spaces.Dict(boxes)

    def set_world(self, world: World | Sequence[World]) -> None:
        """A task's keys stay, unless the new world has its own."""
        self.batch.set_world(_beneath(world, self._task, replaceable=True))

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
        if self._parts is None:
            return rows.copy() if copy else rows
        views = {name: rows[..., part].reshape(*rows.shape[:-1], *shape) for name, (part, shape) in self._parts.items()}
        parts = {name: view.copy() for name, view in views.items()} if copy else views
        return parts["retina"] if self._is_image_alone else parts

    def each_observation(self, rows: NDArray[np.float32]) -> Iterable[Observation]:
        """Copies, one for each row."""
        return rows.copy() if self._parts is None else map(self.observation, rows)

    def info(self, slot: int, ending: int | None) -> dict[str, Any]:
        """What one slot has to say after a step. `ending` is its place among the slots that ended."""
        batch = self.batch
        info: dict[str, Any] = {}
        if batch.reward_components is not None:
            info["reward_components"] = batch.reward_components[slot].copy()
        if ending is not None:
            info["episode_return"] = float(batch.ended_returns[ending])
            info["episode_length"] = int(batch.ended_lengths[ending])
            info["score"] = float(batch.ended_scores[ending])
            info["meals"], info["bites"], outcome = batch.ended_counts[ending].tolist()
            info["cause_of_death"] = self.causes[outcome]
        return info

    def frame(self, slot: int, mode: str | None) -> str | NDArray[np.uint8] | None:
        if mode == "rgb_array":
            state, fields = self.batch.inspect("state", slot), self.batch.inspect("fields", slot)
            return draw(fields["terrain"], state, fields["visibility"])
        return None if mode is None else str(self.batch.inspect("render", slot))


class SpiderMethods:
    """What every adapter offers besides its trainer's own interface."""

    _spiders: Spiders

    @property
    def senses(self) -> dict[str, tuple[str, ...]]:
        """The base signals of each sense that `lesion` takes."""
        return self._spiders.senses

    @property
    def true_state_columns(self) -> dict[str, tuple[str, ...]]:
        return self._spiders.true_state_columns

    def true_state(self) -> dict[str, NDArray[np.float32]]:
        """Of every slot, for a privileged critic: `spider` has a row for each, and `food` and `predators` several."""
        return self._spiders.batch.true_state()

    def set_world(self, world: World | Sequence[World]) -> None:
        """Each slot changes at its next episode. A list is spread over the slots."""
        self._spiders.set_world(world)

    def nudge(self, **amounts: ArrayLike) -> None:
        """Adds to the sums of the named pressures in the next step: one amount for all slots, or one for each."""
        self._spiders.batch.nudge(amounts)
