"""Learning whether a back end works by using it. No version number or setting tells."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryFile

from repodoctor.model.sandbox import Process, Request

_SECONDS = 30


def trial(start: Callable[[Request, int], AbstractContextManager[Process]]) -> str | None:
    """What goes wrong when it runs an empty command, if anything does."""
    request = Request(argv=("/bin/sh", "-c", ":"), cwd=Path("/"), env={})
    statuses: list[int] = []
    with TemporaryFile() as log:
        try:
            with start(request, log.fileno()) as process:
                waiter = threading.Thread(
                    target=lambda: statuses.append(process.wait()), daemon=True
                )
                waiter.start()
                waiter.join(_SECONDS)
        except OSError as error:
            return str(error)
        log.seek(0)
        said = os.fsdecode(log.read()).strip().splitlines() or ["an empty command failed in it"]
    return None if statuses == [0] else said[-1]
