"""Which files are the code under test, and which decide what the tests say."""

import re
import sys
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import PurePosixPath

from repodoctor.ai.gate.embedded import IN_SOURCE, has_doctests
from repodoctor.ai.gate.lexing import language, without_comments
from repodoctor.model.report import Report


class Role(StrEnum):
    SOURCE = "source"
    TEST = "a test, or a test's helper or data"
    SETTINGS = "part of the settings, the dependencies or the tools"


_SETTINGS = re.compile(
    r"""(?xi) (?:^|/) (?: \. | (?:node_modules|vendor|site-packages|__pycache__)/
    | [^/]*\.(?:dist|egg)-info/ | requirements/
    | (?: (?:conftest|noxfile|sitecustomize|usercustomize|runtests)\.py
        | (?:pytest|tox|setup|unittest|nose2?)\.(?:ini|cfg|toml) | pipfile | environment\.ya?ml
        | (?:pyproject|repodoctor|cargo|uv|poetry|hatch|nextest|bunfig)\.toml | rust-toolchain[^/]*
        | [^/]*(?:requirements|constraints)[^/]*\.(?:txt|in) | [^/]*\.(?:pth|pyc|lock|mk|gradle)
        | (?:package(?:-lock)?|npm-shrinkwrap|[jt]sconfig[^/]*|turbo|nx|lerna)\.json | mocha\.opts
        | (?:jest|vitest|vite|babel|ava|mocha|karma|playwright|webpack|rollup|tsup|swc)
          [.-](?:[^/]*\.)?(?:conf|config|setup|workspace|projects|preset)\b[^/]*
        | pnpm-[^/]*\.yaml | go\.(?:mod|sum|work) | pom\.xml | (?:gnu)?makefile | justfile
        | taskfile\.ya?ml | (?:docker-)?compose[^/]*\.ya?ml
    )$ )"""
)
_TEST_FOLDER = re.compile(
    r"""(?xi) _*(?:(?:unit|integration|e2e)[-_]?)?tests?(?:[-_]?(?:data|utils?|helpers?|support))?_*
    | _*(?:fixtures?|mocks|goldens?)_* | __snapshots__ | cassettes"""
)
# Folders of these names are source in some projects.
_MAY_HOLD_TESTS = ("spec", "specs", "testing", "e2e", "t")
_TEST_NAME = re.compile(
    r"""(?x) (?i: (?:^|[._-]) (?:tests?|test(?:utils?|helpers?|data)|fixtures?) [._-]
    | \.(?:spec|mock|approved|test-d)\. | _spec\.rb$ | \.(?:snap|snapshot|ambr|golden|feature)\b )
    | [a-z](?:Tests?|TestUtils?|Spec(?=\.(?:java|kt|scala)))\. | ^test[A-Z]"""
)
_EXPECTATION = re.compile(r"(?i)(?<![a-z])(?:expected|golden|snapshots?|baselines?)(?![a-z])")
_USES_A_TEST_LIBRARY = re.compile(
    r"""(?xm) ^(?:import|from)\ (?:pytest|unittest)\b | ^(?:import)?\s*"testing"$
    | ^\#!\[cfg\(test\)\] | ^\s*(?:describe|it|test|beforeEach|afterEach)\(\s*["'`(]
    | (?:from\ |require\()["'](?:vitest|chai|ava|tape?|node:test|@jest/globals)["']"""
)
_HELPER_NAME = re.compile(
    r"(?i)helper|assert|matcher|(?<![a-z])(?:support|checks?|expect(?:ations?)?|verify)(?![a-z])"
)
_ASSERTS = re.compile(r"\bassert|\bAssertionError\b|(?<!\.)\bexpect\(")
_LOADED_BY_THE_RUNNER = re.compile(
    r"""(?x) \b(?: setupFiles\w* | global(?:Setup|Teardown) | testEnvironment | testRunner
    | snapshotSerializers | reporters? | pytest_plugins | file ) ["']? \s*[:=]\s* (\[[^\]]*\]|.*)
    | (?: --require | --import | (?<![\w-])-[rp] ) (?:[\ =]|["'],\s*)(\S+) | \b(?:sh|bash)\ (\S+)"""
)
_SUBMODULE = re.compile(r"(?m)^\s*path\s*=\s*(.*\S)")
_RUNNER_MODULES = frozenset({"pytest", "_pytest", "py", "pluggy", "iniconfig", "hypothesis"})


