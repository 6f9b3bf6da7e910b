import socket

import pytest

from repodoctor import Project
from repodoctor_services.declarations import declared_services
from tests import toy
from tests.support import write

WORKFLOW = """
jobs:
  test:
    services:
      db:
        image: postgres:16-alpine
        env: {POSTGRES_USER: shop, POSTGRES_DB: orders, POSTGRES_PASSWORD: x}
        ports: ["15433:5432"]
      search:
        image: docker.example/elastic/elasticsearch:8
    steps:
      - run: make test
        env:
          DATABASE_URL: postgres://shop:x@db:${{ job.services.db.ports[15433] }}/orders
          REDIS_TOKEN: ${{ secrets.REDIS_TOKEN }}
          UNRELATED: x
"""
COMPOSE = """
services:
  app:
    build: .
    environment: [REDIS_HOST=cache, REDIS_PORT=16380]
  cache:
    image: redis:${REDIS_VERSION:-7}
    ports: ["127.0.0.1:16380:6379/tcp"]
"""


def test_a_declared_postgresql_runs_with_its_port_user_database_and_variables(tmp_path):
    tests = toy.suite(
        connects="""psql "$DATABASE_URL" -Atc 'select user, current_database()' | grep ^shop.ord""",
        version="""psql "$DATABASE_URL" -Atc 'show server_version' | grep ^16""",
        variables='[ -z "$REDIS_TOKEN$UNRELATED" ]',
    )
    report = toy.check(write(tmp_path, {".github/workflows/ci.yml": WORKFLOW, **tests}))
    assert report.passed == 3
    (warning,) = report.warnings
    assert "elasticsearch" in warning


@pytest.mark.parametrize("sandbox", ["auto", "none"])
def test_a_compose_files_redis_runs_and_is_stopped(tmp_path, sandbox):
    tests = toy.suite(pings="redis-cli -h $REDIS_HOST -p $REDIS_PORT ping | grep PONG")
    write(tmp_path, {"compose.yaml": COMPOSE.replace(":-7", ""), **tests})
    assert toy.check(tmp_path, sandbox=sandbox).success
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", 16380))


def test_a_service_can_be_asked_for(tmp_path):
    write(tmp_path, toy.suite(pings="redis-cli ping | grep PONG"))
    assert toy.check(tmp_path, services=["redis"]).success


def test_unconfined_tests_never_get_the_users_server_in_place_of_ours(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        compose = COMPOSE.replace("16380", str(theirs.getsockname()[1])).replace(":-7", "")
        report = toy.check(
            write(tmp_path, {"compose.yml": compose, **toy.suite(a=":")}), sandbox="none"
        )
    assert report.verdict == "setup-failed"


def test_versions_and_actions_are_read(tmp_path):
    (redis,) = declared_services(Project(write(tmp_path, {"docker-compose.yml": COMPOSE})))
    assert (redis.name, redis.version, redis.port) == ("redis", "7", 16380)

    action = "{uses: someone/setup-postgres@v6, with: {username: ci, port: 5544}}"
    workflow = f"jobs: {{test: {{steps: [{action}, run: pytest]}}}}"
    (found,) = declared_services(Project(write(tmp_path, {".github/workflows/a.yml": workflow})))
    assert (found.name, found.port, found.settings["POSTGRES_USER"]) == ("postgres", 5544, "ci")
