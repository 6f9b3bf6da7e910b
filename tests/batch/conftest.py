import pytest

from tests.batch.projects import Gate


@pytest.fixture(autouse=True)
def _no_reruns(monkeypatch):
    monkeypatch.setenv("REPODOCTOR_RERUNS", "0")


@pytest.fixture
def gate(tmp_path):
    yield (gate := Gate(tmp_path))
    gate.open()
