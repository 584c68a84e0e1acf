"""Requests and replies, one at a time. docs/protocol.md describes them."""

import json
import os
import struct
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from .errors import CallOrderError, HostError, error_for
from .transport import ANSWER, EARLY_STEP, FRAMES_SENT, SEE_REPLY, ChildTransport, SocketTransport, Transport

PROTOCOL_VERSION = 1
RESULTS_REPLY = 129
ERROR_REPLY = 131
HEADER = struct.Struct("<II")
#: A header and the count of ended slots: with shared memory, a step's whole reply.
HEAD_BYTES = HEADER.size + 4
CLOSED = "the environment is closed, or belongs to the process that this one was forked from"


class Request(IntEnum):
    HELLO = 1
    OPEN = 2
    RESTORE = 3
    RESET = 4
    STEP = 5
    RESULTS = 6
    INSPECT = 7
    SNAPSHOT = 8
    BRAIN = 9
    WORLD = 10
    TRUE_STATE = 11
    NUDGE = 12
    NETWORK = 13


#: Looking up a member of an enum is slow, beside a small step.
STEP = Request.STEP.value


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise ValueError(f"expected numbers, text, lists and dicts, got {value!r}")


def encode(value: object) -> bytes:
    try:
        return json.dumps(value, default=_plain, allow_nan=False).encode()
    except TypeError as error:
        raise ValueError(f"expected text for every key: {error}") from error


def _move(transfer: Callable[[memoryview], int | None], buffer: memoryview, counts: list[Any], least: int) -> None:
    """Reads or writes until `counts` add up to `least` bytes of `buffer`. After Ctrl-C, it can be called again.

    Python raises KeyboardInterrupt between any two bytecodes, so `count = transfer(...)` could move bytes and lose
    their number. `extend(map(...))` transfers and records in one bytecode.
    """
    done = sum(counts)
    while done < least:
        counts.extend(map(transfer, (buffer[done:],)))
        if not counts[-1]:
            raise EOFError
        done += counts[-1]


class _Exchange:
    """A request and its reply, with how much of each part has crossed."""

    __slots__ = (
        "answered",
        "body",
        "body_read",
        "finished",
        "frame",
        "head_read",
        "number",
        "previous",
        "request",
        "written",
    )

    def __init__(self, number: int) -> None:
        self.number, self.request, self.frame = number, 0, b""
        self.written: list[Any] = []
        self.head_read: list[Any] = []
        self.body: bytearray | None = None
        self.body_read: list[int] = []
        self.finished = False
        #: The caller has the results, through the doorbell, though the reply may be unread.
        self.answered = False
        #: An answered exchange whose reply comes before this one's.
        self.previous: _Exchange | None = None


