"""PostgreSQL and Redis, and the services that CI workflows and compose files declare."""

from collections.abc import Iterator

from repodoctor import Project, Registry, Service, hookimpl
from repodoctor_services.servers import POSTGRESQL, REDIS


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_server(POSTGRESQL)
    registry.add_server(REDIS)


@hookimpl
def repodoctor_services(project: Project) -> Iterator[Service]:
    from repodoctor_services.declarations import declared_services

    return declared_services(project)
