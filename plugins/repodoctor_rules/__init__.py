"""The built-in rules: what runtimes, libraries and package managers print, and what it means."""

from collections.abc import Iterator

from repodoctor import Registry, Rule, hookimpl


@hookimpl(trylast=True)
def repodoctor_register(registry: Registry) -> None:
    registry.add_rules(_rules())


def _rules() -> Iterator[Rule]:
    """A generator, so that a green run never reads the table."""
    from repodoctor_rules.loading import table

    yield from table()
