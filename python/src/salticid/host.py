"""Finds the Node program that does the simulating."""

import os
import shutil
from pathlib import Path

from .errors import HostError


def host_command() -> list[str]:
    node = shutil.which("node")
    if node is None:
        raise HostError("salticid needs Node 26 or later on PATH, and found none")
    package = Path(__file__).resolve().parent
    # An editable install has no copy of its own, and uses the clone's.
    host = package / "_host" if (package / "_host").is_dir() else package.parents[2]
    return [node, str(host / "dist" / "cli" / "main.js")]


def node_flags() -> list[str]:
    """Under `ulimit -v`, Node must be started without the 10 GiB of guard pages around each WebAssembly memory."""
    if os.name != "posix":
        return []
    import resource

    return (
        [] if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY else ["--disable-wasm-trap-handler"]
    )