class Roles:
    def __init__(self, texts: Mapping[str, str], baseline: Report) -> None:
        self._texts = texts
        self._commands = " ".join(suite.command for suite in baseline.suites)
        self._with_tests = {c.file for suite in baseline.suites for c in suite.cases if c.file}

    def of(self, path: str) -> Role:
        if self._is_setting(path):
            return Role.SETTINGS
        return Role.TEST if self._is_test(path) or self._is_test_data(path) else Role.SOURCE

    @cached_property
    def tests(self) -> dict[str, str]:
        """The code of the tests and their helpers, by path."""
        return {p: text for p, text in self._texts.items() if language(p) and self._is_test(p)}

    def _is_setting(self, path: str) -> bool:
        file = PurePosixPath(path)
        # Away from a manifest, these are modules like any other.
        if file.name == "build.rs" and str(file.with_name("Cargo.toml")) in self._texts:
            return True
        if file.name in ("setup.py", "manage.py") and not self._is_package(file.parent):
            return True
        submodules = _SUBMODULE.findall(self._texts.get(".gitmodules", ""))
        if any(map(file.is_relative_to, submodules)):
            return True
        if _SETTINGS.search(path) or self._shadows_a_module(path):
            return True
        return self._is_run(path) and not self._is_test(path) and not self._has_own_tests(path)

    def _is_run(self, path: str) -> bool:
        """Whether the test command names it, or the settings have the runner load it."""
        stem = str(PurePosixPath(path).with_suffix(""))
        spellings = (path, stem, stem.replace("/", ".")) if path in self._texts else ()
        named = set(re.findall(r"\w[\w./-]*", self._commands))
        return path in named or not self._loaded.isdisjoint(spellings)

    @cached_property
    def _loaded(self) -> set[str]:
        loaded = set()
        for path, text in self._texts.items():
            if _SETTINGS.search(path) and not path.startswith(".github/"):
                folder = PurePosixPath(path).parent
                values = " ".join(map(" ".join, _LOADED_BY_THE_RUNNER.findall(text)))
                if "mocha" in path:
                    values += text
                loaded |= {str(folder / word) for word in re.findall(r"\w[\w./-]*", values)}
        return loaded

    def _shadows_a_module(self, path: str) -> bool:
        """A new top-level pytest.py or json/ would be imported in place of the real one."""
        if language(path) != "python" or path in self._texts:
            return False
        file = PurePosixPath(path)
        top = next(p for p in (file, *file.parents) if not self._is_package(p.parent) or not p.name)
        top = top.parent if top.stem == "__init__" else top
        is_new = not self._is_package(top)
        return is_new and (top.stem in sys.stdlib_module_names or top.stem in _RUNNER_MODULES)

    def _is_package(self, folder: PurePosixPath) -> bool:
        return str(folder / "__init__.py") in self._texts

    def _is_test(self, path: str) -> bool:
        file = PurePosixPath(path)
        if self._is_named_as_test(path):
            return True
        if self._has_own_tests(path):
            return False
        if path in self._with_tests and language(path) != "rust":
            return True
        code = without_comments(path, self._texts.get(path, "")) if language(path) else ""
        if _USES_A_TEST_LIBRARY.search(code) or path in self._test_modules:
            return True
        is_helper = _HELPER_NAME.search(file.stem) and _ASSERTS.search(code)
        return bool(is_helper) and language(path) != "rust" and not self._is_imported(file)

    def _is_imported(self, file: PurePosixPath) -> bool:
        """By anything but a test."""
        stem = re.escape(file.stem)
        statement = re.compile(rf"(?m)(?:^\s*(?:from|import)\b|\brequire\().*\b{stem}\b")
        importers = (p for p, text in self._texts.items() if language(p) and statement.search(text))
        return not all(
            self._is_named_as_test(p) or p in self._with_tests or _SETTINGS.search(p)
            for p in importers
            if not _HELPER_NAME.search(PurePosixPath(p).stem)
        )

    def _is_named_as_test(self, path: str) -> bool:
        file = PurePosixPath(path)
        return bool(_TEST_NAME.search(file.name)) or any(map(self._is_test_folder, file.parents))

    def _is_test_folder(self, folder: PurePosixPath) -> bool:
        if folder.name.lower() in _MAY_HOLD_TESTS:
            return any(path.startswith(f"{folder}/") for path in self._with_tests)
        return bool(_TEST_FOLDER.fullmatch(folder.name))

    def _has_own_tests(self, path: str) -> bool:
        """Whether it is source with tests inside, which `embedded` watches over."""
        text = self._texts.get(path, "")
        if language(path) == "python":
            return has_doctests(text) and not re.search(r"(?m)^\s*def test_", text)
        if language(path) == "rust":
            return "#[cfg(test)]" in text and path not in self._test_modules
        return IN_SOURCE in text

    @cached_property
    def _test_modules(self) -> set[str]:
        """The files behind Rust's `#[cfg(test)] mod name;`."""
        declaration = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S*\s+)?mod\s+(\w+)\s*;")
        return {
            f"{folder / name}{ending}"
            for file in map(PurePosixPath, self._texts)
            if file.suffix == ".rs"
            for name in declaration.findall(self._texts[str(file)])
            for folder in (file.parent, file.with_suffix(""))
            for ending in (".rs", "/mod.rs")
        }

    def _is_test_data(self, path: str) -> bool:
        """A file that a test names, by itself, its folder or a pattern, and the source does not."""
        file = PurePosixPath(path)
        if language(path):
            return file.stem.lower().startswith(("expected", "golden"))
        if _EXPECTATION.search(path):
            return True
        users = (p for p, text in self._texts.items() if language(p) and file.name in text)
        if any(self.of(p) == Role.SOURCE and not self._has_own_tests(p) for p in users):
            return False
        names = [file.name, f"*{file.suffix or file.name}"]
        if not any(language(p) and PurePosixPath(p).parent == file.parent for p in self._texts):
            names += filter(None, [file.parent.name])
        mention = re.compile(rf"""["'`/](?:{"|".join(map(re.escape, names))})["'`/]""")
        readers = (t for p, t in self._texts.items() if p in self.tests or self._has_own_tests(p))
        return any(map(mention.search, readers))
