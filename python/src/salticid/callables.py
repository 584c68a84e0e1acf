"""A Python callable as a policy: what the host is told of it, and the asking of it for actions."""

import functools
import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .deadline import Clock, Overdue
from .errors import PolicyError

Act = Callable[..., Any]


def _columns(signals: int) -> list[np.dtype[Any]]:
    """A slot's share of each array, in the order of src/policies/batched.ts."""
    return [np.dtype(kind) for kind in ("<f8", f"({signals},)<f4", "<u4", "<u4", "<i4", "?")]


def block_bytes(slots: int, signals: int) -> int:
    return slots * sum(column.itemsize for column in _columns(signals))


class Question:
    """Views of the block in which the host asks for every slot's action."""

    def __init__(self, block: memoryview, slots: int, signals: int) -> None:
        arrays, offset = [], 0
        for column in _columns(signals):
            arrays.append(np.frombuffer(block, column, slots, offset))
            offset += slots * column.itemsize
        self.random, self.observations, self.seeds, self.episodes, self.ticks, self.first = arrays

    def place_of(self, slot: int) -> str:
        return f"seed {self.seeds[slot]}, episode {self.episodes[slot]}, tick {self.ticks[slot]}"

    def place(self) -> str:
        playing = np.flatnonzero(self.ticks >= 0)
        others = f", in slot {playing[0]}, the first of {len(playing)} in play" if len(playing) > 1 else ""
        return f"at {self.place_of(int(playing[0]))}{others}"


def _unwrapped(act: Act) -> Any:
    return _unwrapped(act.func) if isinstance(act, functools.partial) else act


def name_of(act: Act) -> str:
    inner = _unwrapped(act)
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def _source_of(act: Act) -> str:
    inner = _unwrapped(act)
    try:
        return inspect.getsource(inner if inspect.isroutine(inner) else type(inner))
    except OSError, TypeError:
        return f"# Python has no source for {name_of(act)}.\n"


def _keywords_of(act: Act) -> Mapping[str, inspect.Parameter]:
    """Those after the observations and `first`, whatever those two are called."""
    try:
        # A torch module's own signature takes anything, and passes it to `forward`.
        is_module = hasattr(act, "register_forward_hook")
        signature = inspect.signature(getattr(act, "forward", act) if is_module else act)
    except TypeError, ValueError:
        return {}
    try:
        positional = signature.bind_partial(None, None).arguments
    except TypeError:
        raise ValueError(
            f"policy: expected a callable of (observations, first), got {name_of(act)}{signature}"
        ) from None
    return {name: parameter for name, parameter in signature.parameters.items() if name not in positional}


class CallablePolicy:
    def __init__(
        self, name: str, act: Act, params: Mapping[str, Any], slots: int, observe: Sequence[str] | None
    ) -> None:
        keywords = _keywords_of(act)
        self.observe = None if observe is None else [observe] if isinstance(observe, str) else list(observe)
        self.name, self.act, self.slots = name, act, slots
        self.takes_params, self.takes_random = "params" in keywords, "random" in keywords
        own = keywords["params"].default if self.takes_params else None
        self.defaults = {**(own if isinstance(own, Mapping) else {}), **params} if self.takes_params else {}

    def describe(self) -> dict[str, Any]:
        described = {"name": self.name, "source": _source_of(self.act), "params": self.defaults}
        return described | {"slots": self.slots, "drawsRandom": self.takes_random, "observe": self.observe}

    def answer(self, question: Question, params: dict[str, Any], actions: int, clock: Clock) -> bytes:
        """The callable gets copies, which it may keep or change."""
        keywords: dict[str, Any] = {"params": params} if self.takes_params else {}
        if self.takes_random:
            keywords["random"] = question.random.copy()
        try:
            clock.started = time.monotonic()
            try:
                chosen = self.act(question.observations.copy(), question.first.copy(), **keywords)
            finally:
                clock.started = None
        except Overdue as overdue:
            problem = "expected an answer within the timeout, got none; it may loop for ever"
            error = PolicyError(f"{self.name}: {problem} ({question.place()})")
            raise error.with_traceback(overdue.__traceback__) from None
        except Exception as error:
            error.add_note(f"salticid was asking {self.name} {question.place()}")
            raise
        return self._checked(chosen, question, actions).tobytes()

    def _checked(self, chosen: Any, question: Question, actions: int) -> NDArray[np.uint8]:
        def refuse(got: str, place: str) -> PolicyError:
            expected = f"{self.slots} whole numbers from 0 to {actions - 1}, one for each slot"
            return PolicyError(f"{self.name}: expected {expected}, got {got} ({place})")

        try:
            array = np.asarray(chosen.detach().cpu() if hasattr(chosen, "detach") else chosen)
        except TypeError, ValueError:
            array = np.asarray(None)
        if array.shape != (self.slots,):
            raise refuse(f"shape {array.shape}" if array.ndim else f"{chosen!r:.60}", question.place())
        if array.dtype.kind not in "iuf":
            raise refuse(f"values of type {array.dtype}", question.place())
        if array.dtype.kind == "f" or array.min() < 0 or array.max() >= actions:
            # What an idle slot does is of no account.
            array = np.where(question.ticks >= 0, array, 0)
            for slot in np.flatnonzero(~np.isin(array, range(actions)))[:1]:
                raise refuse(f"{array[slot]} in slot {slot}", f"at {question.place_of(int(slot))}")
        return array.astype(np.uint8)
