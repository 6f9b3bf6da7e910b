"""What these tests need of the machine. `.ci/sandboxes` provides it."""

import os
import pwd
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import pytest

from repodoctor.execution.sandboxes import repodoctor_register
from repodoctor.registry import Registry

USER = "repodoctor-test"
IMAGE = "localhost/repodoctor-test"
PYTHON = "/usr/bin/python3"
CONFINED = ("bubblewrap", "landlock", "container")
_ADVICE = "run .ci/sandboxes as root"
_look_up = socket.getaddrinfo


@cache
def back_end(name):
    registry = Registry()
    repodoctor_register(registry)
    return registry.sandboxes[name]


def require(name, account=None):
    """Return a back end, or skip if it cannot be tested here."""
    if not Path(PYTHON).exists():
        pytest.skip(f"{PYTHON} is not installed; {_ADVICE}")
    if name == "container":
        if not _has_image(account or pwd.getpwuid(os.getuid())):
            pytest.skip(f"podman has no image {IMAGE}; {_ADVICE}")
    elif problem := back_end(name).problem():
        pytest.skip(f"{name} does not work here: {problem}")
    return back_end(name)


def account_for(role):
    """The account that plays `root` or `ordinary`. Skip if we cannot become it."""
    if os.getuid() != 0:
        if role == "root":
            pytest.skip("the tests do not run as root")
        return pwd.getpwuid(os.getuid())
    try:
        return pwd.getpwnam("root" if role == "root" else USER)
    except KeyError:
        pytest.skip(f"there is no user {USER}; {_ADVICE}")


def logged_in(account, **variables):
    """The options of `Popen` for a process of this account."""
    if account.pw_uid == os.getuid():
        return {"cwd": "/", "env": os.environ | variables}
    env = {"HOME": account.pw_dir, "PATH": "/usr/bin:/bin:/usr/sbin", **variables}
    ids = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return {"cwd": "/", "env": env, **ids}


@cache
def _has_image(account):
    command = ("podman", "image", "exists", IMAGE)
    return shutil.which("podman") and not subprocess.call(command, **logged_in(account))


def look_up_on_loopback(_, *rest, **options):
    """Stands in for `getaddrinfo`, so that nothing leaves this machine."""
    return _look_up("127.0.0.1", *rest, **options)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


class Sleepers:
    """Processes that a test can find from outside any sandbox, by how long they sleep."""

    def __init__(self):
        self._argv = ["sleep", f"900.{int.from_bytes(os.urandom(6))}"]
        self.command = " ".join(self._argv)
        self.daemon = f"(setsid {self.command} >/dev/null 2>&1 &)"

    def running(self):
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == self._argv]

    def kill(self):
        for process in self.running():
            with suppress(psutil.Error):
                process.kill()
