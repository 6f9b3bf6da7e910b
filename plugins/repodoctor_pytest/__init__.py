"""pytest, reported through a plugin of our own."""

from pathlib import Path

from repodoctor import Command, Project, Registry, Selection, Suite, hookimpl
from repodoctor_pytest.stored import PARSERS
from repodoctor_python import adopt, detect


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    for parser in PARSERS:
        registry.add_parser(parser)


@hookimpl
def repodoctor_detect(project: Project) -> list[Suite]:
    return detect(project, "pytest")


@hookimpl
def repodoctor_adopt(project: Project, argv: tuple[str, ...]) -> Suite | None:
    return adopt(project, argv, "pytest")


@hookimpl
def repodoctor_command(suite: Suite, selection: Selection, report_dir: Path) -> Command | None:
    if suite.framework != "pytest" or "invocation" not in suite.data:
        return None
    from repodoctor_pytest.command import command

    return command(suite, selection, report_dir)
