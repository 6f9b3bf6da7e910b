"""The only way out of a sandbox: a gateway, on the host, that holds connections to the policy."""

from repodoctor.model.sandbox import Policy

REFUSAL = "repodoctor's sandbox did not allow: "
"""Starts the line, at the end of a command's output, that lists the hosts."""


def has_way_out(policy: Policy) -> bool:
    return bool(policy.hosts or policy.public_hosts or policy.network)
