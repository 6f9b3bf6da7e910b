"""Where packages come from: the user's own registries, and hosts that the project names."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from attrs import frozen

from repodoctor_node.packages import Package

_PUBLIC_REGISTRY = "https://registry.npmjs.org/"
# Yarn 1 writes this name of the public registry into its lock files, and fetches from it.
_YARN_ALIAS = "registry.yarnpkg.com"
_GITHUB = ("github.com", "codeload.github.com")
_SETTING = re.compile(r"""(?m)^[ \t]*((?:@[\w.-]+:)?registry|cafile)[ \t]*=[ \t]*["']?([^\s"']+)""")
_NAMED_HOST = re.compile(
    r"""(?:resolved"?:? |resolution: "[^"\n]{0,200}?@"""
    r"""|tarball: |repo: |[Rr]egistry(?:Server)?[=: ]+|^)"""
    r""""?(?:git\+)?(?:https|ssh|git)://(?:git@)?([\w.-]+)"""
)
_GITHUB_SHORTHAND = re.compile(r"github:|[\w-][\w.-]*/[\w.-]+(?:#|$)")


@frozen(kw_only=True)
class Registries:
    env: dict[str, str]
    npmrc: str
    hosts: tuple[str, ...]
    certificates: tuple[Path, ...]


def users_registries() -> Registries:
    """Chosen keys of the user's npm settings. Credentials are never among them."""
    settings = {"registry": _PUBLIC_REGISTRY}
    path = Path(_variable("userconfig") or "~/.npmrc").expanduser()
    if path.is_file():
        settings |= _SETTING.findall(path.read_text(encoding="utf-8-sig", errors="replace"))
    settings |= {key: value for key in ("registry", "cafile") if (value := _variable(key))}
    certificate = settings.pop("cafile", None) or os.environ.get("NODE_EXTRA_CA_CERTS")
    urls = {key: re.sub(r"//[^/]*@", "//", url) for key, url in settings.items()}
    env = {"YARN_NPM_REGISTRY_SERVER": urls["registry"].rstrip("/")}
    certificates = [Path(certificate).expanduser()] if certificate else []
    if certificates:
        env["NODE_EXTRA_CA_CERTS"] = str(certificates[0])
    return Registries(
        env=env,
        npmrc="".join(f"{key}={url}\n" for key, url in urls.items()),
        hosts=tuple(dict.fromkeys((*(urlsplit(url).netloc for url in urls.values()), _YARN_ALIAS))),
        certificates=tuple(certificates),
    )


def hosts_named_by(root: Package, members: list[Package], lock: str | None) -> tuple[str, ...]:
    """Those of git and tarball dependencies, and of the project's own registries."""
    ranges = [wanted for package in (root, *members) for wanted in package.dependencies.values()]
    texts = [*ranges, *map(root.read, (".npmrc", ".yarnrc", ".yarnrc.yml", lock or ".npmrc"))]
    hosts = {host for text in texts for host in _NAMED_HOST.findall(text)}
    if "github.com" in hosts or any(map(_GITHUB_SHORTHAND.match, ranges)):
        hosts.update(_GITHUB)
    return tuple(sorted(hosts))


def _variable(key: str) -> str | None:
    return os.environ.get(f"npm_config_{key}") or os.environ.get(f"NPM_CONFIG_{key.upper()}")
