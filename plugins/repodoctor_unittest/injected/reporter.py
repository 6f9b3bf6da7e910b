"""Chooses the tests of each outermost unittest suite that runs, and reports on them.

This works under any runner, Django's included, which keeps its own results and output.
"""

from __future__ import annotations

import re
import sys
import unittest
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Callable, Iterator

if TYPE_CHECKING:
    from repodoctor_python.injected import channel
else:
    import _repodoctor_channel as channel

_FIXTURE = re.compile(r"(\w+) \((.*)\)")
_FRAME = re.compile(r'File "([^"]+)", line (\d+)')
_EXAMPLE = re.compile(
    r"Failed example:\n(?P<source>(?:    .*\n)+)"
    r"(?:Expected:?(?: nothing)?\n(?P<expected>(?:    .*\n|\n)*)Got:?(?: nothing)?\n"
    r"|Exception raised:\n)"
    r"(?P<actual>(?:    .*\n|\n)*)"
)
_runs: list[object] = []


def _reporting(run: Callable[..., Any]) -> Callable[..., Any]:
    def reporting_run(suite: Any, result: Any, *rest: Any, **options: Any) -> Any:
        if _runs:  # An inner suite, or one that a test runs for itself.
            return run(suite, result, *rest, **options)
        suite = _chosen(suite)
        listener = _Listener(suite, result)
        result.failfast = False
        _runs.append(result)
        try:
            with listener.attached():
                outcome = run(suite, result, *rest, **options)
        finally:
            _runs.pop()
        if result.shouldStop:
            channel.emit("stop", reason="a test or a signal told it to")
        channel.emit("end")
        return outcome

    return reporting_run


def _chosen(suite: Any) -> Any:
    tests = []
    for test in _leaves(suite):
        if _is_unloaded(test):
            _report_unloaded(test)
        else:
            tests.append(test)
    if not channel.is_filtered() and not channel.ORDERS["done"]:
        return suite
    positions = channel.choose([(test.id(), _file(test)) for test in tests])
    return unittest.TestSuite(tests[position] for position in positions)


class _Listener:
    """Has a method for each of those of a result that it listens to."""

    def __init__(self, suite: Any, result: Any) -> None:
        # Tests hold on to their fixtures, so only their descriptions are kept.
        self._members: dict[str, list[dict[str, str]]] = {}
        for test in _leaves(suite):
            module, identity = type(test).__module__, _identity(test)
            for owner in (module, f"{module}.{type(test).__qualname__}"):
                self._members.setdefault(owner, []).append(identity)
        self._status: str | None = None
        self._started = 0.0
        self._result = result

    @contextmanager
    def attached(self) -> Iterator[None]:
        names = [name for name in dir(self) if name.startswith(("add", "start", "stop"))]
        theirs = {
            name: getattr(self._result, name) for name in names if hasattr(self._result, name)
        }
        for name, method in theirs.items():
            setattr(self._result, name, partial(_call_both, getattr(self, name), method))
        yield
        vars(self._result).update(theirs)

    def startTest(self, test: Any) -> None:
        if not _is_unloaded(test):
            channel.emit("start", **_identity(test))
        self._started = perf_counter()

    def stopTest(self, test: Any) -> None:
        # A test with no outcome of its own has subtests that were skipped.
        status, self._status = self._status or "skipped", None
        if not _is_unloaded(test):
            duration = self._started and perf_counter() - self._started
            channel.emit("finish", **_identity(test), status=status, duration=duration)
        self._started = 0

    def addSuccess(self, test: Any) -> None:
        self._status = self._status or "passed"

    def addSkip(self, test: Any, reason: str) -> None:
        for member in self._awaiting(test):
            channel.emit("finish", **member, status="skipped")
        channel.emit("skip", reason=str(reason))

    def addUnexpectedSuccess(self, test: Any) -> None:
        self._fail(
            test, {"message": "AssertionError: it passed, but is marked as expected to fail"}
        )

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            label = "" if hasattr(test, "_dt_test") else subtest.id()[len(test.id()) + 1 :]
            self._fail(test, {**_describe(test, err), "subtest": label})

    def addError(self, test: Any, err: Any) -> None:
        if isinstance(test, unittest.TestCase):
            if not _is_unloaded(test):
                self._fail(test, _describe(test, err))
            return
        members = self._members.get(_FIXTURE.sub(r"\2", test.id()), [])
        failure = channel.describe(err[1], err[2], *(member["file"] for member in members[:1]))
        if not self._awaiting(test):
            channel.emit(
                "error", scope="file" if "file" in failure else "run", name=test.id(), **failure
            )
        for member in self._awaiting(test):
            channel.emit("start", **member)
            channel.emit("failure", name=member["name"], **failure)
            channel.emit("finish", **member, status="failed")

    addFailure = addError

    def _awaiting(self, test: Any) -> list[dict[str, str]]:
        """The tests that depend on the setUpClass or setUpModule that `test` stands for."""
        fixture = _FIXTURE.fullmatch(test.id())
        return self._members.get(fixture[2], []) if fixture and fixture[1][:5] == "setUp" else []

    def _fail(self, test: Any, failure: dict[str, Any]) -> None:
        is_running = bool(self._started)
        if not is_running:  # Django reports so when it cannot prepare for a test.
            self.startTest(test)
        self._status = "failed"
        buffers = (getattr(self._result, f"_{name}_buffer", None) for name in ("stdout", "stderr"))
        output = channel.clip("".join(buffer.getvalue() for buffer in buffers if buffer))
        channel.emit("failure", name=test.id(), **failure, output=output)
        if not is_running:
            self.stopTest(test)


