"""Has a host of its own do one long call, and answers its questions. src/cli/python-host.ts is the other end."""

import contextlib
import json
import subprocess
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .callables import CallablePolicy, Question, block_bytes
from .connection import ERROR_REPLY, HEADER, Request, _move, encode
from .deadline import deadline
from .errors import error_for
from .host import host_command
from .transport import ChildTransport

ACT, PROGRESS, NOTICE = 132, 133, 134
#: Seconds for an interrupted host to give up its folder and its jobs on a queue. Killing it loses nothing either.
GRACE = 2

OnProgress = Callable[[int, int], object]


def _send(transport: ChildTransport, kind: int, payload: bytes) -> None:
    frame = memoryview(HEADER.pack(kind, len(payload)) + payload)
    # If the host has gone, the next read says why.
    with contextlib.suppress(OSError):
        _move(transport.write, frame, [], len(frame))


def _read(transport: ChildTransport, length: int) -> bytearray:
    data = bytearray(length)
    try:
        _move(transport.read_into, memoryview(data), [], length)
    except EOFError, OSError:
        raise transport.lost() from None
    return data


def _stop(transport: ChildTransport) -> None:
    try:
        transport.process.terminate()
        if transport.process.stdin:
            transport.process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            transport.process.wait(GRACE)
    finally:
        transport.close()


def call(
    name: str,
    subject: object,
    options: Mapping[str, object],
    *,
    changes: Sequence[tuple[list[str], object]] = (),
    policies: Sequence[CallablePolicy] = (),
    timeout: float = float("inf"),
    on_progress: OnProgress | None = None,
) -> Any:
    """Options that are None are left to the host's defaults."""
    given = {key: value for key, value in options.items() if value is not None}
    callables = [policy.describe() for policy in policies]
    request = encode({"name": name, "subject": subject, "options": given, "changes": changes, "callables": callables})
    named = {policy.name: policy for policy in policies}
    node, main = host_command()
    transport = ChildTransport(bool(policies), [node, str(Path(main).with_name("python-host.js"))])
    shared: memoryview | None = None
    questions: dict[int, Question] = {}
    try:
        with deadline(timeout) as clock:
            _send(transport, Request.OPEN, request)
            while True:
                transport.wait()
                kind, length = HEADER.unpack(_read(transport, HEADER.size))
                heading, _, block = _read(transport, length).partition(b"\n")
                message = json.loads(heading)
                if kind == ACT:
                    policy = named[message["name"]]
                    sizes = policy.slots, message["signals"]
                    if not block and sizes[1] not in questions:
                        if shared is None or len(shared) < block_bytes(*sizes):
                            shared = transport.map_block(block_bytes(*sizes), eager=True)
                        questions[sizes[1]] = Question(shared, *sizes)
                    question = Question(memoryview(block), *sizes) if block else questions[sizes[1]]
                    actions = policy.answer(question, message["params"], message["actions"], clock)
                    _send(transport, Request.STEP, actions)
                elif kind == PROGRESS:
                    if on_progress:
                        on_progress(*message)
                elif kind == NOTICE:
                    warnings.warn(message, stacklevel=3)
                elif kind == ERROR_REPLY:
                    raise error_for(**message)
                else:
                    return message
    finally:
        _stop(transport)
