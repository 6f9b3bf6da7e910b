"""The user's git, kept from prompting and from running anything that a repository supplies."""

import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from repodoctor.errors import SetupError
from repodoctor.execution.host import Answer, ask
from repodoctor.execution.process import NOT_FOUND
from repodoctor.text import headline

_CONFIG = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("advice.detachedHead", "false"),
)
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TEMPLATE_DIR": "",
    "LC_ALL": "C",
}
# Set inside a git hook, where they would point every command at the user's own repository.
_INHERITED = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
)


class Git:
    def __init__(
        self, config: Iterable[tuple[str, str]], *, timeout: float, cancel: threading.Event
    ) -> None:
        self._deadline = time.monotonic() + timeout
        self._cancel = cancel
        self._env = {name: text for name, text in os.environ.items() if name not in _INHERITED}
        self._env |= _ENVIRONMENT
        # Variables, unlike arguments, are hidden from other users of the machine.
        for key, value in (*_CONFIG, *config):
            index = int(self._env.get("GIT_CONFIG_COUNT") or 0)
            self._env[f"GIT_CONFIG_KEY_{index}"] = key
            self._env[f"GIT_CONFIG_VALUE_{index}"] = value
            self._env["GIT_CONFIG_COUNT"] = str(index + 1)

    def attempt(self, folder: Path, *arguments: str) -> Answer:
        timeout = self._deadline - time.monotonic()
        answer = ask(
            "git",
            "-C",
            str(folder),
            *arguments,
            env=self._env,
            timeout=timeout,
            cancel=self._cancel,
        )
        if answer.exit_status == NOT_FOUND:
            raise SetupError("git is not installed", hint="Install git, and put it on PATH.")
        if answer.exit_status is None:
            raise SetupError(answer.errors)
        return answer

    def value(self, folder: Path, *arguments: str) -> str | None:
        """What a command prints, or None if it fails."""
        answer = self.attempt(folder, *arguments)
        return answer.text.rstrip("\n") if answer.ok else None

    def require(self, folder: Path, *arguments: str) -> str:
        answer = self.attempt(folder, *arguments)
        if not answer.ok:
            raise SetupError(f"git failed: {complaint(answer)}", details=answer.errors)
        return answer.text

    def commit(self, folder: Path, ref: str) -> str | None:
        return self.value(folder, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def complaint(answer: Answer) -> str:
    return headline(answer.errors).removeprefix("fatal: ").removeprefix("error: ")
