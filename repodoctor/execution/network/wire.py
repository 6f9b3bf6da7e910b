"""The little of HTTP, TLS and DNS that it takes to learn where a connection wants to go."""

import socket
import ssl
import struct
import threading
from collections.abc import Callable
from contextlib import suppress

_CHUNK = 1 << 16
_MAX_HEAD = 1 << 17
_DNS_HEADER = struct.Struct("!6H")
_A_RECORD, _ANSWER, _NO_SUCH_NAME = 1, 0x8180, 3


def read_head(peer: socket.socket) -> tuple[list[str], bytes]:
    """The lines of an HTTP message's head, and what has been read beyond it."""
    data = b""
    while b"\r\n\r\n" not in data:
        data += _more(peer, data)
    head, _, rest = data.partition(b"\r\n\r\n")
    lines = head.decode("latin-1").split("\r\n")
    if any("\n" in line or "\r" in line for line in lines):
        raise ValueError("a header holds a line break")
    return lines, rest


def head_of(*lines: str) -> bytes:
    return "\r\n".join((*lines, "", "")).encode("latin-1")


def read_server_name(peer: socket.socket) -> tuple[str, bytes]:
    """The host that a TLS client asks for, and the bytes in which it did. Nothing is decrypted."""
    names: list[str | None] = []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.sni_callback = lambda _, name, __: names.append(name)
    incoming = ssl.MemoryBIO()
    handshake = context.wrap_bio(incoming, ssl.MemoryBIO(), server_side=True)
    data = b""
    while True:
        incoming.write(chunk := _more(peer, data))
        data += chunk
        try:
            handshake.do_handshake()
        except ssl.SSLWantReadError:
            continue
        except ssl.SSLError:  # We have no certificate, so it always ends here.
            return next(filter(None, names), ""), data


def answer_lookups(peer: socket.socket, exists: Callable[[str], bool], address: str) -> None:
    """Serve DNS over TCP, in which every name that exists is at `address`."""
    with peer.makefile("rb") as stream:
        while query := stream.read(int.from_bytes(stream.read(2))):
            end, labels = _DNS_HEADER.size, []
            while length := query[end]:
                labels.append(query[end + 1 : (end := end + 1 + length)].decode("ascii"))
            found = exists(".".join(labels))
            record = b""
            if found and int.from_bytes(query[end + 1 : end + 3]) == _A_RECORD:
                record = struct.pack("!3HIH4s", 0xC00C, 1, 1, 60, 4, socket.inet_aton(address))
            flags = _ANSWER if found else _ANSWER | _NO_SUCH_NAME
            header = _DNS_HEADER.pack(int.from_bytes(query[:2]), flags, 1, bool(record), 0, 0)
            reply = header + query[_DNS_HEADER.size : end + 5] + record
            peer.sendall(len(reply).to_bytes(2) + reply)


def splice(client: socket.socket, server: socket.socket) -> None:
    """Copy both ways, until both have finished."""
    upward = threading.Thread(target=pump, args=(client, server), daemon=True)
    upward.start()
    pump(server, client)
    upward.join()


def pump(source: socket.socket, target: socket.socket) -> None:
    try:
        while chunk := source.recv(_CHUNK):
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        hang_up(source)
        hang_up(target)


def send_exactly(size: int, start: bytes, source: socket.socket, target: socket.socket) -> None:
    while size > 0 and (chunk := start[:size] or source.recv(min(size, _CHUNK))):
        target.sendall(chunk)
        size, start = size - len(chunk), b""


def hang_up(peer: socket.socket) -> None:
    """Unlike `close`, this wakes a thread that is blocked on the socket."""
    with suppress(OSError):
        peer.shutdown(socket.SHUT_RDWR)


def _more(peer: socket.socket, so_far: bytes) -> bytes:
    if len(so_far) > _MAX_HEAD or not (chunk := peer.recv(_CHUNK)):
        raise ConnectionError("the message did not end")
    return chunk
