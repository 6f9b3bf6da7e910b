"""What an installed program needs to have shown, judged by the shape of its folders.

Nothing is run to find out, and no link is followed that a sandbox could have made.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path

from attrs import field, frozen

from repodoctor.execution.view import is_personal, is_within

_LIBRARIES = ("lib", "lib64", "libexec")
_PARTS = "bin sbin lib lib64 libexec include share boot conf jmods jre release pyvenv.cfg ssl"
_MANAGER_PARTS = "bin libexec lib shims plugins versions installs version"
_PERSONAL_PARTS = ("lib/node_modules", "include/node", "lib/libpython*", "lib/python3*")
_SYSTEM = tuple(map(Path, ("/usr", "/bin", "/etc")))
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_BUILD_TOOLS = "cc c++ gcc g++ clang gfortran ld make cmake ninja pkg-config git java"
_HANDS_OVER = re.compile(r"""(?m)^\s*exec ["']?(/[^\s"'$]+)""")


@frozen
class Needs:
    paths: tuple[Path, ...] = ()
    env: Mapping[str, str] = field(factory=dict, hash=False)
    """Variables that lead it to those paths, now that the home folder is another."""

    def __or__(self, other: Needs) -> Needs:
        return Needs(tuple(dict.fromkeys((*self.paths, *other.paths))), {**self.env, **other.env})


def of_prefix(prefix: Path, programs: Iterable[str]) -> Needs:
    """For a toolchain whose prefix is known. Of one like `~/.local`, only the toolchain itself."""
    if not is_personal(prefix):
        return Needs((prefix,)) | _of_base(prefix)
    libraries = [path for pattern in _PERSONAL_PARTS for path in prefix.glob(pattern)]
    launchers = (file for file in prefix.glob("bin/*") if is_within(file.resolve(), libraries))
    return Needs(_existing(*(prefix / "bin" / name for name in programs), *launchers, *libraries))


def of_folder(folder: Path) -> Needs:
    """For a folder of programs, or nothing if it is no toolchain's, as `~/bin` is not."""
    prefix = folder.parent
    if is_personal(prefix) or not os.path.isdir(folder):  # noqa: PTH112
        return Needs()
    if folder.name == "shims" and _existing(prefix / "versions", prefix / "installs"):
        return Needs(_parts(prefix, _MANAGER_PARTS) + _existing(*prefix.glob("*.d")))
    if folder.name == "bin" and _existing(folder / "rustup"):
        home = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
        return Needs(
            (folder, *_parts(home, "toolchains settings.toml update-hashes")),
            {"RUSTUP_HOME": str(home)},
        )
    if folder.name == "bin" and _existing(prefix / "pkg/tool"):
        return Needs((prefix,))
    if folder.name == "bin" and _existing(*(prefix / name for name in _LIBRARIES)):
        # A project's folder can have this shape too, so show only the usual parts.
        sysroots = prefix.glob("*-linux-*")
        return Needs((*_parts(prefix, _PARTS), *sysroots)) | _of_base(prefix)
    return Needs()


def of_program(program: Path, *, alone_too: bool) -> Needs:
    """For a program, the links that lead to it, and what a script starts.

    One that belongs to no toolchain is shown only if anyone can read it, or with `alone_too`.
    """
    needs = Needs()
    for file in _involved(program):
        found = of_folder(file.parent)
        if not found.paths and (alone_too or _is_public(file)):
            found = Needs((file,))
        needs |= found
    return needs


def of_build_tools() -> Needs:
    """The system's compilers are often links or wrappers, whose real files lie elsewhere."""
    found = (shutil.which(name, path=_SYSTEM_PATH) for name in _BUILD_TOOLS.split())
    files = (file for program in filter(None, found) for file in _involved(Path(program)))
    folders = dict.fromkeys(file.parent for file in files if not is_within(file, _SYSTEM))
    return reduce(or_, map(of_folder, folders), Needs())


def _of_base(prefix: Path) -> Needs:
    """A virtual environment needs the interpreter that it was made from."""
    needs = Needs()
    if _existing(prefix / "pyvenv.cfg"):
        for file in _links(prefix / "bin/python"):
            if not _existing(file.parent.parent / "pyvenv.cfg"):
                needs |= Needs((file,)) | of_folder(file.parent)
    return needs


def _involved(program: Path) -> Iterator[Path]:
    files = [*_links(program)]
    return chain(files, *map(_links, _started_by(program) if files else ()))


def _links(file: Path) -> Iterator[Path]:
    while os.path.isfile(file) and os.access(file, os.X_OK):  # noqa: PTH113
        folder = file.parent.resolve()
        yield from dict.fromkeys((file, folder / file.name))
        if not file.is_symlink():
            return
        file = Path(os.path.normpath(folder / file.readlink()))


def _started_by(script: Path) -> Iterator[Path]:
    """Its interpreter, and the program that it wraps."""
    try:
        with script.open("rb") as file:
            text = os.fsdecode(file.read(2048)) if file.read(2) == b"#!" else ""
    except OSError:
        return
    yield from map(Path, _HANDS_OVER.findall(text))
    words = text.partition("\n")[0].split()
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if not word.startswith("-") and "=" not in word]
    if words and (found := shutil.which(words[0])):
        yield Path(found).absolute()


def _is_public(file: Path) -> bool:
    is_open = all(folder.stat().st_mode & stat.S_IXOTH for folder in file.parents)
    return (
        is_open
        and bool(file.stat().st_mode & stat.S_IROTH)
        and not file.is_relative_to(Path.home())
    )


def _parts(prefix: Path, names: str) -> tuple[Path, ...]:
    return _existing(*(prefix / name for name in names.split()))


def _existing(*paths: Path) -> tuple[Path, ...]:
    return tuple(filter(os.path.exists, paths))
