from repodoctor import Project
from repodoctor_recipes import follow, other_ci_jobs, split_script, target_steps
from tests.support import write

JUSTFILE = """
set shell := ["bash", "-c"]
export MODE := "ci"
runner := 'pytest'
commit := `git rev-parse HEAD`
alias t := test

[group("checks")]
@test folder="tests/a:b" *ARGS: (build "debug")  # everything
    {{ runner }} {{folder}} {{ARGS}} --commit {{commit}}

build kind:
  compile $HOME
"""


def texts(steps):
    return [step.text for step in steps]


def test_a_justfile_gives_its_recipes_with_their_defaults(tmp_path):
    steps = target_steps(Project(write(tmp_path, {"justfile": JUSTFILE})), "t")

    assert texts(steps) == ["compile $HOME", "pytest tests/a:b --commit $UNKNOWN"]
    assert (steps[1].origin, steps[1].env) == ("justfile: test", {"MODE": "ci"})


def test_calls_are_followed_through_scripts_and_makefiles(tmp_path):
    files = {"ci/run.sh": "make -C api check LEVEL=2\n", "api/Makefile": "check:\n\tgo test\n"}
    steps = follow(Project(write(tmp_path, files)), split_script("A=1 bash -e ci/run.sh; ls"))

    assert [(step.text, step.directory, step.env) for step in steps] == [
        ("go test", "api", {"A": "1", "LEVEL": "2"}),
        ("ls", ".", {}),
    ]


def test_a_script_that_calls_itself_ends(tmp_path):
    project = Project(write(tmp_path, {"a.sh": "./a.sh\n" * 50}))

    assert set(texts(follow(project, split_script("./a.sh")))) == {"./a.sh"}


def test_the_jobs_of_other_ci_services(tmp_path):
    files = {
        ".travis.yml": {"env": ["V=1", "V=2"], "install": "fetch", "script": ["travis"]},
        ".gitlab-ci.yml": {
            ".base": {"before_script": ["prepare"], "variables": {"V": "3"}},
            "lint": {"script": "ruff"},
            "tests": {"extends": ".base", "script": ["gitlab"]},
        },
        ".circleci/config.yml": {
            "jobs": {"test": {"steps": ["checkout", {"run": "a"}, {"run": {"command": "b"}}]}}
        },
    }
    jobs = other_ci_jobs(Project(write(tmp_path, files)))

    assert [(texts(job.steps), job.steps[-1].env) for job in jobs] == [
        (["prepare", "gitlab"], {"V": "3"}),
        (["a", "b"], {}),
        (["ruff"], {}),
        (["fetch", "travis"], {"V": "2"}),
    ]
