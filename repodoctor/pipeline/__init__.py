"""The order of work: clone, install, run the tests, diagnose, report."""
