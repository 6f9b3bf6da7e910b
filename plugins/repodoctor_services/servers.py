"""Starting each server as its official container image would."""

from shlex import quote

from repodoctor import Server, Service

# PostgreSQL refuses uid 0. A user namespace gives it another, and the same access to files.
_POSTGRESQL = """
as=; [ "$(id -u)" != 0 ] || as="unshare --map-user=65534 --map-group=65534"
$as initdb --pgdata=data --username={user} --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync
cat >>data/postgresql.conf <<END
port = $PORT
listen_addresses = localhost
unix_socket_directories = '$PWD'
dynamic_shared_memory_type = mmap
fsync = off
END
$as pg_ctl --pgdata=data --wait start
for role in postgres "$($as id -un)"; do
    createuser --host="$PWD" --port=$PORT --username={user} --superuser "$role" || true
done
[ {database} = postgres ] || createdb --host="$PWD" --port=$PORT --username={user} -- {database}
"""

# The socket tells our server from one that already has the port.
_REDIS = """
redis-server --port $PORT --bind 127.0.0.1 -::1 --unixsocket ready --save '' {options} &
until [ -S ready ]; do kill -0 $!; sleep 0.02; done
"""


def _postgresql(service: Service) -> str:
    user = service.settings.get("POSTGRES_USER") or "postgres"
    database = service.settings.get("POSTGRES_DB") or user
    return _POSTGRESQL.format(user=quote(user), database=quote(database))


def _redis(service: Service) -> str:
    password = service.settings.get("REDIS_PASSWORD")
    return _REDIS.format(options=f"--requirepass {quote(password)}" if password else "")


POSTGRESQL = Server(
    name="postgresql",
    aliases=("postgres",),
    packages=("postgresql",),
    port=5432,
    script=_postgresql,
    clients=("postgres", "postgresql", "pg", "pgx", "pq", "psycopg", "psycopg2", "asyncpg"),
)
REDIS = Server(
    name="redis",
    aliases=("valkey",),
    packages=("redis-server",),
    port=6379,
    script=_redis,
    clients=("redis", "ioredis", "aioredis", "redigo", "bullmq", "valkey"),
)
