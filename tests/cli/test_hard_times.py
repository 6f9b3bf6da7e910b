"""The real command, on a machine or a network that lets it down."""

import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.execution import machine
from tests.support import REPODOCTOR, cli, write

PASSING = "printf '1..1\\nok 1 é\\n'"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def silent():
    """A server that takes connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        server_url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        yield server, server_url


def stop(number, *arguments, once):
    """Signal a check once it has got somewhere. Return its status when all it started is gone."""
    with subprocess.Popen((*REPODOCTOR, "check", *arguments), stdout=subprocess.DEVNULL) as check:
        held = once()
        started = psutil.Process(check.pid).children(recursive=True)
        check.send_signal(number)
        check.wait(60)

    def is_gone(process):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE

    assert held
    assert started
    assert machine.eventually(lambda: all(map(is_gone, started)))
    return check.returncode


SIGNALS = pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)


@SIGNALS
def test_a_signal_during_the_clone(temporary, silent, number, status):
    server, url = silent

    assert stop(number, f"{url}app.git", once=server.accept) == status
    assert number == signal.SIGKILL or not any(temporary.iterdir())


@pytest.mark.needs("npm")
@SIGNALS
def test_a_signal_during_the_install(tmp_path, temporary, silent, monkeypatch, number, status):
    server, url = silent
    monkeypatch.setenv("npm_config_registry", url)
    manifest = {"scripts": {"test": "mocha"}, "dependencies": {"ms": "2"}}
    root = write(tmp_path / "app", {"package.json": manifest})

    assert stop(number, root, once=server.accept) == status
    assert [path.name for path in root.iterdir()] == ["package.json"]


@SIGNALS
def test_a_signal_during_the_diagnosis(tmp_path, temporary, number, status):
    sleepers = machine.Sleepers()
    script = f"[ -e ~/ran ] && {sleepers.command}; touch ~/ran; printf '1..1\\nnot ok 1 a\\n'"
    root = write(tmp_path / "app", {"test.sh": script})

    def rerunning():
        return machine.eventually(sleepers.running)

    assert stop(number, root, "--command", "sh test.sh", once=rerunning) == status


@pytest.mark.parametrize("state", ["down", "stalled"])
def test_a_registry_that_fails_is_named_in_time(tmp_path, silent, monkeypatch, state):
    server, url = silent
    if state == "down":
        server.close()
    monkeypatch.setenv("UV_DEFAULT_INDEX", url)
    write(tmp_path, {"requirements.txt": "pytest", "test_a.py": "def test_a(): pass"})

    done = cli("check", tmp_path, "--timeout", "3", "--format", "json")

    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"]) == (3, "setup-failed")
    assert report["failures"][0]["name"].startswith("uv pip install")


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("filler", ["source", "output"])
def test_a_full_disk_is_never_green(tmp_path, temporary, filler):
    files = {"test.sh": f"{PASSING}; head -c 9000000 /dev/zero", "big": "x" * 9_000_000}
    root = write(tmp_path / "app", files if filler == "source" else {"test.sh": files["test.sh"]})
    small = ("bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", temporary)
    check = (*REPODOCTOR, "check", root, "--command=sh test.sh", "--sandbox=none", "--no-cache")

    done = subprocess.run((*small, *check), capture_output=True, text=True)

    assert done.returncode in (1, 3)
    assert "no space left" in (done.stdout + done.stderr).lower()
    assert "Traceback" not in done.stderr


def test_eight_at_once_in_a_plain_locale_and_an_odd_folder(tmp_path):
    root = write(tmp_path / "my café", {"test.sh": PASSING})
    env = os.environ | {"LANG": "C", "LC_ALL": "C"}

    def check(_):
        return cli("check", root, "--command", "sh test.sh", "--format", "json", env=env)

    with ThreadPoolExecutor(8) as pool:
        reports = [json.loads(done.stdout) for done in pool.map(check, range(8))]

    assert [(report["passed"], report["warnings"]) for report in reports] == [(1, [])] * 8
