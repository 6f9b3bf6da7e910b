"""Finding a repository's Python suites."""

from repodoctor import Project, Suite
from repodoctor_python.invocation import Invocation, recognise


def find_suites(project: Project) -> list[Suite]:
    if not project.find("test_*.py", "*_test.py"):
        return []
    return [_suite(project, Invocation(framework="pytest", target=("-m", "pytest")))]


def suite_for_command(project: Project, argv: tuple[str, ...]) -> Suite | None:
    invocation = recognise(argv)
    return invocation and _suite(project, invocation)


def _suite(project: Project, invocation: Invocation) -> Suite:
    return Suite(
        framework=invocation.framework,
        ecosystem="python",
        rank=20,
        argv=invocation.argv,
        path=tuple(f"{n}/bin" for n in (".venv", "venv") if project.is_file(f"{n}/pyvenv.cfg")),
        data={"invocation": invocation, "has_coverage_threshold": False},
    )
