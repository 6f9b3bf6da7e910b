"""Running several reruns at once, for as long as they cannot disturb each other."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from repodoctor.pipeline.leftovers import written_since
from repodoctor.pipeline.suite_run import SuiteRun
from repodoctor.pipeline.testing import Job

_MAX_WIDTH = 4


class Crew:
    """Each sandbox has its own ports and /tmp. Only the copy is shared, so that is watched."""

    def __init__(self, job: Job, first: SuiteRun) -> None:
        confinement = job.bench.confinement
        is_sealed = not (confinement.policy.network or confinement.policy.host_ports)
        is_isolated = confinement.sandbox.private_ports and is_sealed and first.leftovers == set()
        self.width = min(os.cpu_count() or 1, _MAX_WIDTH) if is_isolated else 1

    def map[T, R](self, work: Callable[[T], R], items: Sequence[T], copy: Path) -> Iterator[R]:
        """Results in order. No further round starts once the caller stops asking."""
        while items:
            batch = items[: self.width]
            if len(batch) == 1:
                yield work(batch[0])
            else:
                started = time.time()
                with ThreadPoolExecutor(len(batch)) as pool:
                    results = list(pool.map(work, batch))
                if written_since(copy, started):
                    # They may have seen each other's files, so they run again, one by one.
                    self.width = 1
                    continue
                yield from results
            items = items[len(batch) :]
