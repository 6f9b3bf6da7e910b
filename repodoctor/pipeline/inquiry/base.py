"""The base commit's own results."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from attrs import astuple, evolve, frozen

from repodoctor.errors import SetupError
from repodoctor.model.case import Case, Failure, Status
from repodoctor.pipeline.copy import Copy
from repodoctor.pipeline.suite_run import SuiteRun
from repodoctor.pipeline.testing import Job, prepare, run_jobs
from repodoctor.reports.causes import gist
from repodoctor.reports.comparison import steady_name
from repodoctor.reports.redaction import Redactor


@frozen
class Entry:
    """A test or an error, in a form that compares across commits."""

    name: str
    status: str
    suite: str
    is_error: bool
    message: str


Entries = dict[str, Entry]


class Base:
    """Checked out and installed only when its results are not cached, or need a rerun."""

    def __init__(self, head: Copy, commit: str, stack: ExitStack) -> None:
        self.commit = commit
        self.session = head.session.aside()
        self._head = head
        self._stack = stack
        self._entries: Entries | None = None
        self._built = False

    @cached_property
    def _installed(self) -> tuple[Copy, list[Job]]:
        copy = self._stack.enter_context(
            self._head.workshop.copy(self.session, self.commit, "base")
        )
        return copy, copy.install()

    def jobs(self) -> list[Job]:
        """Ready for reruns."""
        _, jobs = self._installed
        if not self._built:
            prepare(jobs, self.session.phase())
            self._built = True
        return jobs

    def entries(self) -> Entries:
        """Raises SetupError if the base has no results at all."""
        head, settings = self._head, self.session.settings
        if not settings.cache:
            return self._run()[0]
        tools = [str(tool) for tools in head.tools.values() for tool in tools]
        # The outcome of a test can depend on the date.
        place = (head.workshop.source.location, self.commit, time.strftime("%F"))
        relevant = astuple(evolve(settings, reruns=None, budget=None, timeout=0), recurse=False)
        key = (place, head.workshop.sandbox.name, tools, relevant)

        def build(folder: Path) -> None:
            self._entries, is_whole = self._run()
            if not is_whole:
                raise _NotWorthKeeping
            rows = {key: astuple(entry) for key, entry in self._entries.items()}
            (folder / "results.json").write_text(json.dumps(rows))

        label = f"results of {head.workshop.source.location} at {self.commit[:10]}"
        with suppress(_NotWorthKeeping):
            folder = head.workshop.supplies.cache.shared(key, label, build)
            rows = json.loads((folder / "results.json").read_bytes())
            return {key: Entry(*row) for key, row in rows.items()}
        return self._entries or {}

    def _run(self) -> tuple[Entries, bool]:
        copy, jobs = self._installed
        runs = [run for _, run in run_jobs(self.session, jobs)]
        self._built = True
        problems = self.session.setup_failures
        if problems and not runs:
            raise SetupError(problems[0].message)
        is_whole = not problems and not any(run.stopped for run in runs)
        if not is_whole:
            self._head.session.warnings.append(
                "The base did not run to its end, so failures that it never reached count as new."
            )
        return {key: entry for key, entry, _ in index(runs, copy)}, is_whole


class _NotWorthKeeping(Exception):
    pass


def index(runs: Sequence[SuiteRun], copy: Copy) -> Iterator[tuple[str, Entry, Case | Failure]]:
    """Each test and error of the runs, with a key that is the same on another commit."""
    clean = Redactor(copy.session.settings.env, copy.project.root).text
    suites = _numbered((f"{run.suite.framework} {run.suite.directory}", run) for run in runs)
    for suite, run in suites:
        cases = ((f"{c.group} {c.file} {steady_name(c)}", c) for c in run.cases)
        for key, case in _numbered(cases):
            message = gist(clean(case.failure.message)) if case.failure else ""
            yield f"{suite} {key}", Entry(case.name, case.status, suite, False, message), case
        for key, error in _numbered((f"{e.scope} {e.file} {e.name}", e) for e in run.errors):
            entry = Entry(error.name, Status.FAILED, suite, True, gist(clean(error.message)))
            yield f"{suite} error {key}", entry, error


def _numbered[T](items: Iterable[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    seen: Counter[str] = Counter()
    for key, item in items:
        seen[key] += 1
        yield f"{key} #{seen[key]}", item
