import pytest

from tests.ai.server import ScriptedModel


@pytest.fixture
def scripted():
    """Starts a model that gives these replies in turn."""
    started = []

    def start(*replies):
        started.append(ScriptedModel(*replies))
        return started[-1]

    yield start
    for model in started:
        model.close()
