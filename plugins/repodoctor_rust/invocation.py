"""A `cargo test` command line, taken apart so that its parts can be changed."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from attrs import evolve, frozen

from repodoctor_rust.workspaces import Package, Workspace

Option = tuple[str, ...]
"""A flag, with its value if it takes one."""

_ALIASES = {"--package": "-p", "-F": "--features", "--all": "--workspace", "-r": "--release"}
_TAKES_VALUE = frozenset(
    """
    -p --exclude --features --bin --test --example --bench --profile --target --target-dir
    --manifest-path --config --color --message-format -j --jobs -Z
    --skip --test-threads --format --logfile --shuffle-seed
    """.split()  # noqa: SIM905
)
_PACKAGE_FLAGS = frozenset({"-p", "--workspace", "--exclude"})
_FEATURE_FLAGS = frozenset({"--features", "--all-features", "--no-default-features"})
_TARGET_FLAG = re.compile(r"--(?:lib|doc|all-targets|(?:bin|test|example)s?|bench(?:es)?)")
# These change only what is printed, or how far a failing run goes. We decide both.
_PRESENTATION = re.compile(
    r"-v+|-q|--(?:verbose|quiet|color|message-format|no-fail-fast|fail-fast|no-?capture"
    r"|show-output|format|logfile|report-time)"
)


@frozen(kw_only=True)
class Invocation:
    program: str = "cargo"
    toolchain: str | None = None
    """What follows `+`."""
    packages: tuple[Option, ...] = ()
    features: tuple[Option, ...] = ()
    targets: tuple[Option, ...] = ()
    options: tuple[Option, ...] = ()
    """Cargo's other options."""
    harness: tuple[Option, ...] = ()
    """The options after `--`."""
    filters: tuple[str, ...] = ()

    @property
    def build_arguments(self) -> tuple[str, ...]:
        return tuple(chain(*self.packages, *self.features, *self.targets, *self.options))

    @property
    def test_arguments(self) -> tuple[str, ...]:
        words = (*chain(*self.harness), *self.filters)
        return ("--", *words) if words else ()

    @property
    def argv(self) -> tuple[str, ...]:
        return (self.program, "test", *self.build_arguments, *self.test_arguments)

    @property
    def named_features(self) -> list[str]:
        return re.findall(r"[^\s,]+", " ".join(values(self.features, "--features")))

    def selected(self, workspace: Workspace, directory: str) -> tuple[Package, ...]:
        """The packages that this tests when it is started in `directory`."""
        if ("--workspace",) in self.packages:
            excluded = _named(workspace, values(self.packages, "--exclude"))
            return tuple(package for package in workspace.packages if package not in excluded)
        if self.packages:
            return _named(workspace, values(self.packages, "-p"))
        return workspace.implied(directory)

    def only(self, package: Package) -> Invocation:
        """The same for one package, less the features that belong to others."""
        features = [option for option in self.features if option[0] != "--features"]
        if known := [*filter(package.knows_feature, self.named_features)]:
            features.append(("--features", ",".join(known)))
        return evolve(self, packages=(("-p", package.name),), features=tuple(features))


def read_invocation(argv: Sequence[str]) -> Invocation | None:
    """None unless `argv` is a `cargo test` that runs tests."""
    if not argv or posixpath.basename(argv[0]) != "cargo":
        return None
    words = list(argv[1:])
    toolchain = words.pop(0)[1:] if words and words[0].startswith("+") else None
    end = words.index("--") if "--" in words else len(words)
    own, positional = _split(words[:end])
    harness, filters = _split(words[end + 1 :])
    if positional[:1] not in (["test"], ["t"]) or ("--no-run",) in own or ("--list",) in harness:
        return None
    packages = tuple(option for option in own if option[0] in _PACKAGE_FLAGS)
    own = [option for option in own if option != ("--features", "")]
    features = tuple(option for option in own if option[0] in _FEATURE_FLAGS)
    targets = tuple(option for option in own if _TARGET_FLAG.fullmatch(option[0]))
    return Invocation(
        program=argv[0],
        toolchain=toolchain,
        packages=packages,
        features=features,
        targets=targets,
        options=tuple(option for option in own if option not in packages + features + targets),
        harness=tuple(option for option in harness if option[0] != "-Z"),
        filters=(*positional[1:], *filters),
    )


def values(options: Iterable[Option], flag: str) -> list[str]:
    return [value for name, *given in options if name == flag for value in given]


def _split(words: list[str]) -> tuple[list[Option], list[str]]:
    """The options that matter, and the other words."""
    options = [*_options(iter(words))]
    flags = [option for option in options if option[0].startswith("-")]
    return (
        [option for option in flags if not _PRESENTATION.fullmatch(option[0])],
        [option[0] for option in options if option[0] and option not in flags],
    )


def _options(words: Iterator[str]) -> Iterator[Option]:
    for word in words:
        if word.startswith("--") and "=" in word:
            flag, _, value = word.partition("=")
            flag = _ALIASES.get(flag, flag)
            yield (flag, value) if flag in _TAKES_VALUE else (word,)
        elif re.match(r"-[pFjZ].", word):
            yield _ALIASES.get(word[:2], word[:2]), word[2:].removeprefix("=")
        elif (flag := _ALIASES.get(word, word)) in _TAKES_VALUE:
            yield flag, next(words, "")
        else:
            yield (flag,)


def _named(workspace: Workspace, specs: list[str]) -> tuple[Package, ...]:
    patterns = [re.split("[@:]", spec)[0] for spec in specs]
    return tuple(p for p in workspace.packages if any(fnmatchcase(p.name, s) for s in patterns))
