"""Requests and replies, one at a time. docs/protocol.md describes them."""

import json
import os
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from .errors import CallOrderError, error_for
from .transport import HEADER, ChildTransport, SocketTransport, Transport

PROTOCOL_VERSION = 1
RESULTS_REPLY = 129
ERROR_REPLY = 131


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


class Connection:
    def __init__(self, address: str | None, token: str | None, shared_memory: bool) -> None:
        self.transport: Transport = ChildTransport(shared_memory) if address is None else SocketTransport(address)
        #: Where results go, when they come in the reply and not through shared memory.
        self.block = memoryview(b"")
        self.awaiting_reply = False
        self._closed = False
        self._header = bytearray(HEADER.size)
        self._ended = bytearray(4)
        hello = {"protocol": PROTOCOL_VERSION, "token": token or os.environ.get("SALTICID_TOKEN", "")}
        try:
            self.greeting: dict[str, Any] = json.loads(self.call(Request.HELLO, encode(hello)))
        except BaseException:
            self.close()
            raise

    def send(self, request: int, payload: bytes = b"") -> None:
        if self._closed or self.transport.writer.closed:
            raise CallOrderError("the environment is closed, or belongs to the process that this one was forked from")
        if self.awaiting_reply:
            raise CallOrderError("a step is under way; receive its results first, or reset")
        self.awaiting_reply = True
        try:
            self.transport.send(request, payload)
        except BaseException:
            self.close()
            raise

    def receive(self) -> bytearray:
        """Gives the reply's payload; of results, only the count of ended slots."""
        if not self.awaiting_reply:
            raise CallOrderError("there is no step under way to receive")
        transport = self.transport
        transport.wait()
        try:
            transport.read_into(self._header)
            kind, length = HEADER.unpack(self._header)
            payload = self._ended if kind == RESULTS_REPLY else bytearray(length)
            transport.read_into(payload)
            if length > len(payload):
                transport.read_into(self.block[: length - len(payload)])
        except BaseException:
            # Half a reply cannot be picked up again.
            self.close()
            raise
        self.awaiting_reply = False
        if kind == ERROR_REPLY:
            raise error_for(**json.loads(payload))
        return payload

    def call(self, request: int, payload: bytes = b"") -> bytearray:
        self.send(request, payload)
        return self.receive()

    def close(self) -> None:
        self._closed = True
        self.awaiting_reply = False
        self.transport.close()
