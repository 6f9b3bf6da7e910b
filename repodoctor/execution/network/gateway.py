"""The ports that a sandbox finds on its loopback, and what answers at each."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from repodoctor.execution.network import REFUSAL, has_way_out, wire
from repodoctor.execution.network.destinations import loopback_ports, web_registries
from repodoctor.execution.network.proxy import Proxy
from repodoctor.model.sandbox import Policy

Door = tuple[str, int]
"""An address and a port inside the sandbox."""

ADDRESS = "127.0.0.53"
PROXY_DOOR = (ADDRESS, 29283)
_RESOLVER = f"nameserver {ADDRESS}\noptions use-vc\n"
_MAX_CONNECTIONS = 400


class Gateway:
    def __init__(self, policy: Policy) -> None:
        self.proxy = proxy = Proxy(policy)
        self.doors: dict[Door, Callable[[socket.socket], None]] = {}
        if has_way_out(policy):
            self.doors = {
                PROXY_DOOR: proxy.serve_http,
                # For programs that ignore proxy variables, every allowed name leads to us.
                (ADDRESS, 53): partial(wire.answer_lookups, exists=proxy.knows, address=ADDRESS),
                (ADDRESS, 80): proxy.serve_http,
                (ADDRESS, 443): proxy.serve_tls,
            }
        for wanted in loopback_ports(policy):
            for address in ("127.0.0.1", "::1") if "localhost" in wanted.host else (wanted.host,):
                self.doors[address, wanted.port] = partial(proxy.relay, wanted)
        # Through a proxy, pnpm and Yarn open a connection for each request: five times as slow.
        self._direct = web_registries(policy)
        self._sockets: set[socket.socket] = set()
        self._room = threading.Semaphore(_MAX_CONNECTIONS)

    def settings(self, own: dict[str, str]) -> dict[str, str]:
        """The files of /etc, with what leads names to us."""
        hosts = "".join(f"{ADDRESS} {name}\n" for name in self._direct)
        return own | {"hosts": own["hosts"] + hosts, "resolv.conf": _RESOLVER}

    def variables(self, proxy: Door = PROXY_DOOR) -> dict[str, str]:
        if PROXY_DOOR not in self.doors:
            return {}
        url = "http://{}:{}".format(*proxy)
        direct = ",".join(("localhost", "127.0.0.1", "::1", *self._direct))
        names = {"http_proxy": url, "https_proxy": url, "no_proxy": direct}
        return names | {name.upper(): value for name, value in names.items()}

    def listen(self, door: Door, listener: socket.socket) -> None:
        """Serve whoever connects to `listener` as at `door`, until the gateway closes."""

        def accept() -> None:
            with listener, suppress(OSError):
                while True:
                    client, _ = listener.accept()
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.admit(door, client)

        self._sockets.add(listener)
        threading.Thread(target=accept, daemon=True).start()

    def admit(self, door: Door, client: socket.socket) -> None:
        def serve() -> None:
            with client, suppress(OSError, ValueError, IndexError):
                self.doors[door](client)
            self._sockets.discard(client)
            self._room.release()

        # Each connection costs us threads and descriptors, which no cap on the sandbox counts.
        if self._room.acquire(blocking=False):
            self._sockets.add(client)
            threading.Thread(target=serve, daemon=True).start()
        else:
            client.close()

    def close(self) -> None:
        for peer in (*self._sockets.copy(), *self.proxy.servers.copy()):
            wire.hang_up(peer)


@contextmanager
def open_gateway(policy: Policy, output: int) -> Iterator[Gateway]:
    """At the end, say on `output` what was refused: few tools name the host in their errors."""
    gateway = Gateway(policy)
    try:
        yield gateway
    finally:
        gateway.close()
        if refused := sorted(gateway.proxy.refused.copy()):
            with suppress(BrokenPipeError):
                os.write(output, f"\n{REFUSAL}{', '.join(refused)}\n".encode())
