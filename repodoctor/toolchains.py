"""Choosing an installed toolchain that fits, or fetching one from conda-forge."""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import field, frozen
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from repodoctor.conda import Conda
from repodoctor.errors import SetupError
from repodoctor.execution.host import ask
from repodoctor.model.install import Runtime, Toolchain

_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?")


@frozen(kw_only=True)
class Installed:
    runtime: Runtime
    version: Version
    prefix: Path
    env: Mapping[str, str] = field(factory=dict, hash=False)
    fetched: bool = False

    def __str__(self) -> str:
        return f"{self.runtime.name} {self.version}"


class Toolchains:
    def __init__(self, conda: Conda) -> None:
        self._conda = conda
        self._chosen: dict[tuple[Runtime, tuple[str, ...]], Installed] = {}

    def choose(self, toolchain: Toolchain) -> Installed:
        """The one on PATH if it fits, else the newest that is installed, else a fetched one."""
        key = (toolchain.runtime, toolchain.versions)
        if key not in self._chosen:
            wanted = specifiers(toolchain)
            fitting = (
                found
                for found in _installed(toolchain.runtime)
                if any(found.version in specifier for specifier in wanted)
            )
            self._chosen[key] = next(fitting, None) or self._fetch(toolchain.runtime, wanted)
        return self._chosen[key]

    def _fetch(self, runtime: Runtime, wanted: list[SpecifierSet]) -> Installed:
        versions = " or ".join(filter(None, map(str, wanted)))
        missing = f"{runtime.name} {versions}".strip()
        hint = f"Install {missing}, and put `{runtime.program}` on PATH."
        if not runtime.packages:
            raise SetupError(f"{missing} is not installed", hint=hint)
        for specifier in wanted:
            try:
                prefix = self._conda.environment(runtime.packages, _for_conda(specifier))
                break
            except SetupError as error:
                if specifier is wanted[-1]:
                    raise type(error)(f"{missing} is not installed. {error}", hint=hint) from error
        if not (version := _version(runtime, prefix)):
            raise SetupError(f"{missing} was fetched, but does not run here", hint=hint)
        env = {name: text.format(prefix=prefix) for name, text in runtime.fetched_env.items()}
        return Installed(runtime=runtime, version=version, prefix=prefix, env=env, fetched=True)


def specifiers(toolchain: Toolchain) -> list[SpecifierSet]:
    try:
        return [SpecifierSet(text) for text in toolchain.versions or ("",)]
    except InvalidSpecifier as error:
        name = toolchain.runtime.name
        raise SetupError(f"{toolchain.origin} names no valid version of {name}") from error


def _for_conda(wanted: SpecifierSet) -> str:
    """Rebuilt from operators and digits, so that nothing else can reach the solver."""
    clauses = []
    for specifier in wanted:
        if number := re.match(r"\d+(?:\.\d+)*(?:\.\*)?", specifier.version):
            is_prefix = specifier.operator == "==" and number[0].endswith("*")
            clauses.append(("" if is_prefix else specifier.operator[:2]) + number[0])
    return ",".join(sorted(clauses)) or "*"


def _installed(runtime: Runtime) -> Iterator[Installed]:
    for prefix in _prefixes(runtime):
        if version := _version(runtime, prefix):
            yield Installed(runtime=runtime, version=version, prefix=prefix)


def _prefixes(runtime: Runtime) -> Iterator[Path]:
    if shutil.which(runtime.program):
        answer = ask(runtime.program, *runtime.prefix_args)
        if answer.ok and answer.text.strip():
            yield Path(answer.text.strip()).resolve()
    others = [
        path
        for pattern in runtime.prefixes
        for path in glob.glob(os.path.expanduser(os.path.expandvars(pattern)))  # noqa: PTH111, PTH207
    ]
    others.sort(key=lambda path: [*map(int, re.findall(r"\d+", Path(path).name))], reverse=True)
    yield from (Path(path).resolve() for path in others)


def _version(runtime: Runtime, prefix: Path) -> Version | None:
    answer = ask(str(prefix / "bin" / runtime.program), *runtime.version_args)
    found = _VERSION.search(answer.text + answer.errors) if answer.ok else None
    return Version(found[0]) if found else None
