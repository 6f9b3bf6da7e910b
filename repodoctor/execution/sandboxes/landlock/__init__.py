"""The `landlock` back end, which needs no program, privilege or namespace.

sandlock applies the Landlock rules. Its own supervisor is not used: that asks a policy about a
connection only after making it, and its private /tmp deadlocks on a named pipe.
"""

import errno
import json
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import Popen, TimeoutExpired

from attrs import evolve

from repodoctor.execution.network.gateway import Gateway, open_gateway
from repodoctor.execution.sandboxes import seccomp
from repodoctor.execution.sandboxes.trial import trial
from repodoctor.execution.tree import Wrapped
from repodoctor.execution.view import USER, View, identity, own_settings, require_program, view_of
from repodoctor.model.sandbox import Process, Request

_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx")
_FACTS = "cpuinfo meminfo stat loadavg uptime version filesystems sys/vm sys/fs sys/net/core"
_UNAVAILABLE = """
    io_uring_setup fchmodat2 semop semtimedop semctl msgsnd msgrcv msgctl mq_open mq_unlink
"""
# An extended attribute can hold an access list, and Landlock does not guard them.
_ATTRIBUTES = """
    setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat
"""
_MSG_FASTOPEN = 0x20000000
_SENDS = (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3))
_DEATH_SECONDS = 10


def problem() -> str | None:
    if sys.platform != "linux" or not seccomp.is_supported():
        return "it needs Linux on x86-64 or arm64"
    if not find_spec("sandlock"):
        return "the Python package `sandlock` is not installed (it needs Python 3.14)"
    if complaint := trial(start):
        return f"{complaint} (it needs Linux 6.12 or later, with Landlock enabled)"
    return None


def isolation() -> str:
    return (
        "Landlock: your files could not be read or written, your variables and servers were out "
        "of reach, and memory and processes were capped. File names could be tested for."
    )


@contextmanager
def start(request: Request, output: int) -> Iterator[Process]:
    from repodoctor.execution.sandboxes.landlock.calls import Family, serve
    from repodoctor.execution.sandboxes.landlock.files import Files
    from repodoctor.execution.sandboxes.landlock.sockets import Sockets

    require_program(request)
    with ExitStack() as stack:
        gateway = stack.enter_context(open_gateway(request.policy, output))
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        writable = (*request.policy.writable, Path(scratch).resolve())
        view = view_of(evolve(request.policy, writable=writable))
        env = {"USER": USER, "LOGNAME": USER, "TMPDIR": scratch, **request.env}
        settings = own_settings(env.get("HOME", scratch), *identity(), socket.gethostname())
        stand_ins = {f"/etc/{n}": text for n, text in gateway.settings(settings).items()}
        channel, theirs = map(stack.enter_context, socket.socketpair())
        script = Path(__file__).with_name("launcher.py")
        launcher = Popen(
            (sys.executable, "-I", "-S", str(script)),
            env={},
            stdin=theirs.fileno(),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        theirs.close()
        files = Files(view, Family(launcher.pid), stand_ins)
        stack.callback(files.clean_up)
        with ExitStack() as running:
            running.callback(_end, launcher, channel)
            handlers = files.handlers() | Sockets(files, _open_doors(gateway)).handlers()
            spec = _spec(evolve(request, env=env | gateway.variables()), view, handlers)
            channel.sendall(f"{json.dumps(spec)}\n".encode())
            # None comes if it cannot confine itself. It then says why on `output`, and exits.
            for calls in socket.recv_fds(channel, 1, 1)[1]:
                os.set_inheritable(calls, False)
                stack.callback(os.close, calls)
                numbers = seccomp.numbers()
                numbered = {numbers[name]: handlers[name] for name in handlers.keys() & numbers}
                supervisor = threading.Thread(target=serve, args=(calls, numbered), daemon=True)
                supervisor.start()
                stack.callback(supervisor.join, _DEATH_SECONDS)
            yield Wrapped(launcher)


def _spec(request: Request, view: View, handlers: Mapping[str, object]) -> dict[str, object]:
    actions = {
        **dict.fromkeys(handlers, seccomp.NOTIFY),
        **dict.fromkeys(_UNAVAILABLE.split(), seccomp.fail(errno.ENOSYS)),
        **dict.fromkeys(_ATTRIBUTES.split(), seccomp.fail(errno.EOPNOTSUPP)),
    }
    # With this flag, sending makes a connection.
    fast_open = [(name, argument, _MSG_FASTOPEN) for name, argument in _SENDS]
    facts = [Path("/proc", name) for name in _FACTS.split()]
    readable = [*facts, *(part for path in view.readable for part in _without_hidden(path, view))]
    writable = [*view.writable, *(Path("/dev", name) for name in _DEVICES)]
    return {
        "argv": request.argv,
        "cwd": str(request.cwd),
        "env": request.env,
        "identity": identity(),
        "imports": [folder for folder in sys.path if os.path.isabs(folder)],  # noqa: PTH117
        "readable": [str(path) for path in readable if path.exists()],
        "writable": [str(path) for path in writable if path.exists()],
        "seccomp": seccomp.numbers()["seccomp"],
        "filter": seccomp.restricted(actions, fast_open).hex(),
    }


def _without_hidden(path: Path, view: View) -> Iterator[Path]:
    """Landlock can only grant, so a folder that holds a secret is granted entry by entry."""
    if path != path.resolve() and view.shows(path):
        return
    if not any(secret.is_relative_to(path) for secret in view.hidden):
        yield path
    elif path not in view.hidden:
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without_hidden(entry, view)


def _open_doors(gateway: Gateway) -> dict[tuple[str, int], int]:
    listeners = {door: socket.create_server(("127.0.0.1", 0)) for door in gateway.doors}
    for door, listener in listeners.items():
        gateway.listen(door, listener)
    return {door: listener.getsockname()[1] for door, listener in listeners.items()}


def _end(launcher: Popen[bytes], channel: socket.socket) -> None:
    channel.close()
    with suppress(TimeoutExpired):
        launcher.wait(_DEATH_SECONDS)
