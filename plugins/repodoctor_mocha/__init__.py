"""Mocha, through a hook that listens beside the project's reporter."""

from pathlib import Path

from repodoctor import Command, Project, Registry, Selection, Suite, hookimpl
from repodoctor_mocha.stored import PARSERS
from repodoctor_node import adopt, detect

FRAMEWORK = "mocha"


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    for parser in PARSERS:
        registry.add_parser(parser)


@hookimpl
def repodoctor_detect(project: Project) -> list[Suite]:
    return detect(project, FRAMEWORK)


@hookimpl
def repodoctor_adopt(project: Project, argv: tuple[str, ...]) -> Suite | None:
    return adopt(project, argv, FRAMEWORK)


@hookimpl
def repodoctor_command(suite: Suite, selection: Selection, report_dir: Path) -> Command | None:
    if suite.framework != FRAMEWORK:
        return None
    from repodoctor_mocha.command import command

    return command(suite, selection, report_dir)
