"""A script that starts one confined command, and stays as the ancestor of all that it starts.

It reads a line of JSON from the socket that is its input, and sends back the descriptor on which
the command's calls await an answer. When that socket closes, it kills them all.
"""

import ctypes
import json
import os
import signal
import socket
import struct
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

_PR_SET_CHILD_SUBREAPER = 36
_CLONE_NEWUSER = 0x10000000
_CAPABILITIES_V3 = 0x20080522
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 1, 1 << 3, 1 << 5
_NOT_FOUND = 127

libc = ctypes.CDLL(None, use_errno=True)


def main() -> NoReturn:
    channel = socket.socket(fileno=0)
    with channel.makefile("rb") as stream:
        spec = json.loads(stream.readline())
    sys.path += spec["imports"]
    check(libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
    if not (command := os.fork()):
        try:
            confine(spec, channel)
            os.execvpe(spec["argv"][0], spec["argv"], spec["env"])
        except Exception as error:
            print(f"{spec['argv'][0]}: {error}", file=sys.stderr, flush=True)
        os._exit(_NOT_FOUND)

    def stop_when_told() -> None:
        with suppress(OSError):
            channel.recv(1)
        os.kill(command, signal.SIGKILL)

    threading.Thread(target=stop_when_told, daemon=True).start()
    while (ended := os.wait())[0] != command:
        pass
    kill_descendants()
    status = os.waitstatus_to_exitcode(ended[1])
    os._exit(status if status >= 0 else 128 - status)


def confine(spec: dict[str, Any], channel: socket.socket) -> None:
    import sandlock

    os.setsid()
    os.chdir(spec["cwd"])
    if os.getuid() == 0:
        become(*spec["identity"])
    check(libc.capset(struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24)))
    Path("/proc/self/oom_score_adj").write_text("1000")
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    nothing = os.open(os.devnull, os.O_RDONLY)
    sandlock.confine(sandlock.Sandbox(fs_readable=spec["readable"], fs_writable=spec["writable"]))
    steps = ctypes.create_string_buffer(code := bytes.fromhex(spec["filter"]))
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(steps))
    flags = _NEW_LISTENER | _WAIT_KILLABLE_RECV
    calls = check(libc.syscall(spec["seccomp"], _SET_MODE_FILTER, flags, program))
    # Nobody answers until this arrives, so no file may be opened. `send_fds` imports a module.
    channel.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", calls))])
    os.close(calls)
    os.dup2(nothing, 0)


def become(uid: int, gid: int) -> None:
    """Look like an ordinary user, if user namespaces are allowed."""
    real_gid = os.getgid()
    if libc.unshare(_CLONE_NEWUSER) == 0:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} 0 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {real_gid} 1")


def kill_descendants() -> None:
    """Each orphan becomes our child, so none is left once we have no child."""
    with suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                import psutil

                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()


def check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    main()
