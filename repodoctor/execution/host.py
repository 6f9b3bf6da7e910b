"""Running the user's own programs, such as git, outside any sandbox."""

import os
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE, TimeoutExpired

from attrs import frozen

from repodoctor.execution.process import NOT_FOUND, POLL_SECONDS, reason_to_stop
from repodoctor.execution.tree import spawn


@frozen(kw_only=True)
class Answer:
    exit_status: int | None
    """None if it was stopped."""
    text: str = ""
    errors: str = ""

    @property
    def ok(self) -> bool:
        return self.exit_status == 0


def ask(
    *argv: str,
    cwd: Path = Path("/"),
    env: Mapping[str, str] | None = None,
    timeout: float = 30,
    cancel: threading.Event | None = None,
) -> Answer:
    """Run a trusted program with no terminal to prompt on. Never give it a repository's code."""
    deadline = time.monotonic() + timeout
    with ExitStack() as stack:
        try:
            process = stack.enter_context(spawn(argv, cwd=cwd, env=env, stdout=PIPE, stderr=PIPE))
        except OSError as error:
            return Answer(exit_status=NOT_FOUND, errors=f"{argv[0]}: {error.strerror}")
        for pipe in filter(None, (process.stdout, process.stderr)):
            stack.enter_context(pipe)
        while not (stop := reason_to_stop(deadline, cancel)):
            with suppress(TimeoutExpired):
                text, errors = map(os.fsdecode, process.communicate(timeout=POLL_SECONDS))
                return Answer(exit_status=process.returncode, text=text, errors=errors)
    return Answer(exit_status=None, errors=f"{argv[0]} {stop}")
