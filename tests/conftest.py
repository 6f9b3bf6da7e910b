import os
import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """Tests ignore the developer's settings, and share a cache of their own."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith(("REPODOCTOR_", "PYTEST_XDIST"))
        ]:
            patch.delenv(name)
        patch.setenv("REPODOCTOR_CACHE_DIR", str(shared / "cache"))
        yield shared


@pytest.fixture(scope="session")
def shared_folder(_own_settings):
    """A folder that all workers see, for what is slow to install. Take a FileLock in it."""
    return _own_settings
