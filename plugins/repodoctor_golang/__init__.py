"""The Go ecosystem: modules, workspaces, toolchains and the install."""

from repodoctor import Install, Project, Suite, hookimpl

ECOSYSTEM = "go"


@hookimpl
def repodoctor_install(project: Project, suite: Suite) -> Install | None:
    is_unclaimed = suite.ecosystem is None and project.is_file(f"{suite.directory}/go.mod")
    if suite.ecosystem != ECOSYSTEM and not is_unclaimed:
        return None
    from repodoctor_golang.install import plan

    return plan(project, suite)
