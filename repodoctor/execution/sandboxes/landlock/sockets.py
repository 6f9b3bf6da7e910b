"""A loopback of the sandbox's own, made on the host's: it can connect only to what it serves."""

import errno
import ipaddress
import os
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from attrs import Factory, define

from repodoctor.execution.sandboxes.landlock.calls import Answer, Call, Verdict, borrow, refusal
from repodoctor.execution.sandboxes.landlock.files import Files

_KIND_BITS = 0xF
_MAX_ADDRESS = 128
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@define
class Sockets:
    files: Files
    doors: Mapping[tuple[str, int], int]
    """The port, on the host's 127.0.0.1, of the gateway's listener for each."""
    servers: dict[int | bytes, dict[str, tuple[int, int]]] = Factory(dict)
    """By port or abstract name: each socket that has listened there, and who last held it."""
    moved: dict[int, set[int]] = Factory(dict)
    """Where the sandbox's servers really are, for ports that the host uses itself."""

    def handlers(self) -> dict[str, Callable[[Call], Answer]]:
        return {
            "socket": _create,
            "socketpair": _create,
            "bind": self._bind,
            "listen": self._listen,
            "connect": self._connect,
            "shmat": self._share_memory,
            "shmctl": self._share_memory,
        }

    def _bind(self, call: Call) -> Answer:
        with socket.socket(fileno=call.borrow(0)) as peer:
            if peer.family == socket.AF_UNIX:
                name = _unix_name(call)
                if isinstance(name, bytes) or not (path := self.files.own(call.path(name))):
                    return Verdict.PASS
                peer.bind(str(path))
                self.files.note(path)
                return Verdict.DONE
            if peer.family == socket.AF_NETLINK:
                return Verdict.PASS
            host, port = _address(call, peer)
            if not port or _is_free(peer, host, port):
                return Verdict.PASS
            if self._port_serving(_LOOPBACK.get(host, host), port):
                if port in self.moved:
                    raise refusal(errno.EADDRINUSE)
                return Verdict.PASS
            peer.bind((_spelt_for(peer, host), 0))
            self.moved.setdefault(port, set()).add(peer.getsockname()[1])
        return Verdict.DONE

    def _listen(self, call: Call) -> Answer:
        with socket.socket(fileno=call.borrow(0)) as peer:
            peer.listen(call.integer(1))
            if not isinstance(name := peer.getsockname(), str):
                holders = self.servers.setdefault(name if isinstance(name, bytes) else name[1], {})
                holders[_link_to(peer)] = (int(call.status("Tgid")), call.integer(0))
        return Verdict.DONE

    def _connect(self, call: Call) -> Answer:
        with ExitStack() as stack:
            peer = stack.enter_context(socket.socket(fileno=call.borrow(0)))
            target: str | bytes | tuple[str, int]
            if peer.family == socket.AF_NETLINK:
                raise refusal(errno.EACCES)
            if peer.family != socket.AF_UNIX:
                host, port = self._route(*_address(call, peer))
                target = (_spelt_for(peer, host), port)
            elif isinstance(target := _unix_name(call), str):
                target = stack.enter_context(self.files.pinned(call, call.path(target)))
            elif not any(self._listening(target)):
                raise refusal(errno.ECONNREFUSED)
            held = stack.pop_all()

        def connect() -> Verdict:
            with held:
                peer.connect(target)
            return Verdict.DONE

        return connect if os.get_blocking(peer.fileno()) else connect()

    def _route(self, host: str, port: int) -> tuple[str, int]:
        host = _LOOPBACK.get(host, host)
        if door := self.doors.get((host, port)):
            return "127.0.0.1", door
        if not ipaddress.ip_address(host).is_loopback:
            raise refusal(errno.ENETUNREACH)
        if real := self._port_serving(host, port):
            return host, real
        raise refusal(errno.ECONNREFUSED)

    def _port_serving(self, host: str, port: int) -> int | None:
        for real in (port, *self.moved.get(port, ())):
            if any(_serves(server, host) for server in self._listening(real)):
                return real
        return None

    def _listening(self, name: int | bytes) -> Iterator[socket.socket]:
        """Those of the sandbox's servers that still are. The host may have taken another's port."""
        holders = self.servers.get(name, {})
        for link in list(holders):
            for holder in self._holders(link, holders.pop(link)):
                with suppress(OSError), socket.socket(fileno=borrow(*holder)) as server:
                    if _link_to(server) == link:
                        holders[link] = holder
                        if server.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                            yield server
                        break

    def _holders(self, link: str, last: tuple[int, int]) -> Iterator[tuple[int, int]]:
        yield last
        yield from self.files.family.descriptors(link)

    def _share_memory(self, call: Call) -> Answer:
        """System V segments, which PostgreSQL needs, are open to all of a user's processes."""
        for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]:
            _, segment, _, _, creator, *_ = line.split()
            if int(segment) == call.integer(0) and int(creator) in self.files.family:
                return Verdict.PASS
        raise refusal(errno.EINVAL)


def _create(call: Call) -> Answer:
    """Datagrams name their own destination, with no `connect` for us to check."""
    family, kind, protocol = call.integer(0), call.integer(1) & _KIND_BITS, call.integer(2)
    if family == socket.AF_UNIX:
        is_allowed = kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
    elif family in (socket.AF_INET, socket.AF_INET6):
        is_allowed = kind == socket.SOCK_STREAM and protocol in (0, socket.IPPROTO_TCP)
    else:
        is_allowed = family == socket.AF_NETLINK and protocol == socket.NETLINK_ROUTE
    if not is_allowed:
        raise refusal(errno.EPROTONOSUPPORT)
    return Verdict.PASS


def _raw_address(call: Call) -> bytes:
    return call.read(1, min(call.arguments[2] & 0xFFFFFFFF, _MAX_ADDRESS))


def _address(call: Call, peer: socket.socket) -> tuple[str, int]:
    raw = _raw_address(call)
    if peer.family == socket.AF_INET:
        return str(ipaddress.IPv4Address(raw[4:8])), int.from_bytes(raw[2:4])
    address = ipaddress.IPv6Address(raw[8:24])
    return str(address.ipv4_mapped or address), int.from_bytes(raw[2:4])


def _spelt_for(peer: socket.socket, host: str) -> str:
    return f"::ffff:{host}" if peer.family == socket.AF_INET6 and ":" not in host else host


def _unix_name(call: Call) -> str | bytes:
    """Bytes for an abstract name."""
    name = _raw_address(call)[2:]
    return os.fsdecode(name.partition(b"\0")[0]) if name.strip(b"\0") and name[0] else name


def _link_to(peer: socket.socket) -> str:
    return f"socket:[{os.fstat(peer.fileno()).st_ino}]"


def _serves(server: socket.socket, host: str) -> bool:
    bound = server.getsockname()[0].removeprefix("::ffff:")
    if bound == "::":
        return ":" in host or not server.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)
    return bound == host or (bound == "0.0.0.0" and ":" not in host)


def _is_free(like: socket.socket, host: str, port: int) -> bool:
    with socket.socket(like.family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if like.family == socket.AF_INET6:
            option = (socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)
            probe.setsockopt(*option, like.getsockopt(*option))
        try:
            probe.bind((_spelt_for(like, host), port))
        except OSError as error:
            return error.errno != errno.EADDRINUSE
    return True
