import os
import signal
import threading
from pathlib import Path

import pytest

from repodoctor.execution import host, process
from repodoctor.execution.process import NOT_FOUND, Stop, execute
from repodoctor.model.sandbox import Policy, Request
from tests.execution import machine


@pytest.fixture
def run(tmp_path):
    def run(script, *, log=tmp_path / "log", timeout=60, cancel=None, **policy):
        argv = ("sh", "-c", script) if isinstance(script, str) else script
        env = {"PATH": os.defpath}
        request = Request(argv=argv, cwd=tmp_path, env=env, policy=Policy(**policy))
        return execute(machine.back_end("none"), request, log, timeout=timeout, cancel=cancel)

    return run


def test_both_streams_are_kept_in_order(run):
    outcome = run("echo one; echo two >&2; cat; echo three >/dev/stdout; exit 4")
    assert (outcome.exit_status, outcome.log.read_text()) == (4, "one\ntwo\nthree\n")


def test_a_signal_is_a_negative_status(run):
    assert run("kill -SEGV $$").exit_status == -signal.SIGSEGV


def test_a_missing_program_is_named(run):
    outcome = run(("no-such-program",))
    assert outcome.exit_status == NOT_FOUND
    assert outcome.log.read_text() == "no-such-program: command not found\n"


def test_a_daemon_that_holds_the_output_ends_with_the_command(run, sleepers):
    assert run(f"setsid {sleepers.command} & sleep 0.2").ok
    assert machine.eventually(lambda: not sleepers.running())


def test_a_timeout_keeps_the_output_so_far(run, sleepers):
    script = f"trap '' TERM; echo begun; {sleepers.daemon}; env -i setsid {sleepers.command}"
    outcome = run(script, timeout=1)
    assert (outcome.stopped, outcome.exit_status) == (Stop.TIMEOUT, None)
    assert outcome.log.read_text() == "begun\n"
    assert machine.eventually(lambda: not sleepers.running())


def test_another_thread_can_cancel(run, sleepers):
    cancel = threading.Event()
    threading.Thread(target=lambda: (machine.eventually(sleepers.running), cancel.set())).start()
    assert run(sleepers.command, cancel=cancel).stopped == Stop.CANCELLED


def test_endless_output_is_cut_off(run, monkeypatch):
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 1 << 20)
    outcome = run("yes; exit 0")
    assert (outcome.stopped, outcome.ok) == (Stop.OUTPUT, False)
    assert outcome.log.stat().st_size < 2 << 20


def test_lost_output_is_never_a_success(run):
    outcome = run("echo results", log=Path("/dev/full"))
    assert (outcome.stopped, outcome.ok) == (Stop.DISK, False)


def test_processes_are_capped(run, sleepers):
    outcome = run(f"for n in 1 2 3 4 5 6; do {sleepers.command} & done; wait", max_processes=4)
    assert outcome.stopped == Stop.PROCESSES


def test_a_program_of_the_host_is_answered_or_stopped(sleepers):
    answer = host.ask("sh", "-c", "cat; echo out; echo err >&2")
    assert (answer.ok, answer.text, answer.errors) == (True, "out\n", "err\n")
    assert host.ask("no-such-program").exit_status == NOT_FOUND
    assert host.ask("sh", "-c", f"{sleepers.command} & wait", timeout=0.3).exit_status is None
    assert machine.eventually(lambda: not sleepers.running())
