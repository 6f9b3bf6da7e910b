"""Killing the daemons of an unconfined command. They leave its group, but keep its variables.

As a script, for when repodoctor itself was killed: strays.py VARIABLE
"""

import sys
from contextlib import suppress


def kill_marked(variable: str) -> None:
    import psutil

    # Process ids wrap around, so every process is a candidate.
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if variable in (candidate := psutil.Process(pid)).environ():
                candidate.kill()


if __name__ == "__main__":
    kill_marked(sys.argv[1])