class Connection:
    """An exception at any instant, such as Ctrl-C's, leaves the exchange under way to be finished later."""

    def __init__(self, address: str | None, token: str | None, shared_memory: bool) -> None:
        self.transport: Transport = ChildTransport(shared_memory) if address is None else SocketTransport(address)
        #: Where results go, when they come in the reply and not through shared memory.
        self.block = memoryview(b"")
        self._head = memoryview(bytearray(HEAD_BYTES))
        self._exchange = _Exchange(0)
        #: Made while the host works, so that the next request leaves sooner.
        self._spare = self._exchange
        self._exchange.finished = True
        hello = {"protocol": PROTOCOL_VERSION, "token": token or os.environ.get("SALTICID_TOKEN", "")}
        try:
            self.greeting: dict[str, Any] = json.loads(self.call(Request.HELLO, encode(hello)))
        except BaseException:
            self.close()
            raise

    def send(self, request: int, payload: bytes = b"") -> None:
        transport = self.transport
        if transport.closed:
            raise CallOrderError(CLOSED)
        last = self._exchange
        if not (last.finished or last.answered):
            # Only a step's results are owed to the caller, and a reset gives even those up.
            if last.request == Request.STEP and request != Request.RESET:
                raise CallOrderError("a step is under way; receive its results first, or reset")
            self._finish(last)
        exchange = self._spare
        if exchange is last:
            exchange = self._spare = _Exchange(last.number + 1)
        exchange.request = request
        exchange.frame = frame = HEADER.pack(request, len(payload)) + payload
        exchange.previous = last
        doorbell, number = transport.doorbell, exchange.number & 0xFFFFFFFF
        doorbell[ANSWER] = 0
        self._exchange = exchange
        if request == STEP and transport.actions is not None:
            # The host can start now, and all that follows takes place while it steps.
            transport.actions[:] = payload
            doorbell[EARLY_STEP] = number
        try:  # noqa: SIM105  (suppress is slow)
            exchange.written.extend(map(transport.write, (frame,)))
        except OSError:
            pass  # `_write` meets it again.
        if exchange.written != [len(frame)]:
            self._write(exchange)
        doorbell[FRAMES_SENT] = number
        self._finish_previous(exchange)
        self._spare = _Exchange(exchange.number + 1)

    def receive_results(self) -> int:
        """Waits for a step, and gives the count of ended slots."""
        exchange, transport = self._exchange, self.transport
        # `send` lets go of the previous exchange last, so if it has, the frame is written.
        is_sent = exchange.request == STEP and exchange.previous is None
        if is_sent and transport.actions is not None and not (exchange.answered or exchange.finished):
            answer: int | None = transport.wait(True)
            if answer and answer != SEE_REPLY:
                exchange.answered = True
                return answer - 1
            return int.from_bytes(self.receive(STEP, may_watch=False), "little")
        return int.from_bytes(self.receive(STEP), "little")

    def receive(self, request: int, may_watch: bool = True) -> bytes | bytearray:
        """Gives the reply's payload; of results, only the count of ended slots."""
        exchange = self._exchange
        if self.transport.closed:
            raise CallOrderError(CLOSED)
        if exchange.finished or exchange.answered or exchange.request != request:
            raise CallOrderError("there is no step under way to receive")
        if may_watch and exchange.previous is None:
            self.transport.wait()
        kind, payload = self._finish(exchange)
        if kind == ERROR_REPLY:
            raise error_for(**json.loads(payload))
        return payload

    def call(self, request: int, payload: bytes = b"") -> bytes | bytearray:
        self.send(request, payload)
        return self.receive(request)

    def close(self) -> None:
        self.transport.close()

    def _write(self, exchange: _Exchange) -> None:
        try:
            _move(self.transport.write, memoryview(exchange.frame), exchange.written, len(exchange.frame))
        except OSError:
            # The host has stopped listening. Reading finds out why: it has left a refusal, or it has died.
            exchange.written.append(len(exchange.frame))

    def _finish_previous(self, exchange: _Exchange) -> None:
        previous = exchange.previous
        if previous is not None and not previous.finished:
            try:
                _move(self.transport.read_into, self._head, previous.head_read, HEAD_BYTES)
            except (EOFError, OSError) as error:
                raise self._lost() from error
        exchange.previous = None

    def _finish(self, exchange: _Exchange) -> tuple[int, bytes | bytearray]:
        """Carries the exchange on from wherever it stopped, and gives the reply's type and payload."""
        transport, head = self.transport, self._head
        if sum(exchange.written) < len(exchange.frame):
            self._write(exchange)
        self._finish_previous(exchange)
        payload: bytes | bytearray
        try:
            _move(transport.read_into, head, exchange.head_read, HEADER.size)
            kind, length = HEADER.unpack_from(head)
            start = min(length, HEAD_BYTES - HEADER.size)
            _move(transport.read_into, head, exchange.head_read, HEADER.size + start)
            payload = head[HEADER.size : HEADER.size + start].tobytes()
            if length > start:
                rest = self.block
                if kind != RESULTS_REPLY:
                    if exchange.body is None:
                        exchange.body = bytearray(length)
                    exchange.body[:start] = payload
                    payload, rest = exchange.body, memoryview(exchange.body)[start:]
                _move(transport.read_into, rest, exchange.body_read, length - start)
        except (EOFError, OSError) as error:
            raise self._lost() from error
        exchange.finished = True
        exchange.body = None
        return kind, payload

    def _lost(self) -> HostError:
        error = self.transport.lost()
        self.close()
        return error
