import json
import os
import pty
import signal
import subprocess
import time

import pytest

from tests.support import REPODOCTOR, cli, write

TAP = "printf 'TAP version 13\\n1..2\\nok 1 - a\\n{}\\n'"


def tap(second):
    status = int(second.startswith("not"))
    return {
        "repodoctor.toml": 'test-command = "sh t.sh"',
        "t.sh": f"{TAP.format(second)}; exit {status}",
    }


def failing(message):
    return tap(f"not ok 2 - b\\n  ---\\n  message: |\\n    {message}\\n  ...")


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.mark.parametrize(
    ("files", "fail_on", "status"),
    [
        (tap("ok 2 - b"), "any", 0),
        (failing("AssertionError: no"), "any", 1),
        (failing("AssertionError: no"), "regression", 1),
        (failing("AssertionError: no"), "new", 1),
        (failing("AssertionError: no"), "never", 0),
        (failing("Error: connect ECONNREFUSED 127.0.0.1:5432"), "regression", 0),
        (failing("Odd"), "regression", 1),
        (tap(""), "regression", 1),
        (tap(""), "never", 0),
        ({"README": ""}, "never", 3),
    ],
)
def test_exit_status(tmp_path, files, fail_on, status):
    assert cli("run", "--fail-on", fail_on, cwd=write(tmp_path, files)).returncode == status


def test_the_report_goes_to_stdout_or_a_file_and_progress_to_stderr(tmp_path, temporary):
    root = write(tmp_path / "app", tap("ok 2 - b"))
    done = cli("check", root)
    assert done.stdout.startswith("# repodoctor report")
    assert "Running the tests" in done.stderr
    assert cli("check", root, "--out", tmp_path / "report.json").stdout == ""
    assert json.loads((tmp_path / "report.json").read_text())["passed"] == 2
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("arguments", "files", "status", "message"),
    [
        (["check", "nowhere"], {}, 3, "nowhere is neither a folder nor a git URL"),
        (["check", "file:///nowhere"], {}, 3, "Could not clone"),
        (["check", ".", "--ref", "main"], {}, 3, "no branch, tag or commit named main"),
        (["check", "."], {}, 3, "No tests ran"),
        (["check", "."], {"package.json": "{"}, 3, "package.json is not valid JSON"),
        (["detect"], {"package.json": "[]"}, 3, "package.json must hold a JSON object"),
        (["check", "."], {"repodoctor.toml": "="}, 2, "repodoctor.toml is not valid TOML"),
        (["check", ".", "--out", "no/report.md"], {}, 2, "cannot write the report to no/report.md"),
        (["check", ".", "--format", "pdf"], {}, 2, "no format named 'pdf'"),
        (["check", ".", "--sandbox", "jail"], {}, 2, "no sandbox named 'jail'"),
        (["check", ".", "--service", "oracle"], {}, 2, "no plugin provides the service 'oracle'"),
        (["run", "--timeout", "soon"], {}, 2, "timeout is not valid"),
        (["run", "--command", "no-such-runner"], {}, 3, "no-such-runner: command not found"),
        (["detect", "nowhere"], {}, 2, "nowhere is not a folder"),
    ],
)
def test_bad_input_gets_one_clear_message(tmp_path, temporary, arguments, files, status, message):
    done = cli(*arguments, cwd=write(tmp_path / "app", {"README": "", **files}))
    assert done.returncode == status
    assert done.stderr.count(message) == 1
    assert "Traceback" not in done.stderr
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_results_so_far(tmp_path, temporary, number):
    root = write(tmp_path / "app", tap("") | {"t.sh": f"{TAP.format('')}; touch started; sleep 60"})
    command = (*REPODOCTOR, "run", "--format", "json")
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        while not (root / "started").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        report = json.loads(process.communicate(timeout=20)[0])
    assert (process.returncode, report["verdict"], report["passed"]) == (130, "incomplete", 1)
    assert not list(temporary.iterdir())


def test_a_closed_pipe_is_no_traceback(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    root = write(tmp_path, tap("ok 2 - b"))
    done = subprocess.run((*REPODOCTOR, "run"), cwd=root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert b"Error" not in done.stderr


def test_a_terminal_gets_a_view_of_its_own(tmp_path):
    ours, theirs = pty.openpty()
    root = write(tmp_path, failing("AssertionError: [bold]no"))
    subprocess.run((*REPODOCTOR, "run"), cwd=root, stdout=theirs, stderr=theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "AssertionError: [bold]no" in shown
    assert "Looks like a regression" in shown
    assert "# repodoctor report" not in shown


def test_detect_prints_the_plan_and_where_it_came_from(tmp_path):
    package = {"scripts": {"test": "eslint . && jest --ci"}, "devDependencies": {"jest": "30"}}
    write(tmp_path, {"package.json": package, ".nvmrc": "22"})
    text = cli("detect", tmp_path).stdout
    for part in ("jest in .", "(.nvmrc)", "npm install", "jest --ci", "package.json", "eslint ."):
        assert part in text
    assert json.loads(cli("detect", tmp_path, "--format", "json").stdout)["suites"][0]["plan"]
