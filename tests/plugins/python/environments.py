"""Real environments for the runners, each installed once in a session."""

import hashlib
import subprocess
import sys

from filelock import FileLock
from uv import find_uv_bin

from tests.support import write

PLUGINS = ("pytest-cov", "pytest-randomly", "pytest-rerunfailures", "pytest-xdist")


def project(root, shared_folder, files, *packages):
    """Write a project whose .venv holds these packages."""
    folder = shared_folder / f"python-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            _uv("venv", "--clear", "--python", sys.executable, folder)
            if packages:
                _uv("pip", "install", "--python", folder, *packages)
            (folder / "ready").touch()
    write(root, files)
    (root / ".venv").symlink_to(folder)
    return root


def paste(root, command):
    """Run a command from a report, as a person would."""
    return subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True, timeout=60)


def statuses(report):
    return {case.name: case.status for suite in report.suites for case in suite.cases}


def _uv(*arguments):
    subprocess.run((find_uv_bin(), "--quiet", "--no-config", *arguments), check=True)
