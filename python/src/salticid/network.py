"""A spiking network that you step. docs/network.md is the guide."""

import json
import os
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .connection import Connection, Request, encode
from .errors import CallOrderError

Place = str | os.PathLike[str]
#: An id, a name or a type; labels that must all match; or a list of those.
Selector = str | int | Mapping[str, Any] | Sequence[Any] | NDArray[Any]
#: Indices, as `select` gives them; or whatever `select` takes, other than bare numbers.
Neurons = Selector

NETWORK = Request.NETWORK.value
#: JSON's readers round whole numbers past this, and a fly's ids are longer.
LONGEST_EXACT = 2**53


class Spikes(NamedTuple):
    """Parallel arrays, sorted by step and then by neuron."""

    step: NDArray[np.int32]
    neuron: NDArray[np.int32]


def with_ids_as_text(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: with_ids_as_text(own) for key, own in value.items()}
    if isinstance(value, list | tuple | set | range):
        return [with_ids_as_text(own) for own in value]
    return str(value) if isinstance(value, int) and value >= LONGEST_EXACT else value


def _indices(neurons: Neurons | None) -> object:
    if isinstance(neurons, np.ndarray) and neurons.dtype == np.int32 and neurons.ndim == 1:
        return neurons
    if isinstance(neurons, np.ndarray) and neurons.dtype == np.bool_:
        raise ValueError("neurons: expected indices, got a mask; use numpy.flatnonzero")
    return with_ids_as_text(neurons)


def _amounts(name: str, given: ArrayLike | None) -> object:
    if given is None:
        return None
    try:
        values = np.asarray(given, np.float64)
    except TypeError, ValueError:
        raise ValueError(f"{name}: expected a number, or one for each neuron, got {given!r:.60}") from None
    if values.ndim > 1 or (values.ndim == 0 and not np.isfinite(values)):
        raise ValueError(f"{name}: expected a number, or a flat list of them, got {given!r:.60}")
    return values if values.ndim else float(values)


class Network:
    """One phase of one run of an experiment, which goes on for as long as it is stepped."""

    def __init__(
        self,
        experiment: Mapping[str, Any] | Place,
        *,
        run: str | int | None = None,
        phase: str | int | None = None,
        trial: int | None = None,
    ) -> None:
        self._connection = Connection(None, None, shared_memory=False)
        options = {key: own for key, own in (("run", run), ("phase", phase), ("trial", trial)) if own is not None}
        try:
            facts = json.loads(self._call("create", with_ids_as_text(experiment), options))
        except BaseException:
            self.close()
            raise
        #: How many there are.
        self.neurons: int = facts["neurons"]
        self.dt_ms: float = facts["dt_ms"]
        #: The steps in the experiment's `window_ms`, after each of which it learns.
        self.window_steps: int = facts["window_steps"]
        #: Of "reward" and "punishment", those for which it has dopamine neurons.
        self.valences: list[str] = facts["valences"]

    @classmethod
    def create(cls, experiment: Mapping[str, Any] | Place, **options: Any) -> Self:
        """The same as calling the class."""
        return cls(experiment, **options)

    @property
    def ids(self) -> NDArray[np.uint64]:
        """A neuron's index is its position here."""
        return self._array(np.uint64, "ids")

    @property
    def step(self) -> int:
        """The next to be played."""
        return int(json.loads(self._call("facts"))["step"])

    @property
    def multipliers(self) -> NDArray[np.float64]:
        """Of the plastic edges, in the order of their sources and then their targets."""
        return self._array(np.float64, "multipliers")

    @property
    def learns(self) -> bool:
        """Whether the plastic edges change."""
        return bool(json.loads(self._call("facts"))["learns"])

    @learns.setter
    def learns(self, value: bool) -> None:
        self._call("setLearns", value)

    def select(self, selector: Selector | None = None, /, **labels: Any) -> NDArray[np.int32]:
        """Gives rising indices. Labels may be keywords, as in `select(role="sensory")`."""
        if selector is not None and labels:
            raise ValueError("expected a selector or labels as keywords, got both")
        return self._array(np.int32, "select", with_ids_as_text(labels if selector is None else selector))

    def labels(self, name: str, neurons: Neurons | None = None) -> list[str]:
        """A label of some neurons, or of all."""
        return list(json.loads(self._call("labels", name, _indices(neurons))))

    def set_rates(self, neurons: Neurons, hertz: ArrayLike) -> None:
        """Poisson kicks from now on, added to the experiment's own: one rate for all the neurons, or one for each."""
        self._call("setRates", _indices(neurons), _amounts("hertz", hertz))

    def clear_rates(self) -> None:
        """Undoes every `set_rates`."""
        self._call("clearRates")

    def kick(self, neurons: Neurons, millivolts: ArrayLike | None = None) -> None:
        """In the next step. The usual size is the experiment's `kick_mv`."""
        self._call("kick", _indices(neurons), _amounts("millivolts", millivolts))

    def reinforce(self, valence: Literal["reward", "punishment"]) -> None:
        """Through the next whole window of learning, those dopamine neurons are driven, and teach."""
        self._call("reinforce", valence)

    def advance(self, steps: int) -> Spikes:
        """Gives the spikes of those steps."""
        both = self._array(np.int32, "advance", steps)
        return Spikes(both[: len(both) // 2], both[len(both) // 2 :])

    def voltages(self, neurons: Neurons | None = None) -> NDArray[np.float64]:
        """In mV, after the last step played: of some neurons, or of all."""
        return self._array(np.float64, "voltages", _indices(neurons))

    def reset(self, *, trial: int | None = None, forget: bool = False) -> None:
        """Back to rest at step 0, with no rates set, and with the draws of `trial` (the next one).

        It keeps what it learned, unless told to `forget`.
        """
        self._call("reset", {"forget": forget} | ({} if trial is None else {"trial": trial}))

    def snapshot(self) -> bytes:
        """All that has changed since it was created."""
        return bytes(self._call("snapshot"))

    def restore(self, snapshot: bytes) -> None:
        """Takes a snapshot of this network, or of another made from the same experiment and run."""
        self._call("restore", np.frombuffer(snapshot, np.uint8))

    def save_learning(self, path: Place) -> None:
        """Writes what it has learned, for an experiment's or a mapping's `learning.load`."""
        self._call("saveLearning", os.path.abspath(path))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def _array[T: np.generic](self, kind: type[T], name: str, *arguments: object) -> NDArray[T]:
        reply = self._call(name, *arguments)
        return np.frombuffer(reply if isinstance(reply, bytearray) else bytearray(reply), kind)

    def _call(self, name: str, *arguments: object) -> bytes | bytearray:
        """src/serve/network.ts is the other end."""
        if self._connection.transport.closed:
            raise CallOrderError("the network is closed, or belongs to the process that this one was forked from")
        heading: list[object] = [name]
        lists = []
        for own in arguments:
            if isinstance(own, np.ndarray):
                lists.append(own.tobytes())
                own = {"$list": own.dtype.name, "bytes": own.nbytes}
            heading.append(own)
        return self._connection.call(NETWORK, b"".join([encode(heading), b"\n", *lists]))
