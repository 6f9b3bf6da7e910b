"""The user's own package indexes and certificates, from the settings of uv and pip."""

import os
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from attrs import frozen

from repodoctor import SetupError
from repodoctor_python.reading import listed, parse_ini, strings
from repodoctor_recipes.tables import table

_PYPI_HOSTS = ("pypi.org", "files.pythonhosted.org")


@frozen(kw_only=True)
class Indexes:
    env: dict[str, str]
    hosts: tuple[str, ...]
    readable: tuple[Path, ...]
    warnings: tuple[str, ...]


def user_indexes() -> Indexes:
    """Only chosen keys are taken, and never a password: a stranger's build can read them all."""
    uv, pip = _uv_settings(), _pip_settings()

    def setting(key: str, *variables: str) -> list[str]:
        given = [os.environ.get(name, "") for name in variables]
        given += [" ".join(strings(uv.get(key))), pip.get(key, "")]
        return next(filter(None, (text.split() for text in given)), [])

    default = setting("index-url", "UV_DEFAULT_INDEX", "UV_INDEX_URL")[:1]
    extra = setting("extra-index-url", "UV_INDEX", "UV_EXTRA_INDEX_URL")
    links = setting("find-links", "UV_FIND_LINKS")
    # uv allows `name=URL`.
    default, extra = ([_after_name(url) for url in urls] for urls in (default, extra))
    links = [link for link in links if "://" in link or Path(link).is_dir()]
    certificates = [file for file in setting("cert", "SSL_CERT_FILE") if Path(file).is_file()]
    is_native = uv.get("native-tls") or uv.get("system-certs")
    env = {
        "UV_DEFAULT_INDEX": " ".join(map(_public, default)),
        "UV_INDEX": " ".join(map(_public, extra)),
        "UV_FIND_LINKS": ",".join(map(_public, links)),
        "UV_INSECURE_HOST": " ".join(setting("trusted-host", "UV_INSECURE_HOST")),
        "SSL_CERT_FILE": "".join(certificates[:1]),
        "UV_NATIVE_TLS": "true" if is_native else os.environ.get("UV_NATIVE_TLS", ""),
        "UV_SYSTEM_CERTS": os.environ.get("UV_SYSTEM_CERTS", ""),
    }
    urls = [urlsplit(url) for url in (*default, *extra, *links)]
    hosts = [url.netloc.rpartition("@")[2] for url in urls if url.netloc]
    folders = [url.path for url in urls if not url.netloc]
    return Indexes(
        env={name: text for name, text in env.items() if text},
        # A mirror may send downloads on to PyPI, and uv.lock names its files there.
        hosts=tuple(dict.fromkeys([*hosts, *_PYPI_HOSTS])),
        readable=tuple(Path(path).resolve() for path in (*folders, *certificates[:1])),
        warnings=tuple(
            f"The password for the package index {url.hostname} was kept out of the sandbox."
            for url in urls
            if "@" in url.netloc
        ),
    )


def _after_name(url: str) -> str:
    name, equals, rest = url.partition("=")
    return rest if equals and "/" not in name else url


def _public(url: str) -> str:
    parts = urlsplit(url)
    if not parts.netloc:
        return str(Path(parts.path).resolve())
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _uv_settings() -> dict[str, Any]:
    settings: dict[str, Any] = {}
    files = ["/etc/uv/uv.toml", _config_home() / "uv/uv.toml", os.environ.get("UV_CONFIG_FILE")]
    for file in filter(None, files):
        with suppress(OSError, ValueError):
            config = tomllib.loads(Path(str(file)).read_text(encoding="utf-8-sig"))
            settings |= config | table(config, "pip")
    indexes = [table(index) for index in listed(settings.get("index"))]
    default = [index.get("url") for index in indexes if index.get("default")]
    extra = [
        index.get("url")
        for index in indexes
        if not index.get("default") and not index.get("explicit")
    ]
    settings["index-url"] = default or settings.get("index-url")
    settings["extra-index-url"] = [*extra, *listed(settings.get("extra-index-url"))]
    settings["trusted-host"] = settings.get("allow-insecure-host")
    return settings


def _pip_settings() -> dict[str, str]:
    """The environment wins over the files, and later files over earlier ones."""
    files = [
        "/etc/xdg/pip/pip.conf",
        "/etc/pip.conf",
        Path.home() / ".pip/pip.conf",
        Path.home() / "Library/Application Support/pip/pip.conf",
        _config_home() / "pip/pip.conf",
        Path(sys.prefix, "pip.conf"),
        os.environ.get("PIP_CONFIG_FILE"),
    ]
    settings: dict[str, str] = {}
    for file in filter(None, files):
        with suppress(OSError, ValueError, SetupError):
            config = parse_ini(Path(str(file)).read_text(encoding="utf-8-sig"), str(file))
            settings |= config.get("global", {}) | config.get("install", {})
    settings |= {name[4:]: text for name, text in os.environ.items() if name.startswith("PIP_")}
    return {name.lower().replace("_", "-"): text for name, text in settings.items()}
