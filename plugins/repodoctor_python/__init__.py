"""The Python ecosystem: installs through uv, and all that its test runners share."""

from repodoctor import Install, Output, Parser, Project, Registry, Results, Suite, hookimpl

ECOSYSTEM = "python"


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_parser(Parser(name="python-events", parse=_parse))


@hookimpl
def repodoctor_install(project: Project, suite: Suite) -> Install | None:
    if suite.ecosystem not in {ECOSYSTEM, None}:
        return None
    from repodoctor_python.install import plan

    return plan(project, suite)


def detect(project: Project, framework: str) -> list[Suite]:
    """The suites of one runner."""
    if not any(path.endswith(".py") for path in project.files):
        return []
    from repodoctor_python.discovery import find_suites

    return [suite for suite in project.once(find_suites) if suite.framework == framework]


def adopt(project: Project, argv: tuple[str, ...], framework: str) -> Suite | None:
    """A suite for the user's own command, if it starts this runner."""
    from repodoctor_python.discovery import suite_for_command

    suite = suite_for_command(project, argv)
    return suite if suite and suite.framework == framework else None


def _parse(output: Output) -> Results | None:
    from repodoctor_python.events import parse

    return parse(output)
