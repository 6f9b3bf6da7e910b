"""Many connections over one pair of pipes: the host's side of container_relay.pl."""

import socket
import struct
import threading
from contextlib import suppress
from typing import IO

from repodoctor.execution.network.gateway import Gateway
from repodoctor.execution.network.wire import hang_up

_HEADER = struct.Struct("!IBI")
_OPEN, _DATA, _END = range(3)
_CHUNK = 1 << 16


class Frames:
    """Whoever writes the frames may be hostile, and gains nothing but the gateway's doors."""

    def __init__(self, gateway: Gateway, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._gateway, self._incoming, self._outgoing = gateway, incoming, outgoing
        self._peers: dict[int, socket.socket] = {}
        self._writing = threading.Lock()

    def serve(self) -> None:
        doors = {
            f"{address}:{port}".encode(): (address, port) for address, port in self._gateway.doors
        }
        with suppress(struct.error, OSError, ValueError):
            while True:
                number, kind, size = _HEADER.unpack(self._incoming.read(_HEADER.size))
                data = self._incoming.read(min(size, _CHUNK))
                if kind == _OPEN and data in doors and number not in self._peers:
                    self._peers[number], served = socket.socketpair()
                    self._gateway.admit(doors[data], served)
                    threading.Thread(target=self._reply, args=(number,), daemon=True).start()
                elif peer := self._peers.get(number):
                    with suppress(OSError):
                        peer.sendall(data) if kind == _DATA else peer.shutdown(socket.SHUT_WR)
        for peer in self._peers.copy().values():
            hang_up(peer)

    def _reply(self, number: int) -> None:
        with self._peers[number] as peer:
            with suppress(OSError, ValueError):
                while data := peer.recv(_CHUNK):
                    self._send(number, _DATA, data)
            del self._peers[number]
            with suppress(OSError, ValueError):
                self._send(number, _END, b"")

    def _send(self, number: int, kind: int, data: bytes) -> None:
        with self._writing:
            self._outgoing.write(_HEADER.pack(number, kind, len(data)) + data)
            self._outgoing.flush()
