"""The `go test` commands of a module's Makefile or CI workflow."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from attrs import evolve, field, frozen

from repodoctor import Command, Project
from repodoctor_go.arguments import (
    EVERYTHING,
    REPORTING_FLAGS,
    UNSTEADY_FLAGS,
    Arguments,
    read_arguments,
)
from repodoctor_go.commands import as_package
from repodoctor_golang.modules import Module, go_files, join
from repodoctor_golang.toolchain import c_compiler
from repodoctor_recipes import Step, ci_jobs, make_steps

_TARGETS = ("test", "tests", "test-unit", "unit-test", "unit-tests", "unittest", "unit", "check")
_GO = re.compile(r"go|richgo|gotip|\$\((?:which|command -v) go\)|\$[{(]?GO\w*(?::-go)?[})]?")
_LINTER = re.compile(r"\bgo (?:vet|fmt)\b|\bgofmt\b|\bgoimports\b|\bstaticcheck\b|lint\b")
# These are the user's or the sandbox's to choose.
_NOT_THE_PROJECTS = re.compile(
    r"PATH|HOME|CC|CXX|GO111MODULE|GO(?:PATH|BIN|ROOT|CACHE|MODCACHE|TOOLCHAIN|PRIVATE|OS|ARCH|FLAGS)"
    r"|GO(?:NO)?(?:PROXY|SUMDB)|GO_?VERSION|GOCOVERDIR"
)
_EXCLUSION = re.compile(r"""grep +-\w*v\w* +(?:-[Ee] +)?['"]?([\w/|\\.-]+)""")
_GENERATOR = re.compile(r"^//go:generate (.*)", re.MULTILINE)


@frozen(kw_only=True)
class Invocation:
    arguments: Arguments
    env: Mapping[str, str] = field(factory=dict, hash=False)
    origin: str = ""

    @property
    def text(self) -> str:
        return str(Command(argv=("go", "test", *self.arguments.words)))


@frozen(kw_only=True)
class Recipe:
    invocations: tuple[Invocation, ...] = (Invocation(arguments=Arguments(packages=(EVERYTHING,))),)
    builds: tuple[Command, ...] = ()
    not_run: tuple[str, ...] = ()


def find_recipe(project: Project, module: Module, test_files: list[str]) -> Recipe:
    """The first script that tests this module, or else a plain `go test ./...`."""
    for steps in _scripts(project, module):
        found = {n: call for n, s in enumerate(steps) if (call := _test(s, module, test_files))}
        if not found:
            continue
        # What always runs, and runs the most, goes first. Later ones only add to it.
        order = sorted(found, key=lambda n: (steps[n].conditional, _narrowness(found[n])))
        invocations = [found[n] for n in order]
        builds = [s for s in steps[: min(found)] if _is_needed_build(project, module, s)]
        not_run = [step.text for step in steps if _LINTER.search(" ".join(step.argv[:3]))]
        if not c_compiler() and any("race" in call.arguments.flags for call in invocations):
            not_run.append("The race detector (it needs a C compiler)")
            invocations = [evolve(i, arguments=i.arguments.without({"race"})) for i in invocations]
        return Recipe(
            invocations=tuple(invocations),
            builds=tuple(Command(argv=("go", *s.argv[1:]), env=_variables(s)) for s in builds),
            not_run=tuple(not_run),
        )
    return Recipe()


def _scripts(project: Project, module: Module) -> Iterator[list[Step]]:
    for directory in dict.fromkeys((module.directory, ".")):
        for target in _TARGETS:
            yield make_steps(project, target, directory)
    for job in ci_jobs(project):
        yield [inner for step in job.steps for inner in _through_make(project, step)]


def _through_make(project: Project, step: Step) -> Iterator[Step]:
    if step.argv[0] != "make":
        yield step
        return
    for target in step.argv[1:]:
        for inner in make_steps(project, target, step.directory):
            yield evolve(inner, env={**step.env, **inner.env})


def _test(step: Step, module: Module, test_files: list[str]) -> Invocation | None:
    """The step's test command, if it runs tests of this module on this machine."""
    words = _test_words(step.argv)
    if words is None or step.env.get("GOOS", "linux") != "linux":
        return None
    if step.env.get("GOARCH", "amd64") != "amd64" and "$" not in step.env["GOARCH"]:
        return None
    given = read_arguments([*step.env.get("GOFLAGS", "").split(), *words])
    selects_none = given.flags.get("run") and "bench" in given.flags
    if not given.runs_tests or selects_none or "exec" in given.flags:
        return None
    directory = join(step.directory, given.flags.get("C") or ".")
    if not (packages := _packages(given, directory, module, test_files)):
        return None
    unknown = {name for name, value in given.flags.items() if _is_unknown(value or "")}
    arguments = given.without(REPORTING_FLAGS | UNSTEADY_FLAGS | unknown | {"C"})
    rest = () if any(map(_is_unknown, given.rest)) else given.rest
    arguments = evolve(arguments, packages=packages, rest=rest)
    return Invocation(arguments=arguments, env=_variables(step), origin=step.origin)


def _test_words(argv: tuple[str, ...]) -> tuple[str, ...] | None:
    if _GO.fullmatch(argv[0].rpartition("/")[2]) and argv[1:2] == ("test",):
        return argv[2:]
    if (
        any("gotestsum" in word for word in argv[:3])
        and "install" not in argv
        and "get" not in argv
    ):
        return argv[argv.index("--") + 1 :] if "--" in argv else (EVERYTHING,)
    return None


def _is_unknown(word: str) -> bool:
    return bool(re.search(r"\$[({\w]|`", word))


def _packages(
    given: Arguments, directory: str, module: Module, test_files: list[str]
) -> tuple[str, ...]:
    """The command's packages that are in this module, from the module's folder."""
    named = [word for word in given.packages if not _is_unknown(word)]
    computed = [word for word in given.packages if _is_unknown(word)]
    if not named and directory == module.directory:
        excluded = [text for word in computed for text in _EXCLUSION.findall(word)]
        # With no packages at all, they may come from a variable that we could not read.
        return _all_but(excluded, module, test_files)
    packages = []
    for word in named:
        if module.path and f"{word}/".startswith(f"{module.path}/"):
            path = join(f".{word.removeprefix(module.path)}")
        else:
            path = posixpath.relpath(join("/", directory, word), join("/", module.directory))
        folder = path.removesuffix("...").rstrip("/")
        if folder in {"", "."} or any(file.startswith(f"{folder}/") for file in test_files):
            packages.append(as_package(path))
    return tuple(packages)


def _all_but(excluded: list[str], module: Module, test_files: list[str]) -> tuple[str, ...]:
    """What `go list ./... | grep -v` leaves."""
    texts = [part for text in excluded for part in text.replace("\\", "").split("|") if part]
    folders = dict.fromkeys(map(posixpath.dirname, test_files))
    kept = [f for f in folders if not any(text in join(module.path, f) for text in texts)]
    return (EVERYTHING,) if len(kept) == len(folders) else tuple(map(as_package, kept))


def _narrowness(invocation: Invocation) -> tuple[bool, bool, bool]:
    flags = invocation.arguments.flags
    return "run" in flags, "short" in flags, "race" in flags


def _variables(step: Step) -> dict[str, str]:
    return {
        name: value
        for name, value in step.env.items()
        if not _NOT_THE_PROJECTS.fullmatch(name)
        and not _is_unknown(value)
        and (name != "CGO_ENABLED" or c_compiler())
    }


def _is_needed_build(project: Project, module: Module, step: Step) -> bool:
    """Whether a step makes something for the tests, with nothing but Go and the module itself."""
    if step.directory != module.directory or step.needs_shell or step.conditional:
        return False
    if step.argv[:2] == ("go", "build"):
        return "-o" in step.argv and step.env.keys().isdisjoint({"GOOS", "GOARCH"})
    if step.argv[:2] != ("go", "generate"):
        return False
    paths = (join(module.directory, file) for file in go_files(project, module.directory))
    generators = [line for path in paths for line in _GENERATOR.findall(project.read_text(path))]
    return all(re.match(r"go run (?:\.|\S+\.go\b)", line) for line in generators)
