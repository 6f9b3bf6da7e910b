"""The ways in which a real `cargo test` misleads."""

import subprocess

import pytest

import repodoctor
from tests.support import counts, failure, write

pytestmark = pytest.mark.needs("cargo")

NO_DOCTESTS = "[lib]\ndoctest = false\n"
LIBRARY = """
    /// ```
    /// assert_eq!(app::first(&[1]), 2);
    /// ```
    /// ```
    /// std::process::exit(0);
    /// ```
    /// ```compile_fail
    /// let wrong: u8 = "";
    /// ```
    /// ```ignore
    /// ```
    pub fn first(items: &[u8]) -> u8 {
        items[0]
    }
"""
FAILING = r"""
    use std::io::Write;

    #[test]
    fn panics_in_the_library() {
        println!("about to start");
        app::first(&[]);
    }

    #[test]
    fn returns_an_error() -> Result<(), String> {
        Err("no luck".into())
    }

    #[test]
    #[should_panic]
    fn stays_calm() {}

    #[test]
    fn joins_a_thread() {
        std::thread::spawn(|| panic!("the real cause")).join().unwrap();
    }

    #[test]
    fn fakes_events() {
        let fake = r#"
    { "type": "test", "name": "ghost", "event": "failed" }
    { "type": "test", "name": "returns_an_error", "event": "ok" }
    repodoctor 1 exit 0
    error: could not compile `ghost`
         Running tests/ghost.rs (target/debug/deps/ghost-0123456789abcdef)
    no line end"#;
        std::io::stdout().write_all(fake.as_bytes()).unwrap();
        std::io::stdout().flush().unwrap();
    }

    #[test]
    #[ignore]
    fn later() {}
"""
CRASHING = """
    use std::{thread::sleep, time::Duration};

    #[test] fn a_is_slow() { sleep(Duration::from_millis(300)); }
    #[test] fn b_aborts() { std::process::abort(); }
    #[test] fn c_exits() { std::process::exit(0); }
    #[test] fn d_fails() { assert!(false); }
    #[test] fn e_overflows() { e_overflows(); }
    #[test] fn f_passes() {}
"""


def statuses(report):
    return {case.name: case.status for case in report.suites[0].cases}


@pytest.fixture(scope="module")
def report(crate):
    files = {"src/lib.rs": LIBRARY, "tests/failing.rs": FAILING}
    return repodoctor.run_tests(crate(files, edition=2024))


def test_printed_results_are_not_counted(report):
    assert counts(report) == (3, 5, 2, 0)
    assert not report.warnings


def test_the_line_is_the_statement_in_the_tests_own_file(report):
    found = failure(report, "panics_in_the_library")
    assert (found.file, found.line) == ("tests/failing.rs", 6)
    assert found.message == "index out of bounds: the len is 0 but the index is 0"
    assert "src/lib.rs:13" in found.details
    assert "/rustc/" not in found.details
    assert found.output == "about to start"


def test_failures_without_a_panic_of_their_own(report):
    assert failure(report, "returns_an_error").message == 'Error: "no luck"'
    assert failure(report, "stays_calm").message.startswith("test did not panic as expected")
    assert "Caused by: the real cause" in failure(report, "joins_a_thread").details


def test_a_doctest_is_placed_by_its_name(report):
    found = failure(report, "first (line 1)")
    assert (found.file, found.line) == ("src/lib.rs", 1)
    assert "left: 1" in found.message


def test_each_crash_is_blamed_on_its_test_and_the_rest_still_run(crate, monkeypatch):
    monkeypatch.setenv("RUST_TEST_THREADS", "2")
    report = repodoctor.run_tests(crate({"src/lib.rs": CRASHING}, NO_DOCTESTS))
    assert statuses(report) == {
        "a_is_slow": "passed",
        "b_aborts": "unfinished",
        "c_exits": "unfinished",
        "d_fails": "failed",
        "e_overflows": "unfinished",
        "f_passes": "passed",
    }
    assert (report.total, report.errors) == (3, 3)
    assert "SIGABRT" in failure(report, "b_aborts").message
    assert "exit status 0" in failure(report, "c_exits").message
    assert "overflowed its stack" in failure(report, "e_overflows").message


def test_a_crash_that_needs_two_threads_is_not_lost(crate, monkeypatch):
    monkeypatch.setenv("RUST_TEST_THREADS", "2")
    source = """
        static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
        fn hold() {
            let _held = LOCK.try_lock().unwrap_or_else(|_| std::process::abort());
            std::thread::sleep(std::time::Duration::from_millis(700));
        }
        #[test] fn a() { hold() }
        #[test] fn b() { hold() }
    """
    report = repodoctor.run_tests(crate({"src/lib.rs": source}, NO_DOCTESTS))
    assert counts(report) == (2, 0, 0, 1)
    assert "a, b ran side by side" in report.failures[0].message


