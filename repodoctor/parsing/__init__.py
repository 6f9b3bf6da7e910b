"""Reading results in formats that belong to no one framework."""

from collections.abc import Callable
from importlib import import_module

from repodoctor.hookspecs import hookimpl
from repodoctor.model.results import Output, Parser, Results
from repodoctor.registry import Registry

_SIGNS = {
    "junit": ("<testsuite",),
    "tap": ("\nTAP version ", "\n1.."),
}


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    for name, signs in _SIGNS.items():
        registry.add_parser(Parser(name=name, parse=_on_first_use(name), signs=signs))


def _on_first_use(module: str) -> Callable[[Output], Results | None]:
    return lambda output: import_module(f"{__name__}.{module}").parse(output)
