"""The only way out of a sandbox: a gateway, on the host, that holds connections to the policy."""

import re

from repodoctor.model.sandbox import Policy

REFUSAL = "repodoctor's sandbox did not allow: "
"""Starts the line, at the end of a command's output, that lists the hosts."""


def has_way_out(policy: Policy) -> bool:
    return bool(policy.hosts or policy.public_hosts or policy.network)


def refused_hosts(output: str) -> list[str]:
    """Those that the end of a command's output lists. The command could have printed the line."""
    _, found, hosts = output.rstrip().rpartition("\n")[2].partition(REFUSAL)
    return [h for h in hosts.split(", ") if found and re.fullmatch(r"\w[\w.-]*(:\d+)?", h)]
