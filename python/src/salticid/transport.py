"""Carries frames to and from the host: a child process, or a server somewhere else."""

import contextlib
import mmap
import os
import select
import socket
import struct
import subprocess
import sys
import tempfile
import weakref
from io import RawIOBase
from typing import IO, cast
from urllib.parse import urlsplit

from .errors import HostError
from .host import host_command

HEADER = struct.Struct("<II")
DOORBELL = struct.Struct("<I")
SHARED_OFFSET = 64
#: About a quarter of a millisecond. Falling asleep and being woken costs more than a small step.
EAGER_LOOKS = range(600)


class Transport:
    """A stream each way. Subclasses open them."""

    reader: RawIOBase
    writer: RawIOBase

    def send(self, kind: int, payload: bytes) -> None:
        frame = HEADER.pack(kind, len(payload)) + payload
        try:
            written = self.writer.write(frame) or 0
            while written < len(frame):
                written += self.writer.write(memoryview(frame)[written:]) or 0
        except OSError as error:
            raise self.lost() from error

    def read_into(self, buffer: bytearray | memoryview) -> None:
        try:
            filled = count = self.reader.readinto(buffer) or 0
            while count and filled < len(buffer):
                count = self.reader.readinto(memoryview(buffer)[filled:]) or 0
                filled += count
        except OSError as error:
            raise self.lost() from error
        if filled < len(buffer):
            raise self.lost()

    def wait(self) -> None:
        """Returns when a reply has begun, having read none of it, so that Ctrl-C here loses nothing."""

    def map_block(self, size: int, eager: bool) -> memoryview:
        raise HostError("the host offered shared memory over a transport that has none")

    def lost(self) -> HostError:
        return HostError("the connection to the salticid server was lost")

    def close(self) -> None:
        self.writer.close()
        self.reader.close()


class SocketTransport(Transport):
    def __init__(self, address: str) -> None:
        parts = urlsplit(address if "//" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError(f"address: expected HOST:PORT, got {address!r}")
        try:
            connection = socket.create_connection((parts.hostname, parts.port), timeout=10)
        except OSError as error:
            raise HostError(f"could not reach a salticid server at {address}: {error}") from error
        with connection:
            connection.settimeout(None)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # A machine that vanishes sends no goodbye.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in (("TCP_KEEPIDLE", 10), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 4)):
                if hasattr(socket, option):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
            self.reader = self.writer = cast(RawIOBase, connection.makefile("rwb", buffering=0))


def _nameless_file() -> IO[bytes]:
    """With no name, there is nothing to leave behind, however either side ends."""
    if sys.platform == "linux":
        return open(os.memfd_create("salticid"), "r+b")
    return tempfile.TemporaryFile()


def _stop(process: subprocess.Popen[bytes], owner: int, *files: IO[bytes] | None) -> None:
    for file in (process.stdin, process.stdout, *files):
        with contextlib.suppress(OSError):
            if file:
                file.close()
    if os.getpid() == owner:
        process.kill()
        process.wait()


class ChildTransport(Transport):
    """The child ends when its input does, so it cannot outlive this process."""

    def __init__(self, shared_memory: bool) -> None:
        self._shared = _nameless_file() if shared_memory and os.name == "posix" else None
        self._log = _nameless_file()
        descriptors = [self._shared.fileno()] if self._shared else []
        self.process = subprocess.Popen(
            [*host_command(), "serve", *(f"--shared-fd={descriptor}" for descriptor in descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            pass_fds=descriptors,
            # Ctrl-C is for Python, which may well carry on afterwards.
            start_new_session=True,
        )
        self.reader, self.writer = cast(RawIOBase, self.process.stdout), cast(RawIOBase, self.process.stdin)
        self._stop = weakref.finalize(self, _stop, self.process, os.getpid(), self._shared, self._log)
        self._doorbell: mmap.mmap | None = None
        self._sent = 0
        self._eager = False
        self._poll = select.poll() if hasattr(select, "poll") else None
        if self._poll:
            self._poll.register(self.reader, select.POLLIN)
        _children.add(self)

    def send(self, kind: int, payload: bytes) -> None:
        Transport.send(self, kind, payload)
        self._sent += 1
        if self._doorbell is not None:
            DOORBELL.pack_into(self._doorbell, 0, self._sent & 0xFFFFFFFF)

    def wait(self) -> None:
        if self._poll is None:
            return
        look = self._poll.poll
        if self._eager:
            for _ in EAGER_LOOKS:
                if look(0):
                    return
        look()

    def map_block(self, size: int, eager: bool) -> memoryview:
        if self._shared is None:
            return super().map_block(size, eager)
        self._doorbell = mmap.mmap(self._shared.fileno(), SHARED_OFFSET + size)
        self._eager = eager
        return memoryview(self._doorbell)[SHARED_OFFSET:]

    def lost(self) -> HostError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        code = self.process.returncode
        self._log.seek(0)
        last_words = self._log.read()[-2000:].decode(errors="replace").strip()
        ending = f"was killed by signal {-code}" if code and code < 0 else f"ended with code {code}"
        return HostError(f"the salticid host {ending}" + (f": {last_words}" if last_words else ""))

    def close(self) -> None:
        self._doorbell = None
        self._stop()


_children: weakref.WeakSet[ChildTransport] = weakref.WeakSet()


def _disown_children() -> None:
    """A forked copy of the pipes would keep the hosts alive, and could interleave frames."""
    for transport in _children:
        transport.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_children)