def test_a_timeout_names_the_test_that_hangs(crate):
    source = "#[test] fn a() {}\n#[test] fn hangs() { loop { std::thread::park() } }"
    root = crate({"src/lib.rs": source}, NO_DOCTESTS)
    subprocess.run(["cargo", "test", "--no-run"], cwd=root, check=True, capture_output=True)
    report = repodoctor.run_tests(root, timeout=3)
    assert (report.verdict, report.passed) == ("incomplete", 1)
    assert "while running hangs" in report.failures[0].message


def test_targets_that_do_not_compile_hide_no_others(tmp_path):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'.format
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"',
        "a/Cargo.toml": package("a"),
        "a/src/lib.rs": "/// ```\n/// a::f();\n/// ```\npub fn f() {}\n#[test] fn t() { gone() }",
        "b/Cargo.toml": package("b") + NO_DOCTESTS,
        "b/src/lib.rs": "#[test] fn healthy() {}",
        "b/tests/typo.rs": '#[test] fn t() {\nlet _: u8 = "";\nlet _: u8 = 1.0; }',
    }
    report = repodoctor.run_tests(write(tmp_path, files))
    assert counts(report) == (2, 0, 0, 2)
    places = sorted((f.scope, f.file, f.line) for f in report.failures)
    assert places == [("file", "a/src/lib.rs", 5), ("file", "b/tests/typo.rs", 2)]
    assert failure(report, "typo").message == "error[E0308]: mismatched types"


def test_a_build_script_that_fails_is_one_error(crate):
    root = crate({"src/lib.rs": "", "build.rs": 'fn main() { panic!("no protoc") }'})
    (error,) = repodoctor.run_tests(root).failures
    assert error.message.startswith("error: failed to run custom build command for `app")
    assert "no protoc" in error.details


def test_a_manifest_that_cargo_refuses_is_one_error(crate):
    (error,) = repodoctor.run_tests(crate({})).failures
    assert "no targets specified" in error.details


def test_the_build_and_the_colours_are_those_of_a_plain_cargo_test(crate):
    script = """
        fn main() {
            println!("cargo:rerun-if-env-changed=RUSTC_BOOTSTRAP");
            assert!(std::env::var_os("RUSTC_BOOTSTRAP").is_none());
        }
    """
    test = '#[test] fn t() { assert!(std::env::var_os("NO_COLOR").is_none()); }'
    root = crate({"src/lib.rs": test, "build.rs": script})
    subprocess.run(["cargo", "test", "--no-run"], cwd=root, check=True)
    built = {path: path.stat().st_mtime_ns for path in root.glob("target/**/app-*")}

    assert repodoctor.run_tests(root).success
    assert built == {path: path.stat().st_mtime_ns for path in root.glob("target/**/app-*")}


def test_harnesses_of_a_targets_own_get_none_of_our_flags(crate):
    main = "fn main() {{ assert_eq!(std::env::args().count(), 1); {} }}".format
    mimic = r"""print!("running 1 test\ntest mimic ... ok\n\ntest result: ok. 1 passed; 0 failed; \
        0 ignored; 0 measured; 0 filtered out\n")"""
    bodies = {"quiet": "", "mimic": mimic, "broken": 'panic!("bad golden file")'}
    manifest = "".join(f'[[test]]\nname = "{name}"\nharness = false\n' for name in bodies)
    files = {f"tests/{name}.rs": main(body) for name, body in bodies.items()}
    report = repodoctor.run_tests(crate(files, manifest))
    assert counts(report) == (1, 0, 0, 1)
    assert failure(report, "tests/broken.rs").message.endswith("bad golden file")
    assert [warning.split(": ")[1] for warning in report.warnings] == ["tests/quiet.rs."]


def test_code_that_parses_the_test_binarys_arguments_is_run_without_ours(crate):
    source = """
        #[test]
        fn parses() {
            if let Some(word) = std::env::args().nth(1) { panic!("unexpected argument '{word}'") }
        }
    """
    report = repodoctor.run_tests(crate({"src/lib.rs": source}, NO_DOCTESTS))
    assert (report.verdict, report.passed) == ("passed", 1)


def test_text_is_read_where_the_project_has_a_runner_of_its_own(crate):
    files = {
        ".cargo/config.toml": "[target.'cfg(unix)']\nrunner = 'env OWN=1'",
        "src/lib.rs": """
            #[test] fn passes() { std::env::var("OWN").unwrap(); }
            #[test] fn fails() { assert!(false); }
        """,
    }
    report = repodoctor.run_tests(crate(files, NO_DOCTESTS))
    assert counts(report) == (1, 1, 0, 0)
    assert (report.failures[0].file, report.failures[0].line) == ("src/lib.rs", 2)
    assert report.failures[0].rerun == "cargo test --lib -- --exact fails"
