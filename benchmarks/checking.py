"""Time a first and a second `check` beside cloning, installing and testing by hand.

Both start with empty package and build caches.

    python benchmarks/checking.py [FRAMEWORK...]
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from generated import FRAMEWORKS, write_project
from measuring import REPODOCTOR, best, header, row, run

CACHES = ("PIP_CACHE_DIR", "npm_config_cache", "GOCACHE", "GOMODCACHE")
GIT = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


def by_hand(framework, url, folder):
    place = Path(tempfile.mkdtemp(dir=folder))
    env = os.environ | {name: str(place / name) for name in CACHES}
    script = f"git clone --depth 1 {url} copy && cd copy && {framework.install} && {framework.test}"
    return run(script, (0,), cwd=place, env=env)


def check(url, folder, *, is_first):
    env = os.environ | {"REPODOCTOR_CACHE_DIR": str(folder / "cache")}
    if is_first:
        run((REPODOCTOR, "cache", "clear"), env=env)
    return run((REPODOCTOR, "check", url), (0,), env=env)


def measure(name, folder):
    root = write_project(folder / "source", FRAMEWORKS[name], 100)
    for arguments in (("init",), ("add", "."), ("commit", "--message=Start")):
        subprocess.run((*GIT, *arguments), cwd=root, check=True, capture_output=True)
    hand, first, second = best(
        2,
        partial(by_hand, FRAMEWORKS[name], root.as_uri(), folder),
        partial(check, root.as_uri(), folder, is_first=True),
        partial(check, root.as_uri(), folder, is_first=False),
    )
    ours = (f"{c.seconds:.2f} ({hand.seconds / c.seconds:.2f}×)" for c in (first, second))
    row(name, f"{hand.seconds:.2f}", *ours)


if __name__ == "__main__":
    header("Runner", "By hand, s", "First check (speed)", "Second check (speed)")
    for name in sys.argv[1:] or FRAMEWORKS:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, Path(folder))
