"""Maven Surefire for repodoctor."""

import shlex
from pathlib import Path

from repodoctor import Command, Install, InstallStep, Project, Selection, Suite, hookimpl

_MAVEN = ("mvn", "--batch-mode")
_CENTRAL = "repo.maven.apache.org"


@hookimpl
def repodoctor_detect(project: Project) -> list[Suite] | None:
    if not project.is_file("pom.xml"):
        return None
    modules = [Path(pom).parent for pom in project.manifests("pom.xml")]
    return [Suite(framework="maven", ecosystem="java", origin="pom.xml", data={"modules": modules})]


@hookimpl
def repodoctor_command(suite: Suite, selection: Selection) -> Command | None:
    if suite.framework != "maven":
        return None
    argv = (*_MAVEN, "test", "-Dmaven.test.failure.ignore", *_filter(selection))
    return Command(
        argv=argv,
        format="junit",
        report_files=tuple(module / "target/surefire-reports" for module in suite.data["modules"]),
        display=shlex.join(("mvn", "test", *_filter(selection)[:1])),
    )


def _filter(selection: Selection) -> tuple[str, ...]:
    """Surefire takes `Class#method` patterns, where `*` matches anything."""
    if selection.tests:
        methods = (
            (case.group, case.name.removeprefix(f"{case.group}.")) for case in selection.tests
        )
        pattern = ",".join(f"{group}#{name.partition('(')[0]}" for group, name in methods)
    elif selection.path or selection.name:
        path = (selection.path or "").partition("src/test/java/")[2]
        name = "".join(c if c.isalnum() else "?" for c in selection.name or "")
        pattern = (path if path.endswith(".java") else f"{path}/**".lstrip("/")) + f"#*{name}*"
    else:
        return ()
    return (f"-Dtest={pattern}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")


@hookimpl
def repodoctor_install(suite: Suite) -> Install | None:
    if suite.ecosystem != "java":
        return None
    # Surefire fetches its provider only when it has a test class, so run them all for no method.
    fetch = (*_MAVEN, "test", *_filter(Selection(name="no such test")))
    return Install(
        origin="pom.xml",
        steps=(InstallStep(commands=(Command(argv=fetch),)),),
        hosts=(_CENTRAL,),
        # Java does not read $HOME.
        env={"MAVEN_OPTS": "-Dmaven.repo.local=.m2"},
        caches=(".m2",),
    )
