"""The user's own proxy. Its credentials are added here, outside the sandbox."""

import base64
import ipaddress
from contextlib import suppress
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from attrs import field, frozen

from repodoctor.execution.network.destinations import Destination, is_loopback, parse


@frozen
class Upstream:
    address: Destination
    headers: tuple[str, ...] = field(repr=False)


def upstream_for(wanted: Destination, scheme: str) -> Upstream | None:
    """The proxy that the user's variables name for this destination, if any."""
    proxies = getproxies_environment()
    url = proxies.get(scheme) or proxies.get("all")
    if not url or is_loopback(wanted.host) or _is_exempt(wanted, proxies):
        return None
    parts = urlsplit(url if "//" in url else f"http://{url}")
    if parts.scheme != "http":
        raise OSError(f"your proxy's address starts with {parts.scheme}://; only http:// works")
    headers: tuple[str, ...] = ()
    if parts.username:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        headers = (f"Proxy-Authorization: Basic {base64.b64encode(login.encode()).decode()}",)
    try:
        return Upstream(parse(parts.netloc, 80), headers)
    except ValueError:
        raise OSError("your proxy's address is not valid") from None


def _is_exempt(wanted: Destination, proxies: dict[str, str]) -> bool:
    for entry in proxies.get("no", "").split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(wanted.host) in ipaddress.ip_network(entry.strip(), False):
                return True
    exempt = {"no": proxies.get("no", "").replace("*.", ".")}
    return bool(proxy_bypass_environment(wanted.authority, exempt))
