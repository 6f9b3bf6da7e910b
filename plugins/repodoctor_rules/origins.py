"""Whose code a frame is: a library's, the project's, or its tests'."""

import re

from repodoctor import Category, Diagnosis, Kind, Scope
from repodoctor.model.rule import Suspicion

_FOREIGN = re.compile(
    r"""node_modules/ | (?:site|dist)-packages/ | /lib(?:64)?/python[\d.]*/ | /Lib/ | ^node: | ^<
    | ^internal/.*\.js | \.cargo/(?:registry|git)/ | ^/rustc/ | ^library/ | /pkg/mod/ | vendor/
    | /go[\d.-]*/(?:[\w.]+/){0,2}src/(?!\w+\.\w+/) | /src/(?:runtime|testing)/\w+\.go | ^\w+$""",
    re.VERBOSE,
)
_TEST = re.compile(
    r"\.(?:test|spec)\.\w+$|_test\.\w+$|(?:^|/)(?:test_\w+\.py$|(?:__)?(?:tests?|mocks?)(?:__)?/)"
    r"|(?:^|/)(?:fake|mock|stub)[\w.-]*$"
)


def is_foreign(path: str) -> bool:
    return bool(_FOREIGN.search(path))


def raised_here(suspicion: Suspicion) -> Diagnosis | None:
    """An error is the project's if its code was running, or if there is no stack to say."""
    if suspicion.failure.scope == Scope.SETUP:
        return None
    own = next((path for path in suspicion.frames if not is_foreign(path)), None)
    if own:
        name = suspicion.quote(own.rpartition("/")[2])
        return suspicion.conclude(because=f"It came through the project's own `{name}`.")
    if any("node_modules/" in path or "-packages/" in path for path in suspicion.frames):
        if suspicion.failure.scope != Scope.TEST:
            return None
    return suspicion.diagnosis


def between_libraries(suspicion: Suspicion) -> Diagnosis | None:
    """One library called another wrongly, with arguments that are not the project's to choose."""
    inner = suspicion.frames[:2]
    if len(inner) < 2 or not all("-packages/" in path for path in inner):
        return None
    keyword = re.search(r"argument '(\w+)'", suspicion.error)
    passed_on = keyword and re.search(rf"\b{keyword[1]}=(?!{keyword[1]}|self)", suspicion.stack)
    return None if passed_on else suspicion.diagnosis


def during_setup(suspicion: Suspicion) -> Diagnosis | None:
    return suspicion.diagnosis if suspicion.failure.scope != Scope.TEST else None


def compiled_here(suspicion: Suspicion) -> Diagnosis | None:
    """Code that does not compile is the project's fault, unless it is a dependency's code."""
    path = suspicion.values.get("path") or next(iter(suspicion.frames), "")
    if re.search(r"node_modules/|-packages/|\.cargo/(?:registry|git)/|/pkg/mod/", path):
        hint = "A dependency does not compile here. Use versions of it and the toolchain that fit."
        return suspicion.conclude(Category.DEPENDENCY, hint, "The code is a dependency's.")
    if suspicion.failure.scope == Scope.SETUP and not path:
        return None
    return suspicion.conclude(Kind.REGRESSION)


def made_by_test(suspicion: Suspicion) -> Diagnosis | None:
    """A system's error that starts in a test's own file was made there."""
    if suspicion.frames and _TEST.search(path := suspicion.frames[0]) and not is_foreign(path):
        return suspicion.conclude(because="The test's own code made that error.")
    return None
