"""Reading cargo's console output."""

import subprocess
import tracemalloc
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import repodoctor
from repodoctor import Output
from repodoctor_cargo.console import read_console
from tests.support import SPECIMENS, counts, failure

RECORDED = Path(__file__).parent / "recorded"
MIXED = (SPECIMENS / "cargo-mixed" / "console.log").read_text()
HEADING = "     Running tests/{0}.rs (target/debug/deps/{0}-0123456789abcdef)\n".format
SUMMARY = "test result: {}. {} passed; {} failed; 0 ignored; 0 measured; 0 filtered out\n".format
GREEN = f"{HEADING('good')}\nrunning 1 test\ntest fine ... ok\n\n{SUMMARY('ok', 1, 0)}\n"
SOURCE = r"""
    use std::io::Write;

    /// ```
    /// assert!(false);
    /// ```
    /// ```no_run
    /// ```
    pub fn documented() {}

    #[test]
    fn a_prints_results() {
        let text = "\ntest ghost ... FAILED\ntest result: ok. 9 passed; 0 failed; 0 ignored; \
            0 measured; 0 filtered out\n";
        std::io::stdout().write_all(text.as_bytes()).unwrap();
    }

    #[test]
    fn fails() {
        println!("---- ghost stdout ----\n\nfailures:\n    ghost\n\nrunning 3 tests");
        assert_eq!(1, 2, "one\n\nis not two");
    }

    #[test]
    #[ignore = "a reason"]
    fn later() {}

    #[test]
    #[should_panic]
    fn panics() { panic!() }
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "console.log"

    def parse(text):
        log.write_text(text)
        return read_console(Output(log=log))

    return parse


@pytest.fixture(scope="module")
def project(crate):
    return crate({"src/lib.rs": SOURCE})


def cargo(root, *arguments):
    command = ("cargo", "test", "--no-fail-fast", *arguments)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    (root / "console.log").write_bytes(subprocess.run(command, cwd=root, **streams).stdout)
    return repodoctor.parse(root / "console.log")


def tally(results):
    return Counter(case.status for case in results.cases)


def is_green(results):
    return bool(results and results.finished and results.cases) and not (
        results.errors or tally(results)["failed"]
    )


@pytest.mark.needs("cargo")
@pytest.mark.parametrize(
    "arguments",
    ["", "--quiet", "--verbose", "-- --show-output", "-- --test-threads=1", "--color=always"],
)
def test_every_style_gives_the_same_result(project, arguments):
    report = cargo(project, *arguments.split())
    assert (report.verdict, counts(report)) == ("failed", (3, 2, 1, 0))
    found = failure(report, "fails")
    assert (found.file, found.line) == ("src/lib.rs", 20)
    assert found.message.startswith("assertion `left == right` failed: one\n\nis not two\n  left")
    assert failure(report, "documented (line 3)").message == "assertion failed: false"


@pytest.mark.needs("cargo")
def test_panics_are_found_without_capture(project):
    report = cargo(project, "--lib", "--", "--nocapture", "--test-threads=1", "panics", "fails")
    assert counts(report) == (1, 1, 0, 0)
    assert failure(report, "fails").line == 20


@pytest.mark.needs("cargo")
def test_a_file_that_does_not_compile_is_an_error(crate):
    report = cargo(crate({"src/lib.rs": 'fn unused() {}\npub const A: u8 = "";'}))
    (error,) = report.failures
    assert (error.scope, error.file, error.line) == ("file", "src/lib.rs", 2)


@pytest.mark.needs("cargo")
@pytest.mark.parametrize(("call", "said"), [("abort()", "SIGABRT"), ("exit(0)", "")])
def test_a_binary_that_dies_is_never_green(crate, call, said):
    files = {
        "src/lib.rs": f"#[test] fn a() {{}}\n#[test] fn dies() {{ std::process::{call} }}",
        "tests/next.rs": "#[test] fn b() {}",
    }
    report = cargo(crate(files, "[lib]\ndoctest = false"), "--", "--test-threads=1")
    assert (report.verdict, report.passed) == ("incomplete", 2)
    assert said in failure(report, "dies").message


def test_an_old_release():
    report = repodoctor.parse(RECORDED / "rust-1.45.log")
    assert counts(report) == (5, 7, 1, 0)
    found = failure(report, "parses_blue_channel")
    assert (found.file, found.line) == ("src/lib.rs", 38)
    assert found.message == "assertion failed: `(left == right)`\n  left: `15`,\n right: `255`"
    assert failure(report, "returns_an_error").message == 'Error: "no theme"'


def test_an_old_backtrace():
    (found,) = repodoctor.parse(RECORDED / "rust-1.45-backtrace.log").failures
    assert (found.message, found.line) == ("assertion failed: is_light(0xffffff)", 43)
    assert "palette::tests::white_is_light (src/lib.rs:43)" in found.details


def test_names_keep_their_spaces_and_repeats_and_lose_their_durations(read):
    lines = ["a.rs - f (line 1) - compile fail ... ok"] * 2 + ["timed ... ok <0.012s>"]
    text = "running 3 tests\n" + "".join(f"test {line}\n" for line in lines) + SUMMARY("ok", 3, 0)
    assert [case.name for case in read(text).cases] == ["a.rs - f (line 1)"] * 2 + ["timed"]


def test_streams_that_were_merged_out_of_order(read):
    early = "error: test failed, to rerun pass `--lib`\n"
    text = MIXED.replace(early, "").replace("test tests::white_is", f"{early}test tests::white_is")
    heading = "   Doc-tests palette\n"
    text = text.replace(heading, "").replace("test swatch_tool", f"{heading}test swatch_tool")
    assert read(text).cases == read(MIXED).cases
    assert (read(text).finished, read(text).errors) == (True, ())


def test_a_run_that_a_test_starts_is_not_counted(read):
    inner = f"running 1 test\ntest fine ... ok\n{SUMMARY('ok', 1, 0)}"
    results = read(GREEN.replace("test fine", f"{inner}test fine"))
    assert (len(results.cases), results.finished) == (1, True)


def test_a_harness_of_its_own_that_fails(read):
    results = read(
        f"{GREEN}{HEADING('golden')}it differs\nerror: test failed, to rerun pass `--test golden`\n"
        "\nCaused by:\n  process didn't exit successfully: `golden` (exit status: 1)\n"
    )
    (error,) = results.errors
    assert (error.file, error.output) == ("tests/golden.rs", "it differs")


def test_a_panic_that_does_not_parse_keeps_its_text(read):
    results = read(MIXED.replace("at src/lib.rs:43:9:", "at some new kind of place"))
    (found,) = [case.failure for case in results.cases if case.name == "tests::white_is_light"]
    assert "assertion failed: is_light(0xffffff)" in found.message


@pytest.mark.parametrize("text", ["", "running build_ext\nerror: no\n", "failures:\n  one\n"])
def test_other_output_holds_no_results(read, text):
    assert read(text) is None


def test_counts_outlast_a_lost_summary(read):
    results = read(MIXED[: MIXED.index("test result: FAILED. 1 passed")])
    assert (tally(results), results.finished) == ({"passed": 4, "failed": 6, "skipped": 1}, False)


@pytest.mark.parametrize("mark", ["test tests::parses_green", "---- tests::white", "test result"])
def test_a_log_that_starts_within_a_run_is_unfinished(read, mark):
    results = read(MIXED[MIXED.index(mark) :])
    assert (tally(results)["failed"], results.finished) == (6, False)


def test_memory_does_not_follow_the_size_of_the_output(read):
    text = MIXED.replace(
        "\n\nthread 'tests::white", "\nchatter" * 1_000_000 + "\nthread 'tests::white"
    )
    expected = read(MIXED).cases
    tracemalloc.start()
    results = read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [c.failure and c.failure.message for c in results.cases] == [
        c.failure and c.failure.message for c in expected
    ]
    assert peak < 1.5 * len(text)  # Writing the log takes one copy.


@given(st.integers(0, len(MIXED)))
def test_no_cut_at_the_end_is_green(read, end):
    assert not is_green(read(MIXED[:end]))


@given(st.integers(0, MIXED.index("error: 2 targets")))
def test_no_cut_at_the_start_is_green(read, start):
    assert not is_green(read(MIXED[start:]))


NOISE = st.one_of(st.text(st.characters(codec="utf-8")), st.sampled_from(MIXED.splitlines()))


@given(st.lists(st.tuples(st.integers(0, 90), NOISE | st.sampled_from(GREEN.splitlines()))))
def test_no_noise_turns_a_failing_run_green(read, insertions):
    lines = MIXED.splitlines()[:-5]
    for position, line in insertions:
        lines.insert(position, line)
    assert not is_green(read("\n".join(lines)))


@given(st.lists(st.sampled_from(["npm warn old", "running egg_info", "ok", "error: retrying", ""])))
def test_noise_around_a_run_changes_nothing(read, lines):
    noise = "".join(f"{line}\n" for line in lines)
    results = read(noise + MIXED + noise)
    assert (results.cases, results.errors, results.finished) == (read(MIXED).cases, (), True)
