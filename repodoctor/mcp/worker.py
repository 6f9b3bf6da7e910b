"""Blocking work behind a request: one piece at a time, with progress and cancellation."""

import asyncio
import itertools
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from repodoctor.doctor import Doctor
from repodoctor.errors import RepodoctorError
from repodoctor.model.report import Report
from repodoctor.reports.redaction import Redactor

# Hosts give up on a request that stays silent.
HEARTBEAT_SECONDS = 5

Work = Callable[[Doctor, threading.Event], Report]


class Worker:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._cancel = threading.Event()
        """That of the latest work to take its turn."""
        self._is_stopped = False
        self._redact = Redactor(os.environ).text

    def stop(self) -> None:
        """End the work in hand, wait until it has tidied up, and take no more."""
        self._is_stopped = True
        self._cancel.set()
        with self._turn:
            pass

    async def run(self, work: Work, context: Context[Any, Any]) -> Report:
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[str | None] = asyncio.Queue()
        cancel = threading.Event()

        def progress(line: str) -> None:
            loop.call_soon_threadsafe(lines.put_nowait, self._redact(line))

        def take_turn() -> Report:
            with self._turn:
                self._cancel = cancel
                if self._is_stopped or cancel.is_set():
                    raise RepodoctorError("The run was cancelled before it began.")
                return work(Doctor(progress=progress), cancel)

        done = loop.run_in_executor(None, take_turn)
        done.add_done_callback(lambda _: lines.put_nowait(None))
        try:
            await _relay(lines, context)
            return await done
        except (RepodoctorError, OSError) as error:
            raise ToolError(self._redact(str(error))) from error
        finally:
            cancel.set()
            done.cancel()


async def _relay(lines: asyncio.Queue[str | None], context: Context[Any, Any]) -> None:
    line: str | None = "Waiting for an earlier run"
    for step in itertools.count(1):
        with suppress(TimeoutError):
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                line = await lines.get()
        if line is None:
            return
        await context.report_progress(step, message=line)
