"""Interrupts a call that takes too long, at the cost of one reading of the clock for each call."""

import ctypes
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class Overdue(BaseException):
    """Not an Exception, so that the interrupted code's own handlers let it pass."""


@dataclass
class Clock:
    #: The `time.monotonic()` at which the call under way began, if there is one.
    started: float | None = None


@contextmanager
def deadline(seconds: float) -> Iterator[Clock]:
    """Raises `Overdue` in this thread when its clock has run for longer than `seconds`."""
    clock, done, thread = Clock(), threading.Event(), threading.get_ident()
    # A signal also wakes a call that sleeps or waits, but only the main thread can have one.
    by_signal = hasattr(signal, "SIGURG") and threading.current_thread() is threading.main_thread()

    def is_overdue() -> bool:
        started = clock.started
        return started is not None and time.monotonic() - started > seconds

    def interrupt(*_: object) -> None:
        if is_overdue():
            raise Overdue

    def watch() -> None:
        while not done.wait(min(1.0, seconds / 4)):
            if is_overdue() and by_signal:
                signal.pthread_kill(thread, signal.SIGURG)
            elif is_overdue():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))

    earlier = signal.signal(signal.SIGURG, interrupt) if by_signal else None
    watcher = threading.Thread(target=watch, name="salticid deadline", daemon=True)
    watcher.start()
    try:
        yield clock
    finally:
        done.set()
        watcher.join()
        if by_signal:
            signal.signal(signal.SIGURG, earlier or signal.SIG_DFL)
