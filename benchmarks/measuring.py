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


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(command, statuses=(0, 1), **options):
    """The cost of a whole process. Its memory is that of the largest process in the tree."""
    started = time.perf_counter()
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(command, shell=isinstance(command, str), **silent, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        sys.exit(f"{command} exited with status {process.returncode}")
    memory = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, memory)


def call(function):
    started = time.perf_counter()
    function()
    return Cost(time.perf_counter() - started, 0, 0)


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
