import pytest

from repodoctor import Context, Failure, Project
from repodoctor.diagnosis.matching import match_rules
from repodoctor_rules.loading import table
from tests.support import write


@pytest.fixture
def judge(tmp_path_factory):
    """Diagnose a text, whose first line is the message, in a project of these files if any."""

    def diagnose(text, files=None, rules=None, **fields):
        project = None
        if files is not None:
            project = Project(write(tmp_path_factory.mktemp("project"), files))
            text = text.replace("$ROOT", str(project.root))
        message, _, details = text.partition("\n")
        failure = Failure(message=message, details=details, **fields)
        return match_rules(failure, Context(project=project), rules or table())

    return diagnose
