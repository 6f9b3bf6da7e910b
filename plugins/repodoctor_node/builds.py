"""Builds that tests need, and that the test script takes for granted."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from repodoctor_node.calls import calls_in
from repodoctor_node.packages import Package, Packages
from repodoctor_node.programs import Role
from repodoctor_node.scripts import Follower
from repodoctor_recipes import ci_jobs

_BUILD_NAMES = ("build", "compile")
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__)/.*\.[cm]?[jt]sx?$|[.-](?:test|spec)\.[cm]?[jt]sx?$"
)
_IMPORT = re.compile(r"""(?:from|require\(|import\(?)\s{0,9}['"]([^'"\n]{1,200})['"]""")
_OUTPUT_FOLDERS = frozenset({"build", "cjs", "dist", "distribution", "es", "esm", "lib", "out"})
_MAX_FILES_READ = 200


def needed_builds(packages: Packages, root: Package) -> list[tuple[Package, str]]:
    """The scripts to run, each with its package, in order."""
    members = packages.members(root)
    if _tests_start_with_build(packages, root):
        return []
    unbuilt = [
        package
        for package in (root, *members)
        if _script(package) and _is_needed(packages, root, package)
    ]
    in_ci = list(_built_by_ci(packages, root))
    if in_ci and (unbuilt or members):
        return in_ci
    if unbuilt and (script := _script(root)):
        return [(root, script)]
    return [(package, _script(package) or "") for package in _dependencies_first(unbuilt)] or in_ci


def _script(package: Package) -> str | None:
    return next((name for name in _BUILD_NAMES if name in package.scripts), None)


def _tests_start_with_build(packages: Packages, root: Package) -> bool:
    for action in Follower(packages).script(root, "test"):
        if action.role == Role.TEST:
            break
        is_build = re.search("build|compile|tsc", action.step.text)
        if action.role == Role.OTHER and is_build and action.step.directory == root.directory:
            return True
    return False


def _built_by_ci(packages: Packages, root: Package) -> Iterator[tuple[Package, str]]:
    """The builds that come before the tests in the likeliest job."""
    for job in ci_jobs(packages.project)[:1]:
        scripts = [
            call.script
            for step in job.steps
            if step.directory == root.directory
            for call in calls_in(packages, step)
            if call.packages == (root,)
        ]
        first_test = next((i for i, name in enumerate(scripts) if re.search("test|cov", name)), 0)
        builds = (name for name in scripts[:first_test] if name.startswith(_BUILD_NAMES))
        yield from (
            (root, name)
            for name in dict.fromkeys(builds)
            if not re.search("doc|site|example", name)
        )


def _is_needed(packages: Packages, root: Package, package: Package) -> bool:
    """Whether other members, or its own tests, import what only its build makes."""
    entries = list(_paths([package.manifest.get("exports"), package.manifest.get("main")]))
    lacks_entry = any(_is_missing(package, package.path(entry)) for entry in entries)
    others = (root, *packages.members(root))
    if lacks_entry and any(package.name in other.dependencies for other in others):
        return True
    prefix = "" if package.directory == "." else f"{package.directory}/"
    files = [f for f in package.project.files if f.startswith(prefix) and _TEST_FILE.search(f)]
    for file in files[:_MAX_FILES_READ]:
        for name in _IMPORT.findall(package.project.read_text(file)):
            target = (
                posixpath.normpath(f"{posixpath.dirname(file) or '.'}/{name}")
                if name[0] == "."
                else ""
            )
            if lacks_entry and (name == package.name or target == package.directory):
                return True
            if target.startswith(prefix) and _is_missing(package, target):
                return True
    return False


def _is_missing(package: Package, path: str) -> bool:
    """Whether `path` lies in a folder of build output that is not there."""
    top = posixpath.relpath(f"/{path}", f"/{package.directory}").partition("/")[0]
    is_there = package.project.is_dir(package.path(top)) or package.has(f"{top}.js")
    return top in _OUTPUT_FOLDERS and not is_there


def _paths(entry: Any) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, dict | list):
        values = [v for k, v in entry.items() if k != "types"] if isinstance(entry, dict) else entry
        for value in values:
            yield from _paths(value)


def _dependencies_first(packages: list[Package]) -> list[Package]:
    from graphlib import CycleError, TopologicalSorter

    graph = {p: [other for other in packages if other.name in p.dependencies] for p in packages}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError:
        return packages
