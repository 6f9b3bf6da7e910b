"""Carrying one connection from a sandbox to a destination that its policy allows."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from attrs import Factory, define

from repodoctor.execution.network import wire
from repodoctor.execution.network.destinations import (
    WEB_PORTS,
    Destination,
    RefusedError,
    addresses,
    is_named,
    is_own_registry,
    parse,
)
from repodoctor.execution.network.upstream import Upstream, upstream_for
from repodoctor.model.sandbox import Policy

_CONNECT_SECONDS = 30
_MAX_REFUSALS = 10
_OWN_HEADERS = ("connection:", "keep-alive:", "host:", "proxy-")


@define
class Proxy:
    policy: Policy
    refused: set[str] = Factory(set)
    servers: set[socket.socket] = Factory(set)
    """The connections that are open now."""

    def serve_http(self, client: socket.socket) -> None:
        """A request to a proxy, or one whose client took us for the web server itself."""
        (start, *headers), rest = wire.read_head(client)
        method, target, version = start.split(" ")
        with ExitStack() as stack:
            try:
                if method == "CONNECT":
                    server = stack.enter_context(self._tunnel(parse(target, 443)))
                    client.sendall(wire.head_of("HTTP/1.1 200 Connection established"))
                    server.sendall(rest)
                    wire.splice(client, server)
                else:
                    self._pass_request(client, (method, target, version), headers, rest)
            except (OSError, ValueError) as error:
                status = "403 Forbidden" if isinstance(error, RefusedError) else "502 Bad Gateway"
                body = f"repodoctor's sandbox: {error}\n".encode()
                fields = (f"Content-Length: {len(body)}", "Connection: close")
                client.sendall(wire.head_of(f"HTTP/1.1 {status}", *fields) + body)

    def serve_tls(self, client: socket.socket) -> None:
        name, hello = wire.read_server_name(client)
        with self._tunnel(parse(name, 443)) as server:
            server.sendall(hello)
            wire.splice(client, server)

    def relay(self, wanted: Destination, client: socket.socket) -> None:
        with self._connect([wanted.host], wanted.port) as server:
            wire.splice(client, server)

    def knows(self, name: str) -> bool:
        """Whether a name should resolve inside the sandbox."""
        try:
            ports = [parse(name, port) for port in WEB_PORTS]
            self._route(next((p for p in ports if is_named(self.policy, p)), ports[0]), "https")
        except OSError, ValueError:
            return False
        return True

    def _pass_request(
        self, client: socket.socket, start: tuple[str, str, str], headers: list[str], rest: bytes
    ) -> None:
        method, target, version = start
        url = urlsplit(target if "://" in target.partition("?")[0] else "")
        if url.scheme not in ("", "http"):
            raise ValueError(f"use CONNECT for {url.scheme}")
        authority = url.netloc.rpartition("@")[2] or "".join(_values(headers, "host"))
        wanted = parse(authority, 80)
        path = target.partition(url.netloc)[2] if url.netloc else target
        path = path if path.startswith("/") else f"/{path}"
        kept = [line for line in headers if not line.lower().startswith(_OWN_HEADERS)]
        # One request to a connection: the next one may be for another host.
        kept += [f"Host: {authority}", "Connection: close"]
        route = self._route(wanted, "http")
        if not isinstance(route, Upstream):
            with self._connect(route, wanted.port) as server:
                server.sendall(wire.head_of(f"{method} {path} {version}", *kept) + rest)
                wire.splice(client, server)
            return
        # The user's proxy would go wherever a second request asked, so send it exactly one.
        (size,) = _values(headers, "content-length") or ["0"]
        if _values(headers, "transfer-encoding") or not size.isdecimal():
            raise ValueError("a plain request through your proxy needs a Content-Length")
        with self._connect([route.address.host], route.address.port) as server:
            line = f"{method} http://{wanted.authority}{path} {version}"
            server.sendall(wire.head_of(line, *kept, *route.headers))
            wire.send_exactly(int(size), rest, client, server)
            wire.pump(server, client)

    @contextmanager
    def _tunnel(self, wanted: Destination) -> Iterator[socket.socket]:
        route = self._route(wanted, "https")
        if not isinstance(route, Upstream):
            with self._connect(route, wanted.port) as server:
                yield server
            return
        with self._connect([route.address.host], route.address.port) as server:
            lines = (f"CONNECT {wanted.authority} HTTP/1.1", f"Host: {wanted.authority}")
            server.sendall(wire.head_of(*lines, *route.headers))
            (status, *_), _ = wire.read_head(server)
            if status.split(" ")[1:2] != ["200"]:
                raise OSError(f"your proxy answered {status!r}")
            yield server

    def _route(self, wanted: Destination, scheme: str) -> Upstream | list[str]:
        try:
            found = addresses(self.policy, wanted)
        except RefusedError:
            if len(self.refused) < _MAX_REFUSALS:
                self.refused.add(str(wanted))
            raise
        except socket.gaierror:
            # Behind a proxy, often only the proxy can look up names on the internet.
            is_outside = "." in wanted.host and not wanted.host.endswith((".internal", ".local"))
            upstream = upstream_for(wanted, scheme)
            if upstream and (is_outside or is_own_registry(self.policy, wanted)):
                return upstream
            raise
        return upstream_for(wanted, scheme) or found

    @contextmanager
    def _connect(self, hosts: list[str], port: int) -> Iterator[socket.socket]:
        for host in hosts:
            try:
                server = socket.create_connection((host, port), _CONNECT_SECONDS)
                break
            except OSError:
                if host == hosts[-1]:
                    raise
        with server:
            server.settimeout(None)
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.servers.add(server)
            try:
                yield server
            finally:
                self.servers.discard(server)


def _values(headers: list[str], name: str) -> list[str]:
    fields = (line.partition(":") for line in headers)
    return [value.strip() for key, _, value in fields if key.strip().lower() == name]
