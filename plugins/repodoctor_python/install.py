"""The install plan."""

from pathlib import Path

from uv import find_uv_bin

from repodoctor import Command, Install, InstallStep, Project, Runtime, Suite, Toolchain

PYTHON = Runtime(
    name="Python",
    program="python3",
    prefix_args=("-I", "-S", "-c", "import sys; print(sys.base_prefix)"),
    packages=("python",),
)


def plan(project: Project, suite: Suite) -> Install | None:
    if suite.ecosystem is None:
        return None
    uv = find_uv_bin()
    wanted = ["pytest"]
    wanted += ["-r", "requirements.txt"] * project.is_file("requirements.txt")
    wanted += ["-e", "."] * (
        project.is_file("setup.py") or "project" in project.read_toml("pyproject.toml")
    )
    commands = [
        (uv, "venv", "--clear", "--python", "python3", "~/venv"),
        (uv, "pip", "install", *wanted),
    ]
    return Install(
        steps=tuple(InstallStep(commands=(Command(argv=argv),)) for argv in commands),
        toolchains=(Toolchain(runtime=PYTHON),),
        env={"VIRTUAL_ENV": "~/venv", "UV_PYTHON_DOWNLOADS": "never"},
        path=("~/venv/bin",),
        hosts=("pypi.org", "files.pythonhosted.org"),
        readable=(Path(uv),),
    )
