"""Carrying out install plans in a throwaway copy."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import define, evolve

from repodoctor.errors import SetupError
from repodoctor.model.case import Failure
from repodoctor.model.install import Install, InstallStep, Toolchain
from repodoctor.model.project import Project
from repodoctor.model.report import StepReport
from repodoctor.model.sandbox import Sandbox
from repodoctor.model.suite import Command
from repodoctor.pipeline.bench import Bench
from repodoctor.pipeline.isolation import for_copy
from repodoctor.pipeline.session import Session
from repodoctor.pipeline.steps import run_step
from repodoctor.toolchains import Installed, Toolchains


@define(kw_only=True)
class Installer:
    session: Session
    project: Project
    home: Path
    sandbox: Sandbox
    toolchains: Toolchains
    tools: dict[Install, tuple[Installed, ...]]
    """The toolchains of each plan that has them all."""

    def choose_toolchains(self, plan: Install) -> None:
        self.session.warnings += plan.warnings
        try:
            self.tools[plan] = tuple(map(self._choose, plan.toolchains))
        except SetupError as error:
            self.session.note(error)

    def write_files(self, plan: Install) -> None:
        """Only for a home folder that no sandbox has had yet."""
        for name, text in plan.files.items():
            path = self.locate(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def install(self, plan: Install, steps: Sequence[InstallStep], deadline: float) -> bool:
        """Run these of the plan's steps, and say whether its tests can run."""
        bench = self.bench([plan], plan.directory, installing=True)
        return all(self._run(bench, step, deadline, plan.origin) for step in steps)

    def bench(
        self,
        plans: Sequence[Install],
        directory: str,
        *,
        installing: bool = False,
        prefixes: Sequence[Path] = (),
    ) -> Bench:
        tools = [tool for plan in plans for tool in self.tools[plan]]
        prefixes = [*dict.fromkeys(tool.prefix for tool in tools), *prefixes]
        env = {name: text for tool in tools for name, text in tool.env.items()}
        for plan in plans:
            env |= self._expand({**plan.env, **({} if installing else plan.test_env)})
        root = self.project.root
        return Bench(
            session=self.session,
            project=self.project,
            confinement=for_copy(
                self.session, self.sandbox, root, self.home, plans, prefixes, installing=installing
            ),
            directory=directory,
            env=env,
            path=tuple(self.locate(folder) for plan in plans for folder in plan.path),
        )

    def locate(self, path: str) -> Path:
        return self.project.root / self._at_home(path)

    def _choose(self, toolchain: Toolchain) -> Installed:
        try:
            tool = self.toolchains.choose(toolchain)
        except SetupError as error:
            if not toolchain.versions:
                raise
            # Declared versions are hints, so another is better than no answer.
            tool = self.toolchains.choose(evolve(toolchain, versions=()))
            self.session.warnings.append(f"{error} {tool} was used instead.")
        origin = ", ".join(filter(None, (toolchain.origin, "fetched" * tool.fetched)))
        if (step := StepReport(command=str(tool), origin=origin)) not in self.session.steps:
            self.session.steps.append(step)
        return tool

    def _run(self, bench: Bench, step: InstallStep, deadline: float, origin: str) -> bool:
        failures: list[Failure] = []
        for command in step.commands:
            if not (failure := run_step(bench, self._localized(command), deadline, origin)):
                if failures:
                    self.session.warnings.append(
                        f"`{failures[0].name}` failed, so `{command}` was used. "
                        f"It said: {failures[0].message}"
                    )
                return True
            failures.append(failure)
            if failure.output or self.session.cancel.is_set():  # It was stopped, not refused.
                self.session.setup_failures.append(failure)
                return False
        if step.optional:
            self.session.warnings.append(f"`{failures[0].name}` failed: {failures[0].message}")
        else:
            self.session.setup_failures.append(failures[-1])
        return step.optional

    def _localized(self, command: Command) -> Command:
        argv = tuple(map(self._at_home, command.argv))
        return evolve(command, argv=argv, env=self._expand(command.env), display=str(command))

    def _expand(self, env: Mapping[str, str]) -> dict[str, str]:
        return {name: self._at_home(text) for name, text in env.items()}

    def _at_home(self, text: str) -> str:
        return f"{self.home}{text[1:]}" if str(text).startswith("~/") else text
