"""The `bubblewrap` back end: namespaces for files, processes and the network."""

import json
import os
import resource
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from repodoctor.errors import SetupError
from repodoctor.execution.network import has_way_out
from repodoctor.execution.sandboxes import seccomp
from repodoctor.execution.sandboxes.trial import trial
from repodoctor.execution.tree import Wrapped, spawn
from repodoctor.execution.view import (
    HOSTNAME,
    SHARED_FOLDERS,
    USER,
    View,
    identity,
    own_settings,
    require_program,
    view_of,
)
from repodoctor.model.sandbox import Policy, Process, Request

if TYPE_CHECKING:
    from repodoctor.execution.network.gateway import Gateway

_THREADS_PER_PROCESS = 8
_DEATH_SECONDS = 10


@contextmanager
def start(request: Request, output: int) -> Iterator[Process]:
    require_program(request)
    policy = request.policy
    uid, gid = identity()
    env = {"USER": USER, "LOGNAME": USER, **request.env}
    settings = own_settings(env.get("HOME", "/tmp"), uid, gid, HOSTNAME)
    with ExitStack() as stack:
        gateway = None
        if has_way_out(policy) or policy.host_ports:
            from repodoctor.execution.network.gateway import open_gateway

            gateway = stack.enter_context(open_gateway(policy, output))
            env |= gateway.variables()
            settings = gateway.settings(settings)
        info, info_inlet = os.pipe()
        gate_outlet, gate = os.pipe()
        info_file = stack.enter_context(os.fdopen(info))
        stack.callback(os.close, gate)
        with _Descriptors(info_inlet, gate_outlet) as passed:
            options = [
                *("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"),
                *("--cap-drop", "ALL", "--uid", str(uid), "--gid", str(gid)),
                *("--hostname", HOSTNAME, "--chdir", str(request.cwd)),
                *("--info-fd", str(info_inlet), "--block-fd", str(gate_outlet)),
                *_mounts(view_of(policy), settings, passed),
                *(word for name, text in env.items() for word in ("--setenv", name, text)),
            ]
            if seccomp.is_supported():
                options += ("--seccomp", passed.holding(seccomp.without_key_ring()))
            # Any user can read a command line, and the sandbox can read bwrap's environment.
            words = passed.holding("".join(f"{option}\0" for option in options))
            argv = (shutil.which("bwrap") or "bwrap", "--args", words, "--", *request.argv)
            process = stack.enter_context(
                spawn(argv, env={}, cwd="/", stdout=output, stderr=output, pass_fds=passed.numbers)
            )
        # If bwrap cannot set up, it says why on `output` and exits.
        with suppress(
            json.JSONDecodeError, psutil.NoSuchProcess, ProcessLookupError, BrokenPipeError
        ):
            init = psutil.Process(json.load(info_file)["child-pid"])
            stack.callback(_end, init)
            _limit(init.pid, policy)
            if gateway:
                _connect(gateway, init)
            os.write(gate, b".")
        yield Wrapped(process)


class _Descriptors(ExitStack):
    """Those that bwrap inherits. We close our own as soon as it has."""

    def __init__(self, *numbers: int) -> None:
        super().__init__()
        self.numbers = list(numbers)
        self.callback(lambda: list(map(os.close, self.numbers)))

    def holding(self, text: str | bytes) -> str:
        with tempfile.TemporaryFile() as file:
            file.write(os.fsencode(text))
            file.seek(0)
            self.numbers.append(os.dup(file.fileno()))
        return str(self.numbers[-1])


def _mounts(view: View, settings: Mapping[str, str], passed: _Descriptors) -> Iterator[str]:
    yield from ("--proc", "/proc", "--dev", "/dev")
    if os.getuid() == 0:
        # The kernel lets root write its settings under /proc/sys, even with no capabilities.
        yield from ("--remount-ro", "/proc")
    for folder in (*SHARED_FOLDERS, "/run"):
        yield from ("--perms", "1777", "--tmpfs", folder)
    yield from ("--symlink", "../run", "/var/run")
    if not any(path.is_relative_to("/root") for path in view.writable):
        # Tests count on this one folder that an ordinary user cannot list.
        yield from ("--perms", "111", "--dir", "/root")
    for name, text in settings.items():
        yield from ("--perms", "644", "--file", passed.holding(text), f"/etc/{name}")
    # Each goes after the folders that hold it.
    for path in sorted({*view.readable, *view.hidden, *view.writable}):
        if path in view.writable:
            yield from ("--bind", str(path), str(path))
        elif path in view.hidden and path.is_dir():
            yield from ("--tmpfs", str(path))
        elif path in view.hidden:
            yield from ("--ro-bind-data", passed.holding(""), str(path))
        elif path != path.resolve() and view.shows(path):
            yield from ("--symlink", str(path.resolve()), str(path))
        else:
            yield from ("--ro-bind", str(path), str(path))
    yield from ("--remount-ro", "/")


def _limit(pid: int, policy: Policy) -> None:
    """For what grows faster than `execute` can count it."""
    with suppress(OSError):
        Path(f"/proc/{pid}/oom_score_adj").write_text("500")
    if policy.max_processes:
        with suppress(PermissionError, ValueError):  # It is lower already.
            tasks = policy.max_processes * _THREADS_PER_PROCESS
            resource.prlimit(pid, resource.RLIMIT_NPROC, (tasks, tasks))


def _connect(gateway: Gateway, init: psutil.Process) -> None:
    ours, theirs = socket.socketpair()
    script = str(Path(__file__).with_name("listeners.py"))
    doors = (f"{address}:{port}" for address, port in gateway.doors)
    argv = (sys.executable, "-I", "-S", script, str(init.pid), str(theirs.fileno()), *doors)
    with ours, theirs, spawn(argv, pass_fds=[theirs.fileno()], stderr=theirs) as helper:
        theirs.close()
        complaint = b""
        while (message := socket.recv_fds(ours, 1, 1))[0]:
            complaint += b"" if message[1] else message[0]
            for number in message[1]:
                os.set_inheritable(number, False)
                listener = socket.socket(fileno=number)
                gateway.listen(listener.getsockname()[:2], listener)
        if helper.wait() and _is_alive(init):
            raise SetupError("The sandbox's network did not start", details=os.fsdecode(complaint))


def _end(init: psutil.Process) -> None:
    """The kernel lets a namespace's first process die only after all the others have."""
    with suppress(psutil.NoSuchProcess):
        init.kill()
    deadline = time.monotonic() + _DEATH_SECONDS
    while _is_alive(init) and time.monotonic() < deadline:
        time.sleep(0.001)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def problem() -> str | None:
    if sys.platform != "linux":
        return "it needs Linux"
    if not shutil.which("bwrap"):
        return "it is not installed; the package is called `bubblewrap`"
    if complaint := trial(start):
        return f"{complaint} (AppArmor or a container may forbid user namespaces here)"
    return None


def isolation() -> str:
    return (
        "Namespaces: your files, variables, processes and servers were hidden, "
        "and memory and processes were capped."
    )
