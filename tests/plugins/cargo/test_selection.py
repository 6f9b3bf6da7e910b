"""Filters and exact reruns, with the real cargo."""

import subprocess

import pytest

import repodoctor
from repodoctor import Case, Status
from repodoctor.testing import CHECKS, Example, rerun
from tests.support import counts, failure, write

pytestmark = pytest.mark.needs("cargo")

SHARED_STATE = """
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static DIRTY: AtomicBool = AtomicBool::new(false);

    #[test]
    fn a_pollutes() {
        std::thread::sleep(std::time::Duration::from_millis(50));
        DIRTY.store(true, SeqCst);
    }
    #[test]
    fn b_needs_clean() { assert!(!DIRTY.load(SeqCst)); }
    #[test]
    fn b_needs_clean_too() {}
"""


@pytest.fixture(scope="module")
def example(crate):
    root = crate(
        {
            "src/lib.rs": "#[test] fn größe() {}\n#[test] fn adds() {}",
            "tests/divide.rs": "#[test] fn divides() { assert_eq!(1, 2); }",
        },
        "[lib]\ndoctest = false",
    )
    return Example(
        framework="cargo", root=root, passing="größe", failing="divides", path="tests/divide.rs"
    )


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'.format
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["one", "two"]\nresolver = "2"',
        "one/Cargo.toml": package("one"),
        "one/src/lib.rs": "pub mod parse;\n#[test] fn same() {}",
        "one/src/parse.rs": """
            /// ```
            /// assert!(true);
            /// ```
            /// ```
            /// assert!(false);
            /// ```
            pub fn read() {}
            #[cfg(test)]
            mod tests { #[test] fn reads() {} }
        """,
        "one/tests/state.rs": SHARED_STATE,
        "two/Cargo.toml": package("two") + "[lib]\ndoctest = false",
        "two/src/lib.rs": '#[test] fn same() { panic!("two") }',
    }
    return write(tmp_path_factory.mktemp("workspace"), files)


@pytest.fixture(scope="module")
def report(workspace):
    return repodoctor.run_tests(workspace)


def named(report, *names):
    return [case for case in report.suites[0].cases if case.name in names]


def outcomes(cases):
    return [(case.name, case.status) for case in cases]


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check, example):
    check(example)


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("two", ["same"]),
        ("one/tests", ["a_pollutes", "b_needs_clean", "b_needs_clean_too"]),
        ("one/src/lib.rs", ["same"]),
        (
            "one/src/parse.rs",
            [
                "one/src/parse.rs - parse::read (line 1)",
                "one/src/parse.rs - parse::read (line 4)",
                "parse::tests::reads",
            ],
        ),
        ("one/Cargo.toml", []),
    ],
)
def test_a_path_selects_a_package_a_target_or_a_module(workspace, path, names):
    report = repodoctor.run_tests(workspace, test_path=path)
    assert sorted(case.name for case in report.suites[0].cases) == names
    assert not report.errors


@pytest.mark.parametrize("name", ["--ignored", "- --list", "a b"])
def test_a_name_is_never_an_option(example, name):
    assert example.run(test_name=name).verdict == "no-tests"


def test_a_doctest_is_selected_without_its_failing_sibling(workspace):
    report = repodoctor.run_tests(workspace, test_name="parse::read (line 1)")
    assert (report.verdict, report.total) == ("passed", 1)


def test_a_rerun_tells_equal_names_in_two_packages_apart(workspace, report):
    for case in named(report, "same"):
        (again,) = rerun(workspace, [case])
        assert (again.group, again.file, again.status) == (case.group, case.file, case.status)


def test_a_rerun_keeps_the_order_in_one_process(workspace, report):
    polluter, victim = named(report, "a_pollutes", "b_needs_clean")
    assert outcomes(rerun(workspace, [victim])) == [("b_needs_clean", "passed")]
    together = rerun(workspace, [polluter, victim])
    assert outcomes(together) == [("a_pollutes", "passed"), ("b_needs_clean", "failed")]


def test_a_rerun_takes_more_names_than_fit_on_a_command_line(workspace, report):
    (real,) = named(report, "parse::tests::reads")
    gone = [
        Case(name=f"{'long::' * 40}{n}", status=Status.PASSED, group=real.group)
        for n in range(10_000)
    ]
    assert outcomes(rerun(workspace, [*gone, real])) == [(real.name, "passed")]


def test_the_rerun_command_works_in_a_shell(workspace, report):
    command = failure(report, "same").rerun
    assert command == "cargo test -p two --lib -- --exact same"
    done = subprocess.run(command, shell=True, cwd=workspace, capture_output=True, text=True)
    assert "0 passed; 1 failed" in done.stdout


def test_a_run_inside_a_member_gives_paths_from_there(workspace):
    report = repodoctor.run_tests(workspace / "two")
    assert counts(report) == (0, 1, 0, 0)
    assert (report.failures[0].file, report.failures[0].line) == ("src/lib.rs", 1)


def test_the_users_own_cargo_test_is_adopted(workspace):
    command = "cargo test -q -pone --test=state b_needs -- --nocapture"
    report = repodoctor.run_tests(workspace, command=command)
    assert (report.suites[0].framework, counts(report)) == ("cargo", (2, 0, 0, 0))
