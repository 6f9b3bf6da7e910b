"""Telling what a runtime lacks from what the code got wrong."""

import re

from repodoctor import Diagnosis
from repodoctor.model.rule import Suspicion
from repodoctor_rules.repository import failing_statement

# These are also what a forgotten `require` leaves undefined.
_ALSO_MODULES = {"crypto", "WebSocket", "File"}
_ZONE = re.compile(
    r"(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US|Canada)"
    r"/[A-Z]|UTC\b|GMT\b|[CE]ET\b|[CEMP]ST\b"
)


def newer_javascript(suspicion: Suspicion) -> Diagnosis | None:
    feature = suspicion.values["feature"]
    in_library = bool(suspicion.frames) and "node_modules/" in suspicion.frames[0]
    if feature in _ALSO_MODULES and not in_library:
        return None
    # This method is old enough that a value which is no string is the likelier cause.
    if feature == "replaceAll" and not in_library:
        return None
    return suspicion.diagnosis


def real_time_zone(suspicion: Suspicion) -> Diagnosis | None:
    zone = suspicion.values.get("zone")
    return suspicion.diagnosis if not zone or _ZONE.match(zone) else None


def default_encoding(suspicion: Suspicion) -> Diagnosis | None:
    """The locale is not to blame for an encoding that the code asked for by name."""
    source = f"{suspicion.stack}\n{failing_statement(suspicion)}"
    return (
        None if re.search(r"""(?i)['"](?:ascii|cp\d+|gbk)['"]""", source) else suspicion.diagnosis
    )
