"""Every command registers every parser, so none is imported until there is text for it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(module: str) -> Callable[[Any], Any]:
    """Stand in for the function `parse` of that module."""
    return lambda output: import_module(module).parse(output)
