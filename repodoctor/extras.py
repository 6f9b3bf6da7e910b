"""Optional parts, whose libraries are not installed by default."""

from importlib.util import find_spec

from repodoctor.errors import UsageError


def require_extra(extra: str, module: str) -> None:
    """Say how to install an extra, unless `module`, which it brings, is there."""
    if find_spec(module) is None:
        raise UsageError(
            f"this needs the `{extra}` extra. In a checkout of repodoctor, run "
            f"`pip install '.[{extra}]'`; or, with its git URL, "
            f"`pip install 'repodoctor-triage[{extra}] @ git+URL'`"
        )
