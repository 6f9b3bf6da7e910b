"""The suites of a repository: one for each module, tested as its Makefile or CI says."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from repodoctor import Project, Suite
from repodoctor_go import FRAMEWORK
from repodoctor_go.arguments import BUILD_FLAGS, Arguments, read_arguments
from repodoctor_go.commands import as_package
from repodoctor_go.recipes import Invocation, Recipe, find_recipe
from repodoctor_go.sources import declared_tests
from repodoctor_golang import ECOSYSTEM
from repodoctor_golang.install import Build
from repodoctor_golang.modules import Module, find_modules, go_files, join, read_module

RANK = 30
_CONSTRAINT = re.compile(r"^//(?:go:build| \+build) (.*)", re.MULTILINE)
_GOS_OWN_TAG = re.compile(
    r"go1\.\d+|goexperiment\..*|gc|cgo|race|unix|linux|darwin|windows|\w+bsd|dragonfly|solaris|illumos"
    r"|aix|plan9|android|ios|js|wasm|wasip1|zos|386|(?:amd|arm|loong|mips|ppc|riscv|s390)\w*"
)
_NAMED_AT_MOST = 3


def detect(project: Project) -> list[Suite]:
    modules = find_modules(project)
    if not modules and any("/" not in path for path in project.find("*_test.go")):
        modules = [read_module(project, ".")]  # A package inside a module.
    tested = {
        module: files
        for module in modules
        if (files := go_files(project, module.directory, "_test.go"))
    }
    return [
        suite
        for module in tested or modules[:1]
        for suite in _suites(project, module, tested.get(module, []))
    ]


def adopt(project: Project, argv: tuple[str, ...]) -> Suite | None:
    arguments = read_arguments(argv[2:])
    if not arguments.runs_tests or "C" in arguments.flags:
        return None
    return _suite(read_module(project, "."), Invocation(arguments=arguments), argv[0])


def _suites(project: Project, module: Module, files: list[str]) -> list[Suite]:
    recipe = find_recipe(project, module, files)
    suites: list[Suite] = []
    not_run = list(recipe.not_run)
    covered: set[str] = set()
    for invocation in recipe.invocations:
        reached = _reached(project, module, invocation.arguments, files)
        fresh = [file for file in reached if file not in covered]
        if suites and not fresh:
            not_run.append(f"{invocation.text} (it repeats tests)")
            continue
        suite = _suite(module, invocation)
        if len(fresh) < len(reached):
            suite = _only(project, module, invocation, fresh)
        suites.append(evolve(suite, step=len(suites), prepare=recipe.builds))
        covered.update(fresh)
    not_run += _left_out(module, recipe, [file for file in files if file not in covered])
    return [evolve(suites[0], not_run=tuple(dict.fromkeys(not_run))), *suites[1:]]


def _suite(module: Module, invocation: Invocation, program: str = "go") -> Suite:
    arguments = invocation.arguments
    build_flags = Arguments(flags=arguments.flags).without(arguments.flags.keys() - BUILD_FLAGS)
    return Suite(
        framework=FRAMEWORK,
        ecosystem=ECOSYSTEM,
        directory=module.directory,
        origin=invocation.origin or module.manifest,
        rank=RANK,
        argv=(program, "test", *arguments.words),
        env={**invocation.env, **({"GOWORK": "off"} if module.outside_workspace else {})},
        data={
            "module": module.path,
            "arguments": arguments,
            "build": Build(flags=build_flags.words, packages=arguments.packages),
        },
    )


def _only(project: Project, module: Module, invocation: Invocation, files: list[str]) -> Suite:
    """Narrow a command to the tests that no earlier command ran."""
    packages = tuple(dict.fromkeys(as_package(posixpath.dirname(file)) for file in files))
    narrowed = evolve(invocation, arguments=evolve(invocation.arguments, packages=packages))
    suite = _suite(module, narrowed)
    names = (name for f in files for name in declared_tests(project, join(module.directory, f)))
    return evolve(suite, data={**suite.data, "functions": tuple(dict.fromkeys(names))})


def _reached(
    project: Project, module: Module, arguments: Arguments, files: Sequence[str]
) -> list[str]:
    return [
        file
        for file in files
        if any(_matches(pattern, posixpath.dirname(file)) for pattern in arguments.packages)
        and _has_its_tags(project.read_text(join(module.directory, file)), arguments.tags)
    ]


def _matches(pattern: str, folder: str) -> bool:
    if pattern.endswith("..."):
        return f"./{folder}/".startswith(pattern.removesuffix("..."))
    return join(pattern) == join(folder or ".")


def _has_its_tags(source: str, tags: set[str]) -> bool:
    """Whether a file's build constraint names no tag at all, or one that is set."""
    constraint = _CONSTRAINT.search(source.partition("\npackage ")[0])
    needed = set(re.findall(r"(?<![!\w.])[\w.]+", constraint[1] if constraint else ""))
    own = {tag for tag in needed if not _GOS_OWN_TAG.fullmatch(tag)}
    return (
        not own or not own.isdisjoint(tags) or ("||" in (constraint or [""])[0] and own != needed)
    )


def _left_out(module: Module, recipe: Recipe, files: list[str]) -> Iterator[str]:
    if files:
        paths = [join(module.directory, file) for file in files[:_NAMED_AT_MOST]]
        more = f" and {len(files) - len(paths)} more" if len(files) > len(paths) else ""
        command = recipe.invocations[0].text
        yield f"{', '.join(paths)}{more} (not among the packages or build tags of `{command}`)"
