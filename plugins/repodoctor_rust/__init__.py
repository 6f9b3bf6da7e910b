"""The Rust ecosystem: cargo's workspaces, installs and toolchains."""

import posixpath

from repodoctor import Install, Project, Suite, hookimpl

ECOSYSTEM = "rust"
FRAMEWORK = "cargo"
MANIFEST = "Cargo.toml"


@hookimpl
def repodoctor_install(project: Project, suite: Suite) -> Install | None:
    has_manifest = project.is_file(posixpath.join(suite.directory, MANIFEST))
    if suite.ecosystem == ECOSYSTEM or (suite.ecosystem is None and has_manifest):
        from repodoctor_rust.install import plan

        return plan(project, suite)
    return None
