"""Builds the Node host and puts it in the wheel, so that only Node itself is needed to run it."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NOT_RUN = ("*.d.ts", "*.d.cts", "*.d.mts", "*.map")


class HostHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("building salticid needs Node 26 or later, with npm, on PATH")
        project = Path(self.root).parent
        subprocess.run([npm, "run", "--silent", "setup"], cwd=project, check=True)
        if version == "editable":
            return

        self.staging = tempfile.TemporaryDirectory()
        host = Path(self.staging.name)
        for name in ("dist", "data"):
            shutil.copytree(project / name, host / name)
        for name in ("package.json", "package-lock.json", "LICENSE"):
            shutil.copy(project / name, host)
        # The optional packages are native, and would tie the wheel to one platform.
        flags = ["--omit=dev", "--omit=optional", "--ignore-scripts", "--no-bin-links", "--no-audit", "--no-fund"]
        subprocess.run([npm, "ci", *flags], cwd=host, check=True)
        for pattern in NOT_RUN:
            for path in filter(Path.is_file, host.rglob(pattern)):
                path.unlink()
        build_data["force_include"][str(host)] = "salticid/_host"
