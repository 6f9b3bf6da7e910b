"""Finding the test that breaks another."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress

from repodoctor.model.case import Case, Status
from repodoctor.model.diagnosis import Category, Diagnosis, Kind
from repodoctor.model.suite import Selection
from repodoctor.pipeline.inquiry.lab import Lab, identity
from repodoctor.pipeline.inquiry.suspect import Seen, Suspect, quoted

# With five passes alone, a flake of any rate gets through this less than once in 200 times.
_CONFIRMATIONS = 3


def explain_passes(lab: Lab, times: int) -> None:
    """Settle the failures that passed whenever they were rerun apart from the rest."""

    @cache
    def whole_suite() -> dict[Suspect, Seen]:
        lab.tidy()
        return lab.judge(lab.open, lab.run(Selection()))

    polluters: list[Case] = []
    for suspect in [suspect for suspect in lab.open if suspect.passes]:
        for seen in lab.reruns([suspect], times - suspect.passes):
            if seen[suspect] != Seen.PASSED:
                break
        if suspect.settled or not suspect.reruns[-1][1]:
            continue
        search = _Search(lab, suspect)
        # One polluter often has many victims.
        if any(search.blame(polluter) for polluter in polluters):
            continue
        if culprits := search.first_harmful(search.circles()):
            polluters += search.narrow(culprits)
        elif whole_suite()[suspect] == Seen.PASSED:
            suspect.settle_as_random(
                f"With nothing changed, it failed 1 of 2 runs of the whole suite and passed 1. "
                f"It also passed {suspect.passes} of {suspect.passes} reruns on its own."
            )
        elif whole_suite()[suspect] == Seen.FAILED:
            polluters += search.narrow(search.others())


class _Search:
    def __init__(self, lab: Lab, suspect: Suspect) -> None:
        self._lab = lab
        self._suspect = suspect

    def circles(self) -> list[list[Case]]:
        """Ever wider sets of earlier tests."""
        if not (case := self._suspect.case):
            return []
        near, earlier = self._lab.neighbours(case), self._lab.before(case)
        return list(filter(None, [near, earlier] if len(near) < len(earlier) else [near]))

    def others(self) -> list[Case]:
        """Later tests count too: merely loading their file can do the harm."""
        own = self._suspect.case and identity(self._suspect.case)
        cases = self._lab.first.cases
        return [case for case in cases if case.status != Status.SKIPPED and identity(case) != own]

    def first_harmful(self, sets: Sequence[list[Case]]) -> list[Case] | None:
        return next(compress(sets, self._fails_beside(sets)), None)

    def _always_fails_beside(self, tests: list[Case]) -> bool:
        return all(self._fails_beside([tests] * _CONFIRMATIONS))

    def _fails_beside(self, sets: Sequence[list[Case]]) -> Iterator[bool]:
        lab, suspect = self._lab, self._suspect

        def fails(tests: list[Case]) -> bool:
            lab.tidy()
            return lab.observe([suspect], beside=tests)[suspect] == Seen.FAILED

        return lab.crew.map(fails, sets, lab.job.bench.project.root)

    def narrow(self, tests: list[Case]) -> list[Case]:
        """Settle the suspect, which has failed beside `tests`. Return the polluter, if one."""
        left = tests if self._suspect.case else []
        while len(left) > 1:
            # Halves, or as many parts as one round of runs can tell apart.
            size = math.ceil(len(left) / (self._lab.crew.width + 1))
            *tried, last = (left[start : start + size] for start in range(0, len(left), size))
            left = self.first_harmful(tried) or last
        if left and self.blame(left[0]):
            return left
        if not left:
            self._suspect.notes.append("It failed again when the whole suite was rerun.")
        elif self._always_fails_beside(tests):
            self._settle(f"{len(tests)} other tests, though no single one of them is enough", None)
        else:
            self._suspect.settle_as_random(
                "Beside the same other tests it both passed and failed, and on its own it "
                f"passed {self._suspect.passes} of {self._suspect.passes} runs."
            )
        return []

    def blame(self, polluter: Case) -> bool:
        if confirmed := self._always_fails_beside([polluter]):
            self._settle(quoted(polluter.name), polluter.name)
        return confirmed

    def _settle(self, beside: str, polluter: str | None) -> None:
        alone = self._suspect.passes
        self._suspect.settle(
            Diagnosis(
                kind=Kind.FLAKY,
                category=Category.ORDER,
                proved=True,
                polluter=polluter,
                evidence=f"It passed {alone} of {alone} runs alone, and failed "
                f"{_CONFIRMATIONS} of {_CONFIRMATIONS} after {beside}.",
                hint=f"Make {beside if polluter else 'the earlier tests'} undo the shared state "
                "that later tests trip over.",
            )
        )
