import json
import os
import signal
import subprocess

import gymnasium
import pytest
from salticid.host import host_command

SPIDER = "salticid/Spider-v0"
NOISY = {"noise": "medium", "predators": ["visual_hunter", "olfactory_hunter"], "max_ticks": 40}

# The networks are small, and on a busy machine torch's threads spend their time waiting for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell that starts the tests in the background has them, and their children, ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


def cli(*arguments):
    return json.loads(subprocess.check_output([*host_command(), *map(str, arguments), "--json"]))


@pytest.fixture
def make_vec():
    opened = []

    def make(*arguments, **options):
        opened.append(gymnasium.make_vec(SPIDER, *arguments, **options))
        return opened[-1]

    yield make
    for env in opened:
        env.close()


@pytest.fixture
def server():
    """A server on loopback that wants the token "open sesame". Gives its process and address."""
    command = [*host_command(), "serve", "--port", "0", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"SALTICID_TOKEN": "open sesame"}
    ) as process:
        bound = json.loads(process.stdout.readline())
        yield process, f"{bound['host']}:{bound['port']}"
        process.kill()
