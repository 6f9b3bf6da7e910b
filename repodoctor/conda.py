"""Programs from conda-forge, each set in a folder of the cache that sandboxes can only read."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from repodoctor.errors import SetupError

CHANNEL = "conda-forge"
_READY = ".repodoctor-ready"


class Conda:
    def __init__(self, folder: Path, progress: Callable[[str], None], timeout: float) -> None:
        self._folder = folder
        self._progress = progress
        self._timeout = timeout

    def environment(self, packages: Sequence[str], version: str = "*") -> Path:
        """Return the prefix that holds `packages`, the first of them at `version`."""
        from filelock import FileLock

        specs = [f"{packages[0]} {version}", *packages[1:]]
        digest = hashlib.sha256(repr(specs).encode()).hexdigest()[:10]
        prefix = self._folder / "tools" / f"{packages[0]}-{digest}"
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not (prefix / _READY).exists():
                self._progress(f"Fetching {specs[0].removesuffix(' *')} from {CHANNEL}")
                shutil.rmtree(prefix, ignore_errors=True)
                self._install(specs, prefix)
                (prefix / _READY).touch()
            os.utime(prefix)
        return prefix

    def _install(self, specs: list[str], prefix: Path) -> None:
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        # A thread of its own, since the caller's may already run an event loop.
        with ThreadPoolExecutor(1) as pool:
            work = asyncio.wait_for(self._solve_and_link(specs, prefix), self._timeout)
            try:
                pool.submit(asyncio.run, work).result()
            except Exception as error:  # rattler's errors share no base class.
                reason = " ".join(str(error).split())[:300] or type(error).__name__
                raise SetupError(f"It could not be fetched from {CHANNEL}: {reason}") from error

    async def _solve_and_link(self, specs: list[str], prefix: Path) -> None:
        import rattler

        records = await rattler.solve(
            [_channel()],
            specs,
            gateway=rattler.Gateway(cache_dir=self._folder / "downloads" / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        packages = self._folder / "downloads" / "packages"
        await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


def _channel() -> str:
    """conda-forge, at the mirror that the user's conda is configured for, if any."""
    from repodoctor.model.project import Project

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
