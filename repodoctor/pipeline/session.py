"""What the steps of one check or run share."""

import itertools
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import Factory, define, evolve

from repodoctor import folders
from repodoctor.errors import SetupError
from repodoctor.model.case import Failure, Scope
from repodoctor.model.project import Project
from repodoctor.model.report import StepReport
from repodoctor.plugins import Plugins, Problem
from repodoctor.settings import Settings, load


@define(kw_only=True)
class Session:
    plugins: Plugins
    settings: Settings
    scratch: Path
    """A private temporary folder, which no sandbox can see as a whole."""
    progress: Callable[[str], None]
    cancel: threading.Event
    started: float = Factory(time.monotonic)
    warnings: list[str] = Factory(list)
    setup_failures: list[Failure] = Factory(list)
    steps: list[StepReport] = Factory(list)
    not_run: list[str] = Factory(list)
    _serial: Iterator[int] = Factory(itertools.count)

    def call(self, hook: str, **arguments: object) -> Any:
        """Call a hook. What a plugin raises ends up in the report."""
        return self.plugins.call(hook, self.note, **arguments)

    def note(self, problem: Problem) -> None:
        if isinstance(problem, SetupError):
            failure = Failure(
                scope=Scope.SETUP,
                name="set-up",
                message=str(problem),
                details=problem.details,
                hint=problem.hint,
            )
            if failure not in self.setup_failures:
                self.setup_failures.append(failure)
        else:
            self.warnings.append(problem)

    def aside(self, **settings: Any) -> Session:
        """A session for side work, whose steps and troubles stay out of the report."""
        return evolve(
            self,
            settings=evolve(self.settings, **settings),
            warnings=[],
            setup_failures=[],
            steps=[],
            not_run=[],
        )

    def new_path(self, kind: str) -> Path:
        """An unused name in `scratch`."""
        return self.scratch / f"{kind}-{next(self._serial)}"

    def new_folder(self, kind: str) -> Path:
        (folder := self.new_path(kind)).mkdir()
        return folder

    def phase(self) -> float:
        """The deadline, on the monotonic clock, of a phase that starts now."""
        return time.monotonic() + self.settings.timeout


@contextmanager
def open_session(
    plugins: Plugins,
    options: Mapping[str, object],
    own_project: Project | None = None,
    progress: Callable[[str], None] = lambda _: None,
    cancel: threading.Event | None = None,
) -> Iterator[Session]:
    """`own_project` is the user's working copy, whose settings file is trusted."""
    settings = load(options, own_project, owned=own_project is not None)
    scratch = Path(tempfile.mkdtemp(prefix="repodoctor-")).resolve()
    try:
        yield Session(
            plugins=plugins,
            settings=settings,
            scratch=scratch,
            progress=progress,
            cancel=cancel or threading.Event(),
        )
    finally:
        folders.remove(scratch)
