"""Ctrl-C at any instant leaves an environment that a reset brings back."""

import itertools
import subprocess
import sys
from signal import SIGINT
from time import sleep

import numpy as np
import pytest

LOOP = """
import sys, numpy as np, salticid
env = salticid.SpiderVectorEnv(int(sys.argv[1]), shared_memory=sys.argv[2] == "True")
actions = np.ones(env.num_envs, int)
def start():
    return env.reset(seed=1)[0].tobytes(), env.step(actions)[0].tobytes()
first = start()
for _ in range(int(sys.argv[3])):
    try:
        print(flush=True)
        while True:
            env.step(actions)
    except KeyboardInterrupt:
        assert start() == first
"""


@pytest.mark.parametrize(("size", "shared_memory"), [(1, True), (2000, True), (2000, False)])
def test_real_interrupts(size, shared_memory):
    delays = np.random.default_rng(0).uniform(0.001, 0.01, 30)
    command = [sys.executable, "-c", LOOP, str(size), str(shared_memory), str(len(delays))]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as python:
        try:
            for delay in delays:
                assert python.stdout.readline()
                sleep(delay)
                python.send_signal(SIGINT)
            assert python.wait(60) == 0
        finally:
            python.kill()


def interrupts(call, instant):
    """Raises KeyboardInterrupt before that line of the client's, and says whether the call got so far."""
    lines = itertools.count()

    def trace(frame, event, _):
        if event == "line" and next(lines) == instant:
            raise KeyboardInterrupt
        return trace if frame.f_globals.get("__package__") == "salticid" and frame.f_code.co_name != "wait" else None

    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


@pytest.mark.parametrize("transport", ["shared memory", "pipe", "socket"])
def test_an_interrupt_at_every_line(make_vec, server, transport):
    remote = {"address": server[1], "token": "open sesame"}
    env = make_vec(3, **(remote if transport == "socket" else {"shared_memory": transport != "pipe"}))

    def start():
        return env.reset(seed=1)[0].tolist(), env.step([0, 1, 2])[0].tolist()

    first = start()
    for call in (lambda: env.step([3, 3, 3]), env.reset, env.snapshot):
        instant = 0
        while interrupts(call, instant):
            assert start() == first
            instant += 1
        assert instant > 30
