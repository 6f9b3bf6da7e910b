"""The outcome of a whole check, run or parse."""

from enum import StrEnum

from attrs import field, frozen

from repodoctor.model.case import Case, Failure, Scope


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCOMPLETE = "incomplete"
    NO_TESTS = "no-tests"
    SETUP_FAILED = "setup-failed"


@frozen(kw_only=True)
class SuiteReport:
    framework: str
    directory: str = "."
    command: str = ""
    origin: str = ""
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    errors: int = 0
    duration: float = 0
    finished: bool = True
    tail: str = ""
    """The end of its output, where something in it could not be read."""
    ending: str = field(default="", repr=False, eq=False)
    """The end of its output in any case. JSON reports leave it out."""
    cases: tuple[Case, ...] = field(default=(), repr=False, eq=False)
    """Every test, without its failure. JSON reports leave these out."""

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped


@frozen(kw_only=True)
class StepReport:
    """Something done before the tests: a toolchain chosen, an install or a build."""

    command: str
    directory: str = "."
    origin: str = ""
    outcome: str = "ok"
    """`ok`, `failed` or `cached`."""
    duration: float = 0


@frozen(kw_only=True)
class Changes:
    """Names of tests that differ from the base."""

    fixed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


@frozen(kw_only=True)
class Hypothesis:
    test: str
    cause: str
    file: str
    """The file to change."""


@frozen(kw_only=True)
class Explanation:
    """A model's words, which no run has checked. No verdict or count depends on them."""

    model: str
    summary: str = ""
    hypotheses: tuple[Hypothesis, ...] = ()


@frozen(kw_only=True)
class Report:
    source: str = ""
    commit: str | None = None
    base: str | None = None
    """The commit that the failures were held against."""
    dirty: bool = False
    """Whether uncommitted changes were tested too."""
    duration: float = 0
    sandbox: str = "none"
    isolation: str = ""
    suites: tuple[SuiteReport, ...] = ()
    failures: tuple[Failure, ...] = ()
    """Failed tests, and errors."""
    steps: tuple[StepReport, ...] = ()
    not_run: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    changes: Changes | None = None
    explanation: Explanation | None = None

    @property
    def passed(self) -> int:
        return sum(suite.passed for suite in self.suites)

    @property
    def failed(self) -> int:
        return sum(suite.failed for suite in self.suites)

    @property
    def skipped(self) -> int:
        return sum(suite.skipped for suite in self.suites)

    @property
    def total(self) -> int:
        return sum(suite.total for suite in self.suites)

    @property
    def errors(self) -> int:
        return sum(failure.scope != Scope.TEST for failure in self.failures)

    @property
    def verdict(self) -> Verdict:
        if any(failure.scope == Scope.SETUP for failure in self.failures):
            return Verdict.INCOMPLETE if self.total else Verdict.SETUP_FAILED
        if not all(suite.finished for suite in self.suites):
            return Verdict.INCOMPLETE
        if self.failures or self.failed:
            return Verdict.FAILED
        return Verdict.PASSED if self.passed else Verdict.NO_TESTS

    @property
    def success(self) -> bool:
        return self.verdict == Verdict.PASSED
