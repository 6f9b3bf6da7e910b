"""Whole failures, in the shapes that runners and package managers give them."""

import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import repodoctor
from repodoctor import Context, Failure, Kind, Role, Scope
from repodoctor.diagnosis.matching import match_rules
from repodoctor_rules.loading import table

REFUSED = "dial tcp 127.0.0.1:5432: connect: connection refused"
ENVIRONMENTAL = [rule for rule in table() if rule.kind == Kind.ENVIRONMENTAL]
DISGUISES = {
    "compared": "AssertionError: expected {!r} to equal 'ok'",
    "wanted": "a_test.go:9: Explain() = {!r}, want ok",
    "looked up": "KeyError: {!r}\nshop/a.py:4: in a\n    return ADVICE[line]",
    "in a code frame": "Error: no rows\n    > 4 | explain({!r})\n    at a (src/a.js:4:1)",
    "in the source": "ValueError: no rows\nshop/a.py:4: in a\n    explain({!r})",
    "captured": "ValueError: no rows\n---- Captured stdout call ----\n{}",
    "logged": "Error: no rows\n  console.error\n{}",
    "printed before a panic": "no rows\n{}\nthread 'a' panicked at src/a.rs:4:1:\nno rows",
    "printed before a report": "a_test.go:9: no rows\n2031/01/02 03:04:05 {!r}",
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_no_environmental_error_counts_where_it_is_only_data(disguise, judge):
    dismissed = [
        rule.name
        for rule in ENVIRONMENTAL
        if judge(DISGUISES[disguise].format(rule.example.partition("\n")[0])).kind != "regression"
    ]

    assert dismissed == []


@pytest.mark.parametrize(
    "text",
    [
        f"a_test.go:9:\n\tError:      \tReceived unexpected error:\n\t            \t{REFUSED}",
        f"a_test.go:9: unexpected error: {REFUSED}\na_test.go:10: rows = 0, want 2",
        f"a_test.go:9: Open() error = {REFUSED}, wantErr false",
        f"a_test.go:9: {REFUSED}\npanic: runtime error: nil pointer dereference",
        "AssertionError: ifError got unwanted exception: connect ECONNREFUSED 127.0.0.1:5432",
        "AssertionError: expected Error: connect ECONNREFUSED ::1:5432 to not exist",
        "Error: expect(received).toBeNull()\n\nReceived: [Error: connect ECONNREFUSED ::1:5432]",
        "TypeError: fetch failed\nCaused by: Error: connect ECONNREFUSED 127.0.0.1:5432",
        "psycopg.OperationalError: connection failed: Connection refused",
    ],
)
def test_every_way_of_missing_a_database_is_one_cause(text, judge):
    assert judge(text).hint == (
        "A service on port 5432 (usually PostgreSQL) is expected to be running. "
        "Start it, or pass `--service postgresql`."
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"a_test.go:8: first try: {REFUSED}\na_test.go:9: gave up too soon", "regression"),
        (f"2031/01/02 03:04:05 {REFUSED}\nexit status 1", "service"),
        ("Error: getaddrinfo ENOTFOUND postgres", "service"),
        ("Error: connect ECONNREFUSED 203.0.113.5:443", "network"),
        ("Error: spawn chromium ENOENT", "browser"),
        ("/bin/sh: 1: gcc: not found", "toolchain"),
        ("sh: 1: vitest: not found", "dependency"),
        ("RuntimeError: bad shape. Set the TORCH_DEBUG environment variable", "regression"),
        ("The run was killed by SIGSEGV before it had finished", "unknown"),
        ("", "unknown"),
    ],
)
def test_verdict(text, expected, judge):
    found = judge(text)

    assert (found.category or found.kind) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('npm warn EBADENGINE Required: {"node":">=22"}\nnpm error code ETARGET', "dependency"),
        ("fatal: unable to access 'https://example.org/a/': Could not resolve host", "network"),
        ("fatal: repository 'https://example.org/a/' not found", "unknown"),
        ("npm error SyntaxError: Unexpected end of input\nError: exit 1", "unknown"),
        ("go: errors parsing go.mod:\ngo.mod:3: usage: require module/path v1.2.3", "unknown"),
        ("src/a.ts(3,1): error TS2304: Cannot find name 'totl'.", "regression"),
        ("error[E0282]: type needed\n --> /u/.cargo/registry/src/time/a.rs:1:1", "dependency"),
    ],
)
def test_a_failed_setup(output, expected, judge):
    found = judge(f"It exited with status 1\n{output}", scope=Scope.SETUP)

    assert (found.category or found.kind) == expected


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import socket; socket.create_connection(('127.0.0.1', PORT))", "service"),
        ("import socket; socket.socket().bind(('127.0.0.1', PORT))", "port"),
        ("import os; os.environ['NO_SUCH_SETTING']", "env-var"),
        ("import subprocess; subprocess.run('no-such-program')", "executable"),
        ("import locale; locale.setlocale(locale.LC_ALL, 'xx_XX')", "locale"),
        ("import no_such_package", "dependency"),
        ("try: open('/etc/no-such-file')\nexcept OSError as error: error.nothing", "regression"),
    ],
)
def test_what_python_really_prints(code, expected, closed_port, judge):
    argv = (sys.executable, "-c", f"PORT = {closed_port}\n{code}")
    printed = subprocess.run(argv, capture_output=True, text=True).stderr
    found = judge(f"{printed.splitlines()[-1]}\n{printed}")

    assert (found.category or found.kind) == expected


@given(st.sampled_from(table()), st.text(max_size=30), st.integers(0, 120))
def test_any_text_gets_a_hint_that_is_safe_to_show(rule, noise, place):
    text = f"{rule.example[:place]}{noise}{rule.example[place:]}"
    found = match_rules(Failure(message=text), Context(), table())

    for words in (found.hint or "", found.evidence or ""):
        assert words.count("`") % 2 == 0
        assert "\n" not in words
        assert len(words) < 400


def test_the_name_and_the_output_play_no_part():
    rules = [rule for rule in ENVIRONMENTAL if rule.role == Role.ERROR]
    noise = "\n".join(rule.example for rule in rules)
    failure = Failure(name=REFUSED, output=noise, message="RangeError: too many items")

    assert repodoctor.classify(failure).kind == Kind.REGRESSION


def test_the_table_is_not_read_before_something_fails():
    code = "import sys, repodoctor; repodoctor.Doctor().formats; print(*sys.modules)"
    loaded = subprocess.run((sys.executable, "-c", code), capture_output=True, text=True).stdout

    assert "repodoctor_rules" in loaded.split()
    assert "repodoctor_rules.loading" not in loaded.split()
