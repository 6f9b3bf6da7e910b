"""Programs from conda-forge, each set in a folder of the cache that sandboxes can only read."""

import os
import threading
import time
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path

from repodoctor import folders
from repodoctor.cache.store import Cache
from repodoctor.errors import SetupError
from repodoctor.execution.process import POLL_SECONDS, reason_to_stop
from repodoctor.model.project import Project

CHANNEL = "conda-forge"


class NotOffered(SetupError):
    """The channel has no such version."""


class Conda:
    def __init__(
        self, cache: Cache, progress: Callable[[str], None], timeout: float, cancel: threading.Event
    ) -> None:
        self._cancel = cancel
        self._cache = cache
        self._progress = progress
        self.timeout = timeout

    def environment(self, packages: Sequence[str], version: str = "*") -> Path:
        """Return the prefix that holds `packages`, the first of them at `version`."""
        specs = [f"{packages[0]} {version}".removesuffix(" *"), *packages[1:]]
        label = f"{specs[0]} from {CHANNEL}"

        def build(prefix: Path) -> None:
            self._progress(f"Fetching {label}")
            self._install(specs, prefix)

        return self._cache.shared(specs, label, build)

    def _install(self, specs: list[str], prefix: Path) -> None:
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        from rattler.exceptions import SolverError

        # A thread of its own, since the caller's may already run an event loop.
        with ThreadPoolExecutor(1) as pool:
            work = self._until_stopped(self._solve_and_link(specs, prefix))
            try:
                pool.submit(asyncio.run, work).result()
            except Exception as error:  # rattler's errors share no base class.
                reason = " ".join(str(error).split())[:300] or type(error).__name__
                kind = NotOffered if isinstance(error, SolverError) else SetupError
                raise kind(f"It could not be fetched from {CHANNEL}: {reason}") from error

    async def _until_stopped(self, work: Coroutine[None, None, None]) -> None:
        import asyncio

        deadline = time.monotonic() + self.timeout
        task = asyncio.create_task(work)
        while not task.done():
            if stop := reason_to_stop(deadline, self._cancel):
                raise SetupError(f"the download {stop}")
            await asyncio.wait([task], timeout=POLL_SECONDS)
        task.result()

    async def _solve_and_link(self, specs: list[str], prefix: Path) -> None:
        import rattler

        downloads = prefix.with_name("downloads")
        records = await rattler.solve(
            [_channel()],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
        folders.remove(downloads)


def _channel() -> str:
    """conda-forge, at the mirror that the user's conda is configured for, if any."""
    try:
        config = Project(Path.home()).read_yaml(".condarc")
    except SetupError:
        config = {}
    custom = config.get("custom_channels")
    base = (
        (custom.get(CHANNEL) if isinstance(custom, dict) else None)
        or os.environ.get("CONDA_CHANNEL_ALIAS")
        or config.get("channel_alias")
    )
    return f"{base.rstrip('/')}/{CHANNEL}" if base else CHANNEL
