import shutil

import pytest

from tests.execution import machine, servers


@pytest.fixture
def sleepers():
    found = machine.Sleepers()
    yield found
    found.kill()


@pytest.fixture
def site():
    with servers.serve() as server:
        yield server


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    return servers.make_certificate(tmp_path_factory.mktemp("authority") / "authority.pem")
