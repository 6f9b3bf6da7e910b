"""The user's own Go settings, and the places that they let an install reach."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import platformdirs

from repodoctor import Project

_KEYS = ("GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOINSECURE", "GOTOOLCHAIN")
# These choose what is built. Others name programs and files that a sandbox does not have.
_PORTABLE_FLAGS = re.compile(r"--?(?:buildvcs|mod|p|short|tags|trimpath|vet)(?:=|$)")
_CREDENTIALS = re.compile(r"(?<=://)[^/,| ]*@")
_DEFAULT_PROXY = "https://proxy.golang.org"
# The default proxy redirects large downloads here.
_DEFAULT_PROXY_STORAGE = "storage.googleapis.com"


def user_settings() -> dict[str, str]:
    """From the environment, else from the file that `go env -w` writes. No credentials."""
    file = Path(os.environ.get("GOENV") or platformdirs.user_config_path("go") / "env").resolve()
    lines = (line.partition("=") for line in Project(file.parent).read_text(file.name).splitlines())
    known = {key: value for key, _, value in lines} | {k: v for k, v in os.environ.items() if v}
    settings = {key: _CREDENTIALS.sub("", known[key]) for key in _KEYS if known.get(key)}
    flags = filter(_PORTABLE_FLAGS.match, known.get("GOFLAGS", "").split())
    # Without this flag, the module cache cannot be deleted.
    return settings | {"GOFLAGS": " ".join([*flags, "-modcacherw"])}


def registry_hosts(settings: Mapping[str, str]) -> tuple[str, ...]:
    """The module proxies, and the checksum database."""
    addresses = _proxies(settings)
    # The database is given as "name+key", and perhaps a URL.
    database = settings.get("GOSUMDB", "sum.golang.org").split()[-1:]
    for text in database if database != ["off"] else ():
        addresses.append(urlsplit(text if "://" in text else f"//{text.partition('+')[0]}"))
    return tuple(dict.fromkeys(address.netloc for address in addresses if address.netloc))


def registry_folders(settings: Mapping[str, str]) -> tuple[Path, ...]:
    return tuple(Path(proxy.path) for proxy in _proxies(settings) if proxy.scheme == "file")


def origin_hosts(settings: Mapping[str, str], required: Iterable[str]) -> tuple[str, ...]:
    """The hosts of those required modules that Go fetches without a proxy."""
    private = settings.get("GONOPROXY") or settings.get("GOPRIVATE", "")
    patterns = ["*"] if settings.get("GOPROXY") == "direct" else private.split(",")
    hosts = [
        path.partition("/")[0]
        for path in required
        if any(fnmatchcase(f"{path}/", f"{pattern.rstrip('/')}/*") for pattern in patterns)
    ]
    if urlsplit(_DEFAULT_PROXY).netloc in registry_hosts(settings):
        hosts.append(_DEFAULT_PROXY_STORAGE)
    return tuple(dict.fromkeys(hosts))


def _proxies(settings: Mapping[str, str]) -> list[SplitResult]:
    return [urlsplit(text if "://" in text else f"https://{text}") for text in _listed(settings)]


def _listed(settings: Mapping[str, str]) -> Iterator[str]:
    for text in re.split(r"[,|]", settings.get("GOPROXY", _DEFAULT_PROXY)):
        if text.strip() not in {"", "direct", "off"}:
            yield text.strip()
