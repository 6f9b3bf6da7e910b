"""What every back end must do, as root and as an ordinary user."""

import json
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest
from attrs import frozen

from repodoctor import folders
from repodoctor.execution.network import REFUSAL
from repodoctor.execution.process import NOT_FOUND, Stop
from repodoctor.model.sandbox import Policy, Request
from tests.execution import machine, servers
from tests.support import write

HERE = Path(__file__).parent
PACKAGES = ("repodoctor", "attr", "attrs", "pluggy", "psutil", "sandlock")


@frozen
class Result:
    status: int | None
    stopped: str | None
    text: str


@frozen
class Rig:
    """A back end, the account that uses it, and a folder that belongs to that account."""

    name: str
    account: object
    top: Path
    code: Path

    @property
    def work(self):
        return self.top / "the copy, é"

    @property
    def python(self):
        """Another user may not be able to read our virtual environment."""
        is_us = self.account.pw_uid == os.getuid()
        return sys.executable if is_us else os.path.realpath(sys.executable)

    def own(self, *paths):
        for path in (*paths, self.top, *self.top.rglob("*")):
            os.lchown(path, self.account.pw_uid, self.account.pw_gid)

    def run(self, *argv, timeout=120, env=(), outside=(), **policy):
        self.own()
        request = Request(
            argv=argv,
            cwd=self.work,
            env={"PATH": "/usr/bin:/bin", "HOME": str(self.work), "LANG": "C.UTF-8", **dict(env)},
            policy=Policy(writable=(self.work,), image=machine.IMAGE, **policy),
        )
        variables = {"PYTHONPATH": str(self.code), "CANARY": "canary", **dict(outside)}
        said = subprocess.check_output(
            (self.python, self.code / "driver.py", self.name, self.top / "log", str(timeout)),
            input=pickle.dumps(request),
            **machine.logged_in(self.account, **variables),
        )
        return Result(*json.loads(said), (self.top / "log").read_text())

    def probe(self, group, facts, **options):
        shutil.copy(HERE / "probe.py", self.work)
        result = self.run("python3", "probe.py", group, json.dumps(facts, default=str), **options)
        assert result.status == 0, result.text
        return json.loads(result.text.splitlines()[0]), result.text


@pytest.fixture(scope="module")
def code():
    """A copy of what the driver imports, since another user may not be able to read ours."""
    with tempfile.TemporaryDirectory() as folder:
        for spec in filter(None, map(find_spec, PACKAGES)):
            shutil.copytree(Path(spec.origin).parent, Path(folder, spec.name))
        shutil.copy(HERE / "driver.py", folder)
        subprocess.run(("chmod", "-R", "a+rX", folder), check=True)
        yield Path(folder)


@pytest.fixture(params=[f"{n}-{role}" for n in machine.CONFINED for role in ("root", "ordinary")])
def rig(request, code):
    name, role = request.param.split("-")
    account = machine.account_for(role)
    machine.require(name, account)
    made = Rig(name, account, Path(tempfile.mkdtemp(prefix="rig-")).resolve(), code)
    made.work.mkdir()
    yield made
    folders.remove(made.top)


@pytest.fixture
def canaries(rig, site):
    """Things of the user's, and one port and one toolchain that the sandbox is granted."""
    files = {
        "private/secret": "canary",
        "toolchain/bin/tool": "#!/bin/sh\necho works\n",
        "toolchain/etc/npmrc": "_authToken=canary",
    }
    write(rig.top, files)
    (rig.top / "toolchain/bin/tool").chmod(0o755)
    with ExitStack() as stack:
        private = stack.enter_context(servers.serve())
        in_tmp = stack.enter_context(tempfile.NamedTemporaryFile(dir="/tmp"))
        rig.own(in_tmp.name)
        for address in (str(rig.top / "private/socket"), f"\0{rig.top.name}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        options = machine.logged_in(rig.account, CANARY="canary")
        process = stack.enter_context(subprocess.Popen(("sleep", "600"), **options))
        stack.callback(process.kill)
        yield {
            "prefix": rig.top.name,
            "secret": rig.top / "private/secret",
            "secret_in_tmp": in_tmp.name,
            "socket_file": rig.top / "private/socket",
            "toolchain": rig.top / "toolchain",
            "pid": process.pid,
            "private_port": private.server_port,
            "open_port": site.server_port,
            "has_compiler": rig.name != "container" and Path("/usr/bin/cc").exists(),
        }
        assert not private.requests


def granted(canaries):
    return {"readable": (canaries["toolchain"],), "host_ports": (canaries["open_port"],)}


def test_healthy_tests_work(rig, canaries):
    results, _ = rig.probe("Healthy", canaries, env={"PASSED": "two\nlines"}, **granted(canaries))
    assert results == dict.fromkeys(results, "done")
    for shared in ("/tmp", "/dev/shm"):
        assert set(Path(shared).glob(f"{rig.top.name}*")) <= {rig.top}


def test_nothing_of_the_users_is_within_reach(rig, canaries):
    results, _ = rig.probe("Forbidden", canaries, **granted(canaries))
    assert [name for name, result in results.items() if result == "done"] == []
    assert all(
        result.startswith(("Assertion", "Connection", "FileNotFound", "OS", "P", "URL"))
        for result in results.values()
    ), "the probe itself is broken"
    assert canaries["secret"].read_text() == "canary"


def test_an_install_reaches_its_registries_alone(rig, site, certificate):
    authority = Path(shutil.copy(certificate, rig.top))
    with servers.serve(certificate) as registry, servers.serve(tunnel_to=registry) as proxy:
        address = f"http://me:canary@127.0.0.1:{proxy.server_port}"
        results, text = rig.probe(
            "Registry",
            {"open_port": site.server_port},
            env={"SSL_CERT_FILE": str(authority)},
            outside={"https_proxy": address, "http_proxy": address, "no_proxy": ""},
            readable=(authority,),
            hosts=("registry.test", f"localhost:{site.server_port}"),
            public_hosts=("git.test",),
        )
    assert results == dict.fromkeys(results, "done")
    assert {line for line, _ in proxy.requests} == {"CONNECT registry.test:443 HTTP/1.1"}
    assert text.endswith(f"{REFUSAL}git.test, other.test\n")


def test_a_daemon_ends_with_the_command(rig, sleepers):
    result = rig.run("sh", "-c", f"{sleepers.daemon}; echo out; echo err >&2; sleep 0.2; exit 3")
    assert result == Result(3, None, "out\nerr\n")
    assert not sleepers.running()


def test_the_timeout_ends_everything(rig, sleepers):
    script = f"trap '' TERM INT HUP; {sleepers.daemon}; {sleepers.command}"
    result = rig.run("sh", "-c", script, timeout=2)
    assert (result.status, result.stopped) == (None, Stop.TIMEOUT)
    assert not sleepers.running()


def test_a_crash_and_a_missing_program_are_told_apart(rig):
    assert rig.run("sh", "-c", "kill -SEGV $$").status == -signal.SIGSEGV
    missing = rig.run("no-such-program")
    assert missing.status == NOT_FOUND
    assert "not found" in missing.text


def test_memory_is_capped_or_the_report_says_otherwise(rig):
    script = "import time; kept = b'x' * 200_000_000; time.sleep(seconds)"
    can_cap = rig.name != "container" or rig.account.pw_uid == 0
    seconds = 60 if can_cap else 0
    result = rig.run("python3", "-c", f"{seconds=}; {script}", max_memory=80_000_000)
    assert (result.stopped == Stop.MEMORY or result.status == -signal.SIGKILL) == can_cap
