"""Telling what a runtime lacks from what the code got wrong."""

import re

from repodoctor import Diagnosis, Suspicion
from repodoctor_rules.origins import is_installed
from repodoctor_rules.repository import failing_statement

# In the project's own code, these more often mean a forgotten import or a value of the wrong type.
_LIKELIER_A_SLIP = {"crypto", "WebSocket", "File", "replaceAll"}
_ZONE = re.compile(
    r"(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US|Canada)"
    r"/[A-Z]|UTC\b|GMT\b|[CE]ET\b|[CEMP]ST\b"
)


def newer_javascript(suspicion: Suspicion) -> Diagnosis | None:
    in_library = any(map(is_installed, suspicion.frames[:1]))
    is_slip = suspicion.values["feature"] in _LIKELIER_A_SLIP and not in_library
    return None if is_slip else suspicion.diagnosis


def real_time_zone(suspicion: Suspicion) -> Diagnosis | None:
    zone = suspicion.values.get("zone")
    return suspicion.diagnosis if not zone or _ZONE.match(zone) else None


def default_encoding(suspicion: Suspicion) -> Diagnosis | None:
    """The locale is not to blame for an encoding that the code asked for by name."""
    source = f"{suspicion.stack}\n{failing_statement(suspicion)}"
    if re.search(r"""(?i)['"](?:ascii|cp\d+|gbk)['"]""", source):
        return None
    is_output = re.search(r"print|write|open\(|\bos\b|[pP]ath|encodings/|subprocess", source)
    by_own_code = suspicion.frames and "can't encode" in suspicion.error and not is_output
    return None if by_own_code else suspicion.diagnosis
