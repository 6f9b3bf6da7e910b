"""The `none` back end: an ordinary process tree, which ends with its command."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from repodoctor.model.sandbox import Process, Request

# Its input closes when we die, even by SIGKILL.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


class Unconfined:
    name = "none"
    isolation = "No isolation: the code ran with your own access to files and the network."

    def problem(self) -> None:
        return None

    @contextmanager
    def start(self, request: Request, output: int) -> Iterator[Process]:
        # A daemon leaves the process group, but keeps this variable.
        marker = f"_REPODOCTOR_{os.urandom(8).hex()}"
        process = subprocess.Popen(
            request.argv,
            cwd=request.cwd,
            env={**request.env, marker: "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            with subprocess.Popen(
                ("/bin/sh", "-c", _WATCHDOG, str(process.pid)),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as watchdog:
                try:
                    yield process
                finally:
                    watchdog.kill()
        finally:
            _kill_tree(process, marker)


def _kill_tree(leader: "subprocess.Popen[bytes]", marker: str) -> None:
    import psutil

    doomed = []
    if leader.returncode is None:
        with suppress(psutil.Error):
            doomed = psutil.Process(leader.pid).children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, signal.SIGKILL)
    # Process ids wrap around, so every process is a candidate.
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if marker in (candidate := psutil.Process(pid)).environ():
                doomed.append(candidate)
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
    leader.wait()
