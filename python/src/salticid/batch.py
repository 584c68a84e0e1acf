"""A batch of environments in the host, as NumPy arrays. Every adapter is built on this."""

import json
import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .connection import STEP, Connection, Request, encode
from .transport import KEEPS_MEMORY_ORDER

World = Mapping[str, Any]

ACTION_COUNT = 9
EXTENSIONS = ("aversion", "control", "a5", "retina")
BYTE = np.dtype(np.uint8)
#: Each type of integer's unsigned twin, in which a negative number reads as a large one.
UNSIGNED = {
    np.dtype(f"{order}{kind}{size}"): np.dtype(f"{order}u{size}") for order in "<>" for kind in "iu" for size in "1248"
}
LARGEST_SEED = 2**32 - 1
MOST_THREADS = 1024
#: Up to this many slots for each thread, a step ends sooner than a sleeper could be woken.
EAGER_SLOTS = 1024


class HostOptions(TypedDict, total=False):
    """Where and how the simulation runs. None of these changes a result."""

    threads: int | None
    address: str | None
    token: str | None
    shared_memory: bool


def check_whole(value: object, place: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        raise ValueError(f"{place}: expected a whole number from {least} to {most}, got {value!r}")
    return int(value)


def check_seed(seed: object, place: str = "seed") -> int:
    return check_whole(seed, place, 0, LARGEST_SEED)


def check_flag(value: object, place: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{place}: expected True or False, got {value!r}")
    return bool(value)


def _connect(host: HostOptions) -> Connection:
    address, token = host.get("address"), host.get("token")
    shared_memory = check_flag(host.get("shared_memory", address is None), "shared_memory")
    if address is None and token is not None:
        raise ValueError("token: is for a server; expected an address beside it")
    if address is not None and shared_memory:
        raise ValueError("shared_memory: a server at an address has none; expected False, got True")
    return Connection(address, token, shared_memory)


def fresh_seed() -> int:
    return secrets.randbits(32)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Batch:
    """The arrays are overwritten by each step and reset."""

    observations: NDArray[np.float32]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    reward_components: NDArray[np.float32] | None = None
    # A row for each slot that just ended, in order, and then stale ones.
    ended_slots: NDArray[np.int32]
    ended_returns: NDArray[np.float64]
    ended_lengths: NDArray[np.int32]
    ended_scores: NDArray[np.float64]
    #: Meals, bites, and the outcome's place among the greeting's.
    ended_counts: NDArray[np.int32]
    #: Under "same_step" only.
    ended_observations: NDArray[np.float32]

    def __init__(self, source: Mapping[str, Any] | bytes, host: HostOptions) -> None:
        """`source` is the options of a new batch, or a snapshot."""
        threads = host.get("threads")
        if isinstance(source, Mapping):
            options = {key: value for key, value in {**source, "threads": threads}.items() if value is not None}
            request, payload = Request.OPEN, encode(options)
        else:
            count = 0 if threads is None else check_whole(threads, "threads", 1, MOST_THREADS)
            request, payload = Request.RESTORE, count.to_bytes(4, "little") + source
        self._host = host
        self.started = request is Request.RESTORE
        self.connection = _connect(host)
        try:
            self.description: dict[str, Any] = json.loads(self.connection.call(request, payload))
            self.size: int = self.description["envs"]
            self._map_arrays(self.description["block"])
            if self.started:
                self.connection.call(Request.RESULTS)
        except BaseException:
            self.close()
            raise

    def _map_arrays(self, layout: dict[str, Any]) -> None:
        threads, endings, stride = self.description["threads"], layout["endings_offset"], layout["ending_bytes"]
        size = endings + self.size * stride
        if layout["shared"]:
            eager = threads < _usable_cores() and self.size <= EAGER_SLOTS * threads
            transport = self.connection.transport
            block = transport.map_block(layout["actions_offset"] + self.size, eager)
            if eager and KEEPS_MEMORY_ORDER:
                transport.actions = block[layout["actions_offset"] :]
        else:
            block = self.connection.block = memoryview(bytearray(size))
        for name, array in layout["arrays"].items():
            setattr(self, name, np.ndarray(array["shape"], array["dtype"], block, array["offset"]))
        self.extensions: dict[str, NDArray[np.float32]] = {
            name: getattr(self, name) for name in EXTENSIONS if name in layout["arrays"]
        }
        rows = np.frombuffer(block[endings:size], np.uint8).reshape(self.size, stride)
        self.ended_returns = rows.view(np.float64)[:, 0]
        self.ended_lengths, self.ended_slots = rows.view(np.int32)[:, 2:4].T
        self.ended_scores, self.ended_counts = rows.view(np.float64)[:, -3], rows.view(np.int32)[:, -4:-1]
        self.ended_observations = rows.view(np.float32)[:, 4 : 4 + self.observations.shape[1]]

    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        episodes: ArrayLike | None = None,
        mask: NDArray[np.bool_] | None = None,
    ) -> None:
        """With no seed, each slot moves on to its next episode; the very first time, of a random seed."""
        options: dict[str, Any] = {"episodes": episodes, "mask": mask}
        requests = [options]
        if seed is None:
            options["seed"] = None if self.started else fresh_seed()
        elif isinstance(seed, Sequence | np.ndarray) and not isinstance(seed, str):
            if len(seed) != self.size:
                raise ValueError(f"seed: expected one, or a list of {self.size}, got a list of {len(seed)}")
            options["seeds"] = [fresh_seed() if s is None else check_seed(s, f"seed[{i}]") for i, s in enumerate(seed)]
            unseeded = np.array([s is None for s in seed])
            if self.started and unseeded.any():
                chosen = np.ones(self.size, np.bool_) if mask is None else mask
                options["mask"] = chosen & ~unseeded
                requests.append({"episodes": episodes, "mask": chosen & unseeded})
        else:
            options["seed"] = check_seed(seed)

        for request in requests:
            given = {key: value for key, value in request.items() if value is not None}
            self.connection.call(Request.RESET, encode(given))
        self.started = True

    def send(self, actions: ArrayLike) -> None:
        """Starts a step, and returns at once."""
        array = np.asarray(actions)
        twin = UNSIGNED.get(array.dtype)
        if twin is None or array.shape != (self.size,):
            raise ValueError(f"actions: expected integers of shape ({self.size},), got {array.dtype} of {array.shape}")
        unsigned = array.view(twin)
        # On a small batch, argmax is several times quicker than max.
        if unsigned.item(unsigned.argmax()) >= ACTION_COUNT:
            slot = int(np.argmax(unsigned >= ACTION_COUNT))
            raise ValueError(f"actions[{slot}]: expected a whole number from 0 to 8, got {array[slot]}")
        self.connection.send(STEP, array.astype(BYTE).tobytes())

    def receive(self) -> int:
        """Waits for the step to end, and gives how many slots finished an episode."""
        return self.connection.receive_results()

    def inspect(self, what: str, slot: int) -> Any:
        return json.loads(self.connection.call(Request.INSPECT, encode({"what": what, "slot": slot})))

    def set_world(self, world: object) -> None:
        self.description |= json.loads(self.connection.call(Request.WORLD, encode(world)))

    def nudge(self, amounts: Mapping[str, ArrayLike]) -> None:
        self.connection.call(Request.NUDGE, encode({name: np.asarray(own).tolist() for name, own in amounts.items()}))

    def true_state(self) -> dict[str, NDArray[np.float32]]:
        reply, columns = self.connection.call(Request.TRUE_STATE), self.connection.greeting["true_state"]
        foods, predators = np.frombuffer(reply, "<u4", 2).tolist()
        arrays, offset = {}, 8
        for name, rows in {"spider": [], "food": [foods], "predators": [predators]}.items():
            arrays[name] = np.ndarray((self.size, *rows, len(columns[name])), np.float32, reply, offset)
            offset += arrays[name].nbytes
        return arrays

    def snapshot(self) -> bytes:
        return bytes(self.connection.call(Request.SNAPSHOT))

    def close(self) -> None:
        self.connection.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a deep copy is a batch of its own, in the same state."""
        if self.started:
            return Batch, (self.snapshot(), self._host)
        options = {key: self.description[key] for key in ("envs", "autoreset", "observe", "lesion")}
        extras = {"world": self.description["worlds"], "reward_components": self.reward_components is not None}
        return Batch, (options | extras, self._host)
