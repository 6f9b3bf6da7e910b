"""Looking things up in TOML that may have any shape. Cargo reports the wrong shapes itself."""

from typing import Any


def table(parent: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        parent = parent.get(key) if isinstance(parent, dict) else None
    return parent if isinstance(parent, dict) else {}


def items(parent: dict[str, Any], key: str, kind: type) -> list[Any]:
    """Those items of a list that are of this type."""
    values = parent.get(key)
    return [v for v in values if isinstance(v, kind)] if isinstance(values, list) else []
