"""Choosing a sandbox, and deciding what its processes may see."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from pathlib import Path

from attrs import evolve, field, frozen

from repodoctor.errors import SetupError, UsageError
from repodoctor.execution import programs
from repodoctor.execution.programs import Needs
from repodoctor.execution.view import is_within, view_of
from repodoctor.model.install import Install
from repodoctor.model.sandbox import Policy, Request, Sandbox
from repodoctor.pipeline.session import Session

MAX_PROCESSES = 2048
MEMORY_SHARE = 0.75

_PLAIN_OUTPUT = {"CI": "true", "NO_COLOR": "1"}
_FORCED_COLOUR = ("FORCE_COLOR", "CLICOLOR_FORCE")
_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
)
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_NO_SANDBOX_HINT = (
    "Install bubblewrap (Linux), or podman or Docker (any system). "
    "If you trust the code, `--sandbox none` runs it with your own access."
)


@frozen(kw_only=True)
class Confinement:
    """A sandbox, with the variables and the policy that a group of commands gets in it."""

    sandbox: Sandbox
    env: Mapping[str, str] = field(hash=False, repr=False)
    policy: Policy
    trusts_commands: bool = False
    """Whether the user or a plugin chose the commands. A repository could name a private script."""

    def admit(self, request: Request, program: str) -> Request:
        """Let `request` start `program`, even if that is installed outside the system's folders."""
        if not is_confined(self.sandbox):
            return request
        policy, path = request.policy, request.env.get("PATH", os.defpath)
        found = shutil.which(program, path=path) if "/" not in program else program
        if not (found := found or shutil.which(program)):
            return request
        file = Path(os.path.normpath(request.cwd / found))
        if is_within(file, policy.writable) or is_within(file.parent.resolve(), policy.writable):
            return request
        needs = programs.of_program(file, alone_too=self.trusts_commands)
        if needs.paths and "/" not in program and str(file.parent) not in path.split(os.pathsep):
            path = os.pathsep.join((path, str(file.parent)))
        policy = evolve(policy, readable=(*policy.readable, *needs.paths))
        return evolve(request, policy=policy, env={**needs.env, **request.env, "PATH": path})


def is_confined(sandbox: Sandbox) -> bool:
    return sandbox.name != "none"


def require_sandbox_name(session: Session, name: str) -> None:
    sandboxes = session.plugins.registry.sandboxes
    if name != "auto" and name not in sandboxes:
        raise UsageError(f"there is no sandbox named {name!r}; try auto, {', '.join(sandboxes)}")


def choose_sandbox(session: Session, name: str) -> Sandbox:
    require_sandbox_name(session, name)
    sandboxes = session.plugins.registry.sandboxes
    names = [n for n in sandboxes if is_confined(sandboxes[n])] if name == "auto" else [name]
    problems = []
    for candidate in names:
        if not (problem := sandboxes[candidate].problem()):
            return sandboxes[candidate]
        problems.append(f"{candidate}: {problem}")
    if name == "auto":
        details = "\n".join(problems)
        raise SetupError("No sandbox works here", details=details, hint=_NO_SANDBOX_HINT)
    hint = "Put that right, or let `--sandbox auto` take one that works."
    raise SetupError(f"The {name} sandbox does not work here: {problem}", hint=hint)


def for_working_copy(session: Session, sandbox: Sandbox, root: Path) -> Confinement:
    """For `run`: the user's own code, as it is installed, and unconfined unless they ask."""
    if not is_confined(sandbox):
        env = {name: text for name, text in os.environ.items() if name not in _FORCED_COLOUR}
        return Confinement(sandbox=sandbox, env=env | _PLAIN_OUTPUT, policy=Policy())
    # A confined run can rewrite these links, so they lead to toolchains or to nothing.
    places = ("bin/python", "*/bin/python", "*/*/bin/python")
    interpreters = (file for place in places for file in root.glob(place))
    needs = [*_on_path(), *(programs.of_program(file, alone_too=False) for file in interpreters)]
    confinement = _confine(session, sandbox, (root, session.new_folder("home")), needs, ())
    return evolve(confinement, trusts_commands=True)


def for_copy(
    session: Session,
    sandbox: Sandbox,
    root: Path,
    home: Path,
    plans: Sequence[Install],
    prefixes: Sequence[Path],
    *,
    installing: bool,
) -> Confinement:
    """For `check`: a stranger's code. `prefixes` hold its toolchains and services."""
    settings = session.settings
    names = [toolchain.runtime.program for plan in plans for toolchain in plan.toolchains]
    needs = [
        *(programs.of_prefix(prefix, names) for prefix in prefixes),
        *(Needs(plan.readable) for plan in plans),
        # With no plan to name its toolchains, a command may call for any of the user's.
        *(() if plans else _on_path()),
    ]
    # /usr/bin holds a version of everything, which must not shadow the chosen ones.
    folders = [prefix / "bin" for prefix in sorted(prefixes, key=lambda p: p == Path("/usr"))]
    confinement = _confine(session, sandbox, (root, home), needs, folders)
    policy = evolve(
        confinement.policy,
        image=settings.image or next((plan.image for plan in plans if plan.image), None),
    )
    if installing:
        policy = evolve(
            policy,
            hosts=(*settings.allow_hosts, *(host for plan in plans for host in plan.hosts)),
            public_hosts=tuple(host for plan in plans for host in plan.git_hosts),
        )
    is_own = "command" not in settings.from_file
    trusted = is_own if settings.command else not plans
    return evolve(confinement, policy=policy, trusts_commands=trusted)


def _confine(
    session: Session,
    sandbox: Sandbox,
    writable: tuple[Path, Path],
    needs: Iterable[Needs],
    folders: Sequence[Path],
) -> Confinement:
    """`writable` is the project and the home folder. `folders` go first on PATH."""
    settings = session.settings
    needed = reduce(or_, needs, programs.of_build_tools() if is_confined(sandbox) else Needs())
    certificates = _inherited(_CERTIFICATES)
    path = list(dict.fromkeys((*folders, *_path())))
    env = {"HOME": str(writable[1]), "LANG": "C.UTF-8", **_PLAIN_OUTPUT, **certificates}
    policy = Policy(
        writable=writable,
        readable=(*needed.paths, *map(Path, certificates.values())),
        host_ports=settings.host_ports,
        network=settings.network,
        image=settings.image,
    )
    if is_confined(sandbox):
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        policy = evolve(policy, max_memory=int(memory * MEMORY_SHARE), max_processes=MAX_PROCESSES)
        view = view_of(policy)
        partly_shown = {file.parent for file in needed.paths if file.is_file()}
        path = [folder for folder in path if view.shows(folder) or folder in partly_shown]
    else:
        env |= _inherited((*_PROXIES, *map(str.upper, _PROXIES)))
        env["TMPDIR"] = str(session.new_folder("tmp"))
    env |= {**needed.env, "PATH": os.pathsep.join(map(str, path))}
    return Confinement(sandbox=sandbox, env=env, policy=policy)


def _path() -> list[Path]:
    return [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]


def _on_path() -> list[Needs]:
    return [programs.of_folder(folder) for folder in _path()]


def _inherited(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if os.environ.get(name)}
