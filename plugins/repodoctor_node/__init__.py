"""The Node ecosystem: installing packages, and what the plugins of its runners share."""

from repodoctor import Install, Output, Parser, Project, Registry, Results, Suite, hookimpl

EVENTS_FORMAT = "node-events"


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_parser(Parser(name=EVENTS_FORMAT, parse=_parse_events))


@hookimpl
def repodoctor_install(project: Project, suite: Suite) -> Install | None:
    is_unclaimed = suite.ecosystem is None and project.is_file(f"{suite.directory}/package.json")
    if suite.ecosystem != "node" and not is_unclaimed:
        return None
    from repodoctor_node.install import plan

    return plan(project, suite.directory)


def detect(project: Project, *frameworks: str) -> list[Suite]:
    """The suites of these frameworks, for their plugin's `repodoctor_detect`."""
    if not project.once(Project.manifests, "package.json"):
        return []
    from repodoctor_node.suites import all_suites

    return [suite for suite in project.once(all_suites) if suite.framework in frameworks]


def adopt(project: Project, argv: tuple[str, ...], *frameworks: str) -> Suite | None:
    """For a framework's `repodoctor_adopt`."""
    if not project.is_file("package.json"):
        return None
    from repodoctor_node.suites import adopted

    suite = adopted(project, argv)
    return suite if suite and suite.framework in frameworks else None


def _parse_events(output: Output) -> Results | None:
    from repodoctor_node.events import parse

    return parse(output)
