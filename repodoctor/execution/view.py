"""Which of the host's files a sandbox is shown."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import frozen

from repodoctor.model.sandbox import Policy, Request

USER = "user"
HOSTNAME = "sandbox"
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")
"""Open to everybody on the host. A sandbox has its own."""
_UID_FOR_ROOT = 1000
_PROGRAMS = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store")
_FACTS = ("sys/devices/system/cpu", "sys/fs/cgroup", "sys/kernel/mm/transparent_hugepage")
# Chosen one by one, as /etc also holds passwords, private keys and registry tokens.
_SETTINGS = """
    alternatives ca-certificates chromium chromium.d crypto-policies debian_version fonts gai.conf
    ImageMagick-* java* ld.so.* locale.alias localtime magic mime.types maven/m2.conf maven/logging
    os-release papersize perl php pki/ca-trust pki/java pki/tls/cert.pem pki/tls/certs
    pki/tls/openssl.cnf protocols python3* R services shells ssl/cert.pem ssl/certs ssl/openssl.cnf
    terminfo timezone
"""
# From any folder that is shown, such as a toolchain's prefix.
_CREDENTIALS = """
    credentials credentials.toml config config.toml .condarc condarc .env .netrc .npmrc pip.conf
    etc/npmrc etc/pip.conf etc/gitconfig etc/gemrc etc/ssh etc/ssl/private conf/settings.xml
"""
_SOURCES = ("/usr/src", "/usr/local/src")
_PERSONAL = (".local", ".local/share", ".config", ".cache")


@frozen(kw_only=True)
class View:
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """Within what is readable."""

    def shows(self, path: Path) -> bool:
        """Whether a path leads to the same file inside as outside."""
        return all(
            is_within(form, self.writable)
            or (is_within(form, self.readable) and not self._hides(form))
            for form in (Path(os.path.normpath(path)), Path(os.path.realpath(path)))
        )

    def _hides(self, path: Path) -> bool:
        return any(
            path.is_relative_to(secret)
            and not is_within(path, (p for p in self.readable if p.is_relative_to(secret)))
            for secret in self.hidden
        )


def view_of(policy: Policy, *, system: bool = True) -> View:
    """No path in it lies under a writable one, where the sandbox could have left a link."""
    writable = _outermost(policy.writable)
    wanted = [
        form
        for path in dict.fromkeys(policy.readable)
        if path.is_absolute() and not is_within(path, writable) and os.path.exists(path)  # noqa: PTH110
        if not is_personal(real := path.resolve())
        for form in dict.fromkeys((Path(os.path.normpath(path)), real))
        if not is_within(form, writable)
    ]
    shown = [*(_system() if system else ()), *wanted]
    # Texts, as making so many paths would take longer than starting the sandbox.
    secrets = [
        *(
            f"{folder}/{name}"
            for folder in dict.fromkeys(("/usr", "/usr/local", *map(str, wanted)))
            for name in _CREDENTIALS.split()
            if name != "config" or os.path.isfile(f"{folder}/{name}")  # noqa: PTH113
        ),
        *_SOURCES,
        str(Path.home()),
    ]
    hidden = _outermost(
        path
        for path in (Path(secret).resolve() for secret in secrets if os.access(secret, os.F_OK))
        if is_within(path, shown) and not is_within(path, writable) and path not in shown
    )
    again = (path for path in wanted if is_within(path, hidden))
    return View(readable=(*_outermost(shown), *_outermost(again)), writable=writable, hidden=hidden)


def is_personal(folder: Path) -> bool:
    """Whether it holds far more than a toolchain, as the prefix `~/.local` does."""
    home = os.path.realpath(Path.home())
    crowded = ("/etc", "/opt", "/run", "/var", *SHARED_FOLDERS, *(f"{home}/{n}" for n in _PERSONAL))
    return str(folder) in crowded or f"{home}/".startswith(f"{folder}/".replace("//", "/"))


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    text = f"{path}/"
    return any(text.startswith(f"{folder}/") for folder in folders)


def require_program(request: Request) -> None:
    """Raise as `Popen` would. A wrapper's own complaint would pass for a failed test run."""
    program = request.argv[0]
    if not request.cwd.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(request.cwd))
    folders = os.pathsep.join(str(request.cwd / part) for part in os.get_exec_path(request.env))
    if not shutil.which(str(request.cwd / program) if "/" in program else program, path=folders):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), program)


def identity() -> tuple[int, int]:
    """The user and group that processes see. Never root, which servers and tests treat apart."""
    return os.getuid() or _UID_FOR_ROOT, os.getgid() or _UID_FOR_ROOT


def own_settings(home: str, uid: int, gid: int, hostname: str) -> dict[str, str]:
    """The files that stand in for those of /etc that describe the user and the machine."""
    return {
        "passwd": f"{USER}:x:{uid}:{gid}::{home}:/bin/sh\nroot:x:0:0::/root:/bin/sh\n"
        "nobody:x:65534:65534::/nonexistent:/bin/false\n",
        "group": f"{USER}:x:{gid}:\nroot:x:0:\nnogroup:x:65534:\n",
        "hosts": f"127.0.0.1 localhost {hostname}\n::1 localhost ip6-localhost ip6-loopback\n",
        "hostname": f"{hostname}\n",
        "host.conf": "multi on\n",
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    }


def _system() -> Iterator[Path]:
    yield from filter(os.path.exists, (Path("/", name) for name in (*_PROGRAMS, *_FACTS)))
    names = sorted(Path("/etc").iterdir())
    for pattern in _SETTINGS.split():
        if pattern.endswith("*"):
            yield from (path for path in names if path.name.startswith(pattern[:-1]))
        elif os.path.exists(path := Path("/etc", pattern)):  # noqa: PTH110
            yield path


def _outermost(paths: Iterable[Path]) -> tuple[Path, ...]:
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not is_within(path, kept[-1:]):
            kept.append(path)
    return tuple(kept)
