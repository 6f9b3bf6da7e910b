import pytest

from tests.github.server import GitHub


@pytest.fixture
def github(tmp_path):
    with GitHub(git_dir=tmp_path / "origin") as server:
        yield server
