import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest
import salticid

START = """
import gymnasium, numpy as np, salticid
env = gymnasium.make_vec("salticid/Spider-v0", 1024, threads=2)
env.reset()
print(flush=True)
"""


def hosts_of(pid):
    return [child for child in psutil.Process(pid).children() if "serve" in child.cmdline()]


def is_gone(process):
    """An orphan stays a zombie wherever nothing reaps it, as in a container."""
    psutil.wait_procs([process], timeout=0.05)
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("rest", "blow"),
    [
        ("input()", None),
        ("input(); raise RuntimeError", None),
        ("while True: env.step(np.zeros(1024, int))", signal.SIGINT),
        ("while True: env.step(np.zeros(1024, int))", signal.SIGKILL),
        ("import os; os.fork(); input()", signal.SIGKILL),
    ],
)
def test_nothing_outlives_python(rest, blow):
    shared_files = set(os.listdir("/dev/shm"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", START + rest], **pipes) as python:
        python.stdout.readline()
        [host] = hosts_of(python.pid)
        if blow:
            python.send_signal(blow)
        else:
            python.communicate(b"\n")
        assert any(is_gone(host) for _ in range(200))
    assert set(os.listdir("/dev/shm")) <= shared_files


def test_a_killed_host_fails_the_pending_call_with_the_cause(make_vec):
    env = make_vec(2)
    env.reset()
    [host] = hosts_of(os.getpid())
    host.suspend()
    env.send([0, 0])
    threading.Timer(0.1, host.kill).start()
    with pytest.raises(salticid.HostError, match="killed by signal 9"):
        env.recv()
    assert hosts_of(os.getpid()) == []


def test_a_reset_carries_on_after_ctrl_c(make_vec):
    env = make_vec(2)
    first, _ = env.reset(seed=1)
    [host] = hosts_of(os.getpid())
    host.suspend()
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    # A signal that lands just before a read blocks is only noticed when that returns.
    resumer = threading.Timer(0.5, host.resume)
    resumer.start()
    with pytest.raises(KeyboardInterrupt):
        env.step([0, 0])
    resumer.join()
    assert np.array_equal(env.reset(seed=1)[0], first)


def test_a_batch_runs_under_a_cap_on_address_space():
    command = ["bash", "-c", 'ulimit -v 8000000; exec "$@"', "-", sys.executable, "-c", START]
    subprocess.run(command, check=True, env=os.environ | {"NODE_OPTIONS": ""})


def test_a_socket_gives_the_same_results_and_needs_its_token(make_vec, server):
    process, address = server
    with pytest.raises(ValueError, match="token is wrong"):
        make_vec(2, address=address, token="guess")
    with pytest.raises(ValueError, match=r"world\.map: expected one of"):
        make_vec(2, address=address, token="open sesame", world={"map": "map.txt"})
    near, far = (make_vec(5000, **options) for options in ({}, {"address": address, "token": "open sesame"}))
    assert np.array_equal(near.reset(seed=1)[0], far.reset(seed=1)[0])
    for actions in np.random.default_rng(0).integers(9, size=(50, 5000)):
        assert np.array_equal(near.step(actions)[0], far.step(actions)[0])
    assert near.snapshot() == far.snapshot()
    process.kill()
    process.wait()
    with pytest.raises(salticid.HostError, match="connection"):
        far.step(actions)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_host_sleeps_on_its_pipes_instead_of_polling_them(make_vec):
    make_vec(1).reset()
    [host] = hosts_of(os.getpid())
    for descriptor in (0, 1):
        flags = Path(f"/proc/{host.pid}/fdinfo/{descriptor}").read_text().split("flags:")[1].split()[0]
        assert not int(flags, 8) & os.O_NONBLOCK


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_many_batches_and_threads_fit_under_a_limit_on_address_space():
    program = "import salticid; print(salticid.sweep({'seeds': '0..99999'}, threads=4)['episodes'])"
    program += "; print(salticid.sweep({'grid': {'noise': ['none', 'low'], 'rules': ['biong', 'grounded']}}, "
    program += "lambda rows, first: first * 1)['episodes'])"
    command = ["sh", "-c", 'ulimit -v 20000000; exec "$@"', "-", sys.executable, "-c", program]
    assert subprocess.check_output(command, text=True).split() == ["100000", "40000"]