def _call_both(ours: Callable[..., None], theirs: Callable[..., Any], *arguments: Any) -> Any:
    ours(*arguments)
    return theirs(*arguments)


def _leaves(suite: Any) -> Iterator[Any]:
    if not isinstance(suite, unittest.BaseTestSuite):
        yield suite
        return
    for inner in getattr(suite, "subsuites", suite):  # Django's parallel suite has those.
        yield from _leaves(inner)


def _identity(test: Any) -> dict[str, str]:
    group = "doctest" if hasattr(test, "_dt_test") else ""
    return {"name": test.id(), "file": _file(test), "group": group}


def _file(test: Any) -> str:
    if hasattr(test, "_dt_test"):
        return test._dt_test.filename or ""
    module = type(test).__module__
    return (
        "" if module.startswith("unittest.") else getattr(sys.modules.get(module), "__file__", "")
    )


def _is_unloaded(test: Any) -> bool:
    """Whether this is unittest's stand-in for a module that could not be imported."""
    return type(test).__name__ == "_FailedTest"


def _report_unloaded(test: Any) -> None:
    text, module = str(test._exception).strip(), test._testMethodName
    ending = module.replace(".", "/")
    own = [
        (file, int(line))
        for file, line in _FRAME.findall(text)
        if file.endswith((f"/{ending}.py", f"/{ending}/__init__.py"))
    ]
    place = {"file": own[-1][0], "line": own[-1][1]} if own else {"name": module}
    is_asked_for = not channel.ORDERS["path"] or not own or channel.is_within_path(own[-1][0])
    if is_asked_for and not channel.ORDERS["tests"] and not channel.ORDERS["resumed"]:
        # The error is what follows the last frame, which is indented.
        message = re.split(r"\n  .*", text)[-1].strip()
        details = channel.clip(text.partition("\n")[2] or text)
        channel.emit("error", scope="file", message=channel.clip(message), details=details, **place)


def _describe(test: Any, err: Any) -> dict[str, Any]:
    # Since Python 3.15 each example is a subtest, placed by a made-up traceback.
    place = {"line": err[2].tb_lineno} if isinstance(err[2], SimpleNamespace) else {}
    if hasattr(test, "_dt_test") and _EXAMPLE.search(f"{err[1]}\n"):
        return {**place, **_describe_doctest(f"{err[1]}\n")}
    if place:
        return {**channel.describe(err[1], err[2].tb_next), **place}
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    source = getattr(getattr(method, "__code__", None), "co_filename", "")
    return channel.describe(err[1], err[2], _file(test), source)


def _describe_doctest(text: str) -> dict[str, Any]:
    example = next(_EXAMPLE.finditer(text))
    source, expected, actual = (re.sub(r"(?m)^    ", "", part or "") for part in example.groups())
    frames = _FRAME.findall(text[: example.start()])
    place = {"line": int(frames[-1][1])} if frames else {}
    if example["expected"] is not None:
        return {**channel.wrong_example(source, expected, actual), **place}
    message = re.split(r"\n  .*", actual)[-1].strip()
    return {"message": channel.clip(message), "details": channel.clip(actual.rstrip()), **place}


# Runners start a suite in either way, and some suites have a `run` of their own.
for _name in ("__call__", "run"):
    setattr(unittest.TestSuite, _name, _reporting(getattr(unittest.TestSuite, _name)))
