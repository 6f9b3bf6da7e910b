"""Never a false green."""

import os
import threading
import time

import pytest

from repodoctor import Command, Suite, hookimpl
from tests import toy
from tests.support import counts, write

GREEN_XML = '<testsuite><testcase name="a"/></testsuite>'


def run(root, **options):
    return toy.doctor().run_tests(root, **options)


class Junit:
    def __init__(self, script, report="{report_dir}/out.xml"):
        self.script, self.report = script, report

    @hookimpl
    def repodoctor_detect(self):
        return [Suite(framework="x")]

    @hookimpl
    def repodoctor_command(self, report_dir):
        report = report_dir / self.report.format(report_dir=report_dir)
        argv = ("sh", "-c", self.script, str(report), GREEN_XML)
        return Command(argv=argv, format="junit", report_files=(report,))


WRITE = 'echo "$1" >"$0"'


@pytest.mark.parametrize(
    ("script", "verdict", "message"),
    [
        (WRITE, "passed", None),
        (f"{WRITE}; exit 1", "failed", "No test failed, but the command exited with status 1"),
        (f"{WRITE}; kill -SEGV $$", "failed", "SIGSEGV"),
        ("true", "incomplete", "exited with status 0 before it had finished"),
        ("echo Error: no config; exit 2", "failed", "Error: no config"),
        ("no-such-runner", "setup-failed", "no-such-runner"),
        ('echo "<testsuite/>" >"$0"', "no-tests", None),
    ],
)
def test_the_report_is_held_against_the_exit(tmp_path, script, verdict, message):
    report = toy.doctor(Junit(script)).run_tests(tmp_path)
    assert report.verdict == verdict
    assert [message in failure.message for failure in report.failures] == [True] * bool(message)


def test_an_earlier_runs_report_file_is_not_read(tmp_path):
    write(tmp_path, {"out.xml": GREEN_XML})
    time.sleep(0.05)
    assert not toy.doctor(Junit("true", str(tmp_path / "out.xml"))).run_tests(tmp_path).success
    assert toy.doctor(Junit(WRITE, str(tmp_path / "out.xml"))).run_tests(tmp_path).success


def test_a_report_file_that_links_outside_is_not_read(tmp_path):
    write(tmp_path, {"private.xml": GREEN_XML, "app/x": ""})
    plugin = Junit(f'ln -s {tmp_path}/private.xml "$0"')
    assert toy.check(tmp_path / "app", plugin).total == 0


def test_an_exit_in_a_test_names_it(tmp_path):
    report = run(write(tmp_path, toy.suite(first="true", quits="exit 0", never="true")))
    assert (report.verdict, counts(report)) == ("incomplete", (1, 0, 0, 1))
    assert report.failures[0].message == "The run exited with status 0 while running quits"


def test_a_timeout_keeps_the_results_and_ends_the_whole_tree(tmp_path):
    daemon = "(setsid sh -c 'echo $$ >pid; exec sleep 60' &); sleep 60"
    report = run(write(tmp_path, toy.suite(a="true", b="false", hangs=daemon)), timeout=1)
    assert (report.verdict, counts(report)) == ("incomplete", (1, 1, 0, 1))
    assert "timed out after 1 s while running hangs" in report.failures[0].message
    state = os.popen(f"ps -o stat= -p {(tmp_path / 'pid').read_text()}").read()
    assert state.strip()[:1] in ("", "Z")


def test_cancelling_lists_the_suites_that_never_started(tmp_path):
    write(tmp_path, {"a/tests.toy": "hangs: sleep 60\n", "b/tests.toy": "fine: true\n"})
    cancel = threading.Event()
    threading.Timer(0.5, cancel.set).start()
    report = run(tmp_path, cancel=cancel)
    assert report.verdict == "incomplete"
    assert report.not_run == ("toy in b (the run was stopped first)",)


def test_only_skipped_tests_are_no_pass(tmp_path):
    assert run(write(tmp_path, toy.suite(skipped="(exit 77)"))).verdict == "no-tests"


def test_a_filter_that_the_runner_ignores_is_no_pass(tmp_path):
    assert toy.doctor(Junit(WRITE)).run_tests(tmp_path, test_name="zebra").verdict == "no-tests"


def test_a_custom_command_without_results_is_no_pass(tmp_path):
    report = run(write(tmp_path, toy.suite(a="true")), command="sh -c 'echo \"all good\" >said'")
    assert report.verdict == "no-tests"
    assert (tmp_path / "said").read_text() == "all good\n"


def test_tests_get_ci_and_no_colour(tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    write(tmp_path, toy.suite(plain='[ "$CI $NO_COLOR $FORCE_COLOR" = "true 1 " ] && ! read x'))
    assert run(tmp_path).success
    assert toy.check(tmp_path).success
