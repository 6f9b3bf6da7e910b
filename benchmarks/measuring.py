"""What the benchmarks share: timing, and Markdown tables."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

REPODOCTOR = str(Path(sys.executable).with_name("repodoctor"))
# Users have compiled modules, so the first run must be allowed to write them.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["CI"] = "true"
# A process inherits its parent's peak memory, so its parent has to be small.
_TIMER = """
import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command, statuses=(0, 1), **options):
    """The cost of a whole process. Its memory is that of the largest process in the tree."""
    argv = ("sh", "-c", command) if isinstance(command, str) else command
    said = subprocess.check_output((sys.executable, "-I", "-S", "-c", _TIMER, *argv), **options)
    status, seconds, memory = map(float, said.split())
    if status not in statuses:
        sys.exit(f"{command} exited with status {status:.0f}")
    return Cost(seconds, memory / (1e6 if sys.platform == "darwin" else 1e3))


def call(function):
    started = time.perf_counter()
    function()
    return Cost(time.perf_counter() - started, 0)


def best(repeat, *rivals):
    """Each rival's least cost. They take turns, so that a busy spell hits them all."""
    rounds = [[rival() for rival in rivals] for _ in range(repeat)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def header(*titles):
    print()
    row(*titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
