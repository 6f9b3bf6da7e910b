"""A script that opens listening sockets in another process's network, and hands them back.

Only a process with a single thread can enter a user namespace, so this cannot be a function.
It imports as little as it can, since commands wait for it.

Usage: listeners.py PID CHANNEL ADDRESS:PORT...
"""

import _socket
import ctypes
import fcntl
import os
import sys

_NS_GET_USERNS = 0xB701
_IP_FREEBIND = 15


def main(pid: str, channel_number: str, *doors: str) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    for namespace in (fcntl.ioctl(network, _NS_GET_USERNS), network):
        if libc.setns(namespace, 0):
            sys.exit(f"cannot enter the sandbox's network: {os.strerror(ctypes.get_errno())}")
    channel = _socket.socket(fileno=int(channel_number))
    for door in doors:
        address, _, port = door.rpartition(":")
        try:
            listener = _socket.socket(_socket.AF_INET6 if ":" in address else _socket.AF_INET)
            # Its loopback may not be up yet.
            listener.setsockopt(_socket.IPPROTO_IP, _IP_FREEBIND, 1)
            listener.bind((address, int(port)))
        except OSError:
            if ":" in address:  # The kernel has no IPv6.
                continue
            raise
        listener.listen(_socket.SOMAXCONN)
        number = listener.fileno().to_bytes(4, sys.byteorder)
        channel.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, number)])


if __name__ == "__main__":
    main(*sys.argv[1:])
