"""`mcp`: the server on standard input and output."""

import signal
from pathlib import Path

from repodoctor import settings
from repodoctor.extras import require_extra


def serve(options: settings.Options) -> None:
    require_extra("mcp", "mcp")
    settings.load(options)
    from repodoctor.mcp.server import build_server
    from repodoctor.mcp.worker import Worker

    worker = Worker()

    def end(number: int, _: object) -> None:
        """The SDK would wait for its input to close, and the tests would outlive a plain kill."""
        signal.signal(number, signal.SIG_DFL)
        worker.stop()
        signal.raise_signal(number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, end)
    build_server(Path.cwd(), options, worker).run()
