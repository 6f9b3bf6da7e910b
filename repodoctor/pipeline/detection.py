"""Deciding which suites a repository has, and which of them a filter concerns."""

import os
import posixpath
import shlex
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from attrs import evolve

from repodoctor.errors import UsageError
from repodoctor.model.project import Project
from repodoctor.model.suite import Selection, Suite
from repodoctor.pipeline.session import Session

CUSTOM = "custom"
MAX_FILTER_LENGTH = 4096


def find_suites(session: Session, project: Project) -> list[Suite]:
    if command := session.settings.command:
        return [_custom_suite(session, project, command)]
    return _winners(chain.from_iterable(session.call("detect", project=project)))


def _winners(suites: Iterable[Suite]) -> list[Suite]:
    places: dict[tuple[str, str], list[Suite]] = {}
    for suite in suites:
        suite = evolve(suite, directory=posixpath.normpath(suite.directory))
        places.setdefault((suite.directory, suite.ecosystem or suite.framework), []).append(suite)
    winners: list[Suite] = []
    for rivals in places.values():
        best = min(suite.rank for suite in rivals)
        winners += dict.fromkeys(suite for suite in rivals if suite.rank == best)
    return sorted(winners, key=lambda s: (s.directory != ".", s.directory, s.rank, s.step))


def _custom_suite(session: Session, project: Project, argv: tuple[str, ...]) -> Suite:
    origin = "your test command"
    if adopted := session.call("adopt", project=project, argv=argv):
        return evolve(adopted, origin=origin)  # type: ignore[no-any-return]
    # The command may call programs that the project has installed. What stops detection is no
    # concern of a user who has overridden it.
    detected = chain.from_iterable(session.plugins.call("detect", lambda _: None, project=project))
    path = dict.fromkeys(chain.from_iterable(s.path for s in detected if s.directory == "."))
    return Suite(framework=CUSTOM, origin=origin, argv=argv, path=tuple(path))


def select(
    project: Project, suites: list[Suite], path: str | None, name: str | None
) -> list[tuple[Suite, Selection]]:
    """Pair each suite that the filters can match with its part of them."""
    for text in filter(None, (path, name)):
        if len(text) > MAX_FILTER_LENGTH or "\0" in text:
            raise UsageError(f"a filter holds at most {MAX_FILTER_LENGTH} characters, and no NUL")
    if name and any(suite.framework == CUSTOM for suite in suites):
        command = shlex.join(suites[0].argv)
        raise UsageError(f"no plugin knows how to pass a test name to `{command}`; put it there")
    whole = Selection(name=name or None)
    if not path:
        return [(suite, whole) for suite in suites]

    target = Path(os.path.realpath(project.root / path))
    if not target.is_relative_to(project.root):
        raise UsageError(f"the test path {path} is outside {project.root}")
    if not os.path.exists(target):  # noqa: PTH110
        return []
    folders = {suite: project.root / suite.directory for suite in suites}
    selected = []
    for suite, folder in folders.items():
        if folder.is_relative_to(target):
            selected.append((suite, whole))
        elif target.is_relative_to(folder) and not any(
            # The path belongs to the innermost package of its ecosystem.
            other.ecosystem == suite.ecosystem and folder in inner.parents
            for other, inner in folders.items()
            if target.is_relative_to(inner)
        ):
            selected.append((suite, evolve(whole, path=target.relative_to(folder).as_posix())))
    return selected
