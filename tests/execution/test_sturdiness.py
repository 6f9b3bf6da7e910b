"""The real command, against signals and against tests that misbehave."""

import json
import os
import shlex
import signal
import subprocess

import pytest

from repodoctor.execution import process
from tests import toy
from tests.execution import machine
from tests.support import REPODOCTOR, cli, write

EVERY = (*machine.CONFINED, "none")
PASSING = "echo TAP version 13; echo 1..1; echo ok 1 first"


def check(source, name, script):
    machine.require(name)
    write(source, {"test.sh": script})
    options = ("--sandbox", name, "--image", machine.IMAGE, "--reruns", "0", "--format", "json")
    return ("check", str(source), "--command", "sh test.sh", *options)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
@pytest.mark.parametrize("name", EVERY)
def test_a_signal_leaves_nothing_running(name, number, tmp_path, sleepers):
    script = f"trap '' INT TERM HUP; {sleepers.daemon}; {sleepers.command}"
    argv = (*REPODOCTOR, *check(tmp_path / "project", name, script))
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env=env) as doctor:
        started = machine.eventually(lambda: len(sleepers.running()) == 2)
        doctor.send_signal(number)
        report, _ = doctor.communicate(timeout=60)
    assert started
    assert machine.eventually(lambda: not sleepers.running())
    if number != signal.SIGKILL:
        assert (doctor.returncode, json.loads(report)["verdict"]) == (130, "incomplete")
        assert [path.name for path in tmp_path.iterdir()] == ["project"]


@pytest.mark.parametrize("name", EVERY)
def test_a_test_may_read_input_leave_a_daemon_and_delete_its_folder(name, tmp_path, sleepers):
    script = f'[ -z "$(cat)" ] || exit; {sleepers.daemon}; {PASSING}; rm -rf "$PWD" ~; exit 0'
    done = cli(*check(tmp_path, name, script), input="meant for repodoctor\n")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, 1)
    assert machine.eventually(lambda: not sleepers.running())
    assert (tmp_path / "test.sh").exists()


@pytest.mark.parametrize("name", ["bubblewrap", "none"])
def test_reruns_survive_a_test_that_deleted_its_folder(name, tmp_path):
    machine.require(name)
    write(tmp_path, toy.suite(wrecker='rm -rf "$PWD"; false'))
    report = toy.check(tmp_path, sandbox=name, reruns=2)
    assert (report.verdict, report.failed) == ("failed", 1)
    assert report.failures[0].kind != "flaky"


@pytest.mark.parametrize("name", EVERY)
def test_endless_output_ends_the_run(name, tmp_path, monkeypatch, sleepers):
    machine.require(name)
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 1 << 20)
    command = shlex.join(("sh", "-c", f"{sleepers.daemon}; {PASSING}; yes; exit 0"))
    report = toy.check(
        write(tmp_path, {"a": ""}), sandbox=name, image=machine.IMAGE, command=command
    )
    assert (report.verdict, report.passed) == ("incomplete", 1)
    assert "printed more than the limit" in report.failures[0].message
    assert machine.eventually(lambda: not sleepers.running())
