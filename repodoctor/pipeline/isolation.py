"""Choosing a sandbox, and deciding what its processes may see."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import field, frozen

from repodoctor.errors import SetupError, UsageError
from repodoctor.model.install import Install
from repodoctor.model.sandbox import Policy, Sandbox
from repodoctor.pipeline.session import Session

_PLAIN_OUTPUT = {"CI": "true", "NO_COLOR": "1"}
_FORCED_COLOUR = ("FORCE_COLOR", "CLICOLOR_FORCE")
_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
)


@frozen(kw_only=True)
class Confinement:
    """A sandbox, with the variables and the policy that a group of commands gets in it."""

    sandbox: Sandbox
    env: Mapping[str, str] = field(hash=False, repr=False)
    policy: Policy


def choose_sandbox(session: Session, name: str) -> Sandbox:
    sandboxes = session.plugins.registry.sandboxes
    if name != "auto" and name not in sandboxes:
        raise UsageError(f"there is no sandbox named {name!r}; try auto, {', '.join(sandboxes)}")
    names = [other for other in sandboxes if other != "none"] if name == "auto" else [name]
    problems = []
    for candidate in names:
        if not (problem := sandboxes[candidate].problem()):
            return sandboxes[candidate]
        problems.append(f"{candidate}: {problem}")
    raise SetupError("No sandbox works here", details="\n".join(problems))


def for_working_copy(session: Session, sandbox: Sandbox, root: Path) -> Confinement:
    """For `run`: the user's own code, with the environment that is already there."""
    env = {name: text for name, text in os.environ.items() if name not in _FORCED_COLOUR}
    return Confinement(sandbox=sandbox, env=env | _PLAIN_OUTPUT, policy=Policy(writable=(root,)))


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
    temporary = session.new_folder("tmp")
    env = {
        "PATH": os.pathsep.join([*(str(p / "bin") for p in prefixes), os.environ["PATH"]]),
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "LANG": "C.UTF-8",
        **_PLAIN_OUTPUT,
        **{name: os.environ[name] for name in _CERTIFICATES if name in os.environ},
    }
    policy = Policy(
        writable=(root, home, temporary),
        readable=(*prefixes, *(path for plan in plans for path in plan.readable)),
        hosts=(*settings.allow_hosts, *(h for p in plans for h in p.hosts)) if installing else (),
        public_hosts=tuple(h for p in plans for h in p.git_hosts) if installing else (),
        host_ports=settings.host_ports,
        network=settings.network,
        image=settings.image or next((plan.image for plan in plans if plan.image), None),
    )
    return Confinement(sandbox=sandbox, env=env, policy=policy)
