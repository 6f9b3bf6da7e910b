"""Fuzz the parsers, their grammars and the diagnosis with atheris.

    python -m tests.fuzz_parsers -max_total_time=300 -timeout=10

An input is a recorded failing run and a few edits to it. No edit may cause a crash or a hang, and
none that only adds text may turn the run green. Give a `crash-` file as the argument to repeat it.
"""

import sys

import atheris

with atheris.instrument_imports(include=["repodoctor"]):
    from repodoctor import Doctor, Status
    from tests.parsing.samples import CONSOLES, REPORTS, is_green, results_of

SAMPLES = [*CONSOLES.values(), *REPORTS.values()]
LINES = sorted({line for text in SAMPLES for line in text.splitlines(keepends=True)})
DOCTOR = Doctor()


def edited(text, data):
    """The text after one edit, and whether all of it is still there."""
    start = data.ConsumeIntInRange(0, len(text))
    end = start + data.ConsumeIntInRange(0, 400)
    line_start = text.rfind("\n", 0, start) + 1
    match data.ConsumeIntInRange(0, 5):
        case 0:
            return text[:start] + data.ConsumeUnicodeNoSurrogates(20) + text[start:], True
        case 1:
            return text[:line_start] + data.PickValueInList(LINES) + text[line_start:], True
        case 2:
            return text[:start] + text[start : min(end, start + 8)] * 3000 + text[start:], True
        case 3:
            return text[:start] + text[end:], False
        case 4:
            return text[:start], False
    return text[start:], False


def read_one(raw):
    data = atheris.FuzzedDataProvider(raw)
    text, is_whole = data.PickValueInList(SAMPLES), True
    for _ in range(data.ConsumeIntInRange(1, 6)):
        text, kept = edited(text, data)
        is_whole &= kept
    for part in results_of(text):
        failed = (case.failure for case in part.cases if case.status == Status.FAILED)
        for failure in (*part.errors, *filter(None, failed)):
            DOCTOR.classify(failure)
    assert not (is_whole and is_green(text)), text


if __name__ == "__main__":
    # Parsers are imported on first use, so one reading of each sample brings them all in.
    with atheris.instrument_imports():
        for sample in SAMPLES:
            results_of(sample)
    atheris.Setup(sys.argv, read_one)
    atheris.Fuzz()
