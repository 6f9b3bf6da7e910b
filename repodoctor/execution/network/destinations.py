"""Which hosts a policy lets through, and at which addresses."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from attrs import frozen

from repodoctor.model.sandbox import Policy

WEB_PORTS = (80, 443)
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class RefusedError(OSError):
    """The policy does not allow this destination."""


@frozen
class Destination:
    host: str
    port: int

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        """As `--allow-host` takes it."""
        return self.authority.rpartition(":")[0] if self.port in WEB_PORTS else self.authority


def parse(authority: str, default_port: int) -> Destination:
    """Read `host`, `host:port` or a URL, or raise ValueError."""
    parts = urlsplit(authority if "//" in authority else f"//{authority}")
    host = (parts.hostname or "").rstrip(".")
    if not host or not all(c.isascii() and (c.isalnum() or c in "-._:*") for c in host):
        raise ValueError(f"{authority!r} names no host")
    return Destination(host, parts.port or default_port)


def listed(entries: tuple[str, ...]) -> Iterator[Destination]:
    for entry in entries:
        with suppress(ValueError):
            yield from {parse(entry, port) for port in WEB_PORTS}


def web_registries(policy: Policy) -> list[str]:
    """The names of the user's registries that are on the usual ports alone."""
    entries = set(listed(policy.hosts))
    odd = {entry.host for entry in entries if entry.port not in WEB_PORTS}
    names = {entry.host for entry in entries if entry.host[-1].isalpha()} - odd
    return sorted(name for name in names if not ({"*", ":"} & set(name) or is_loopback(name)))


def is_own_registry(policy: Policy, wanted: Destination) -> bool:
    return any(
        entry.port == wanted.port and fnmatchcase(wanted.host, entry.host)
        for entry in listed(policy.hosts)
    )


def is_named(policy: Policy, wanted: Destination) -> bool:
    """Whether the policy could allow it. Nothing else is even looked up, as a lookup tells."""
    return (
        policy.network or is_own_registry(policy, wanted) or wanted in listed(policy.public_hosts)
    )


def addresses(policy: Policy, wanted: Destination) -> list[str]:
    """Where to connect. Connecting by name would let a second lookup give another answer."""
    if not is_named(policy, wanted):
        raise RefusedError(f"{wanted} is not an allowed host")
    answers = socket.getaddrinfo(wanted.host, wanted.port, type=socket.SOCK_STREAM)
    found = [str(answer[4][0]) for answer in answers]
    if not is_own_registry(policy, wanted) and not all(map(is_public, found)):
        raise RefusedError(f"{wanted} is at a private address")
    return found


def is_loopback(host: str) -> bool:
    try:
        return _plain(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def is_public(text: str) -> bool:
    """Whether an address is on the internet, and is not this machine's own."""
    import psutil

    address = _plain(text)
    own = (card.address for cards in psutil.net_if_addrs().values() for card in cards)
    is_odd = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return address.is_global and not is_odd and str(address) not in own


def loopback_ports(policy: Policy) -> set[Destination]:
    """What the sandbox may reach on the host's loopback. No tool sends these to a proxy."""
    mirrors = {entry for entry in listed(policy.hosts) if is_loopback(entry.host)}
    return mirrors | {Destination("localhost", port) for port in policy.host_ports}


def _plain(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return ipaddress.IPv4Address(address.packed[-4:])
        return address.ipv4_mapped or address.sixtofour or address
    return address
