"""The `salticid` command, for those who installed it with pip."""

import os
import subprocess
import sys

from .errors import HostError
from .host import host_command


def main() -> None:
    try:
        command = host_command() + sys.argv[1:]
    except HostError as error:
        sys.exit(str(error))
    if os.name == "posix":
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
