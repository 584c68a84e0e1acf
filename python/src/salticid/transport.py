"""Carries frames to and from the host: a child process, or a server somewhere else."""

import contextlib
import ctypes
import mmap
import os
import platform
import select
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable
from io import RawIOBase
from typing import IO, Any, cast
from urllib.parse import urlsplit

from .errors import HostError
from .host import host_command, node_flags

SHARED_OFFSET = 64
MFD_CLOEXEC = 1
#: About a quarter of a millisecond. Falling asleep and being woken costs more than a small step.
EAGER_POLLS, EAGER_LOOKS = range(600), range(5000)
#: The words of the doorbell. An answer is 1 more than the count of ended slots, or `SEE_REPLY`.
FRAMES_SENT, EARLY_STEP, ANSWER = range(3)
SEE_REPLY = 255
#: Elsewhere, what one process writes may reach another out of order, unless a system call comes between.
KEEPS_MEMORY_ORDER = platform.machine() in ("x86_64", "amd64")
#: Watching in vain is tried again after at most this many waits.
LONGEST_BACKOFF = 255


class Transport:
    """A stream each way. Subclasses open them."""

    #: Each moves some bytes and gives their number. Both must be built-in methods; `connection._move` says why.
    write: Callable[[bytes | memoryview], int | None]
    read_into: Callable[[memoryview], int | None]
    closed = False
    #: For the host to watch: how many frames have been written, the last step put in `actions`, and its answer.
    doorbell: list[int] | memoryview
    #: Where a step's actions can reach the host ahead of their frame.
    actions: memoryview | None = None

    def __init__(self) -> None:
        self.doorbell = [0, 0, 0]

    def wait(self, for_answer: bool = False) -> Any:
        """May watch for a moment for a reply, or a step's answer, before a read that would sleep. Gives what it saw."""

    def map_block(self, size: int, eager: bool) -> memoryview:
        raise HostError("the host offered shared memory over a transport that has none")

    def lost(self) -> HostError:
        return HostError("the connection to the salticid server was lost")

    def close(self) -> None:
        self.closed = True


class SocketTransport(Transport):
    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            parts = urlsplit(address if "//" in address else f"//{address}")
            host, port = parts.hostname, parts.port
            is_plain = parts.scheme in ("", "tcp") and not (parts.path.strip("/") or parts.query or parts.username)
        except TypeError, ValueError:
            host, port, is_plain = None, None, False
        if not (host and port and is_plain):
            raise ValueError(f"address: expected HOST:PORT, got {address!r}")
        try:
            connection = socket.create_connection((host, port), timeout=10)
        except OSError as error:
            raise HostError(f"could not reach a salticid server at {address}: {error}") from error
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A machine that vanishes sends no goodbye.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option, value in (("TCP_KEEPIDLE", 10), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 4)):
            if hasattr(socket, option):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
        self._socket = connection
        self.write, self.read_into = connection.send, connection.recv_into
        _open_transports.add(self)

    def close(self) -> None:
        super().close()
        self._socket.close()


def _nameless_file() -> IO[bytes]:
    """With no name, there is nothing to leave behind, however either side ends."""
    # Python has os.memfd_create only if the C library it was built against did, and conda-forge's did not.
    # /dev/shm is no substitute: a container caps it at 64 MB.
    create = getattr(ctypes.CDLL(None), "memfd_create", None) if sys.platform == "linux" else None
    descriptor = create(b"salticid", MFD_CLOEXEC) if create else -1
    return open(descriptor, "r+b") if descriptor >= 0 else tempfile.TemporaryFile()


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

    def __init__(self, shared_memory: bool, command: list[str] | None = None) -> None:
        super().__init__()
        self._shared = _nameless_file() if shared_memory and os.name == "posix" else None
        self._log = _nameless_file()
        descriptors = [self._shared.fileno()] if self._shared else []
        node, *arguments = command or [*host_command(), "serve"]
        self.process = subprocess.Popen(
            [node, *node_flags(), *arguments, *(f"--shared-fd={descriptor}" for descriptor in descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            pass_fds=descriptors,
            # Ctrl-C is for Python, which may well carry on afterwards.
            start_new_session=True,
        )
        reader, writer = cast(RawIOBase, self.process.stdout), cast(RawIOBase, self.process.stdin)
        self.write, self.read_into = writer.write, reader.readinto
        self._stop = weakref.finalize(self, _stop, self.process, os.getpid(), self._shared, self._log)
        self._reader = reader
        self._poll: select.poll | None = None
        self._backoff = self._waits_to_skip = 0
        _open_transports.add(self)

    def wait(self, for_answer: bool = False) -> Any:
        if self._waits_to_skip:
            self._waits_to_skip -= 1
        elif self._poll is not None:
            look: Callable[[int], Any] = self.doorbell.__getitem__ if for_answer else self._poll.poll
            argument = ANSWER if for_answer else 0
            for earlier_looks in EAGER_LOOKS if for_answer else EAGER_POLLS:
                if seen := look(argument):
                    # What was already there does not show that the host can run while this thread watches.
                    if earlier_looks:
                        self._backoff = 0
                    return seen
            # The host is slow, or is waiting for this very core.
            self._waits_to_skip = self._backoff
            self._backoff = min(2 * self._backoff + 1, LONGEST_BACKOFF)
        return None

    def map_block(self, size: int, eager: bool) -> memoryview:
        if self._shared is None:
            return super().map_block(size, eager)
        shared = memoryview(mmap.mmap(self._shared.fileno(), SHARED_OFFSET + size))
        self.doorbell = shared[:12].cast("I")
        if eager:
            self._poll = select.poll()
            self._poll.register(self._reader, select.POLLIN)
        return shared[SHARED_OFFSET:]

    def lost(self) -> HostError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        code = self.process.returncode
        self._log.seek(0)
        last_words = self._log.read()[-2000:].decode(errors="replace").strip()
        ending = f"was killed by signal {-code}" if code and code < 0 else f"ended with code {code}"
        return HostError(f"the salticid host {ending}" + (f": {last_words}" if last_words else ""))

    def close(self) -> None:
        super().close()
        self.actions = None
        self.doorbell = [0, 0, 0]
        self._stop()


_open_transports: weakref.WeakSet[Transport] = weakref.WeakSet()


def _disown_transports() -> None:
    """A forked copy of a pipe or socket would keep the hosts alive, and could interleave frames."""
    for transport in _open_transports:
        transport.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_transports)
