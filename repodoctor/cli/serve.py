"""`mcp`: the server on standard input and output."""

from pathlib import Path

from repodoctor import settings
from repodoctor.extras import require_extra


def serve(options: settings.Options) -> None:
    require_extra("mcp", "mcp")
    settings.load(options)
    from repodoctor.mcp.server import build_server

    build_server(Path.cwd(), options).run()
