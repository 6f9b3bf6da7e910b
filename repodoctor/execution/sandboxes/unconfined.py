"""The `none` back end: an ordinary process tree, which ends with its command."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from repodoctor.execution.tree import spawn
from repodoctor.model.sandbox import Process, Request


class Unconfined:
    name = "none"
    isolation = "No isolation: the code ran with your own access to files and the network."
    private_ports = False

    def problem(self) -> None:
        return None

    @contextmanager
    def start(self, request: Request, output: int) -> Iterator[Process]:
        # A daemon leaves the process group, but keeps this variable.
        marker = f"_REPODOCTOR_{os.urandom(8).hex()}"
        env = {**request.env, marker: "1"}
        with spawn(request.argv, cwd=request.cwd, env=env, stdout=output, stderr=output) as process:
            try:
                yield process
            finally:
                _kill_strays(process, marker)


def _kill_strays(leader: "subprocess.Popen[bytes]", marker: str) -> None:
    import psutil

    doomed = []
    if leader.returncode is None:
        with suppress(psutil.Error):
            doomed = psutil.Process(leader.pid).children(recursive=True)
    # Process ids wrap around, so every process is a candidate.
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if marker in (candidate := psutil.Process(pid)).environ():
                doomed.append(candidate)
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
