"""Trying another time zone, another locale, and the clock of the commit's date."""

import re
import time
from collections.abc import Iterator

from repodoctor import Category, Conditions, Diagnosis, Experiment, Failure, Kind
from repodoctor_experiments.clues import age_in_days, error_text, points_elsewhere, source_of_test

_DATES = re.compile(
    r"\d{4}-\d\d-\d\d|(?<![\d:.])\d\d?:\d\d|\b(?:GMT|UTC)\b|\bDate\b"
    r"|(?i:date_?time|time_?zone|time_?stamp"
    r"|localtime|mktime|strftime|today|\btime\.(?:now|date|local|unix|time)|chrono|dayjs|moment)"
)
_NUMBERS = re.compile(
    r"\d[.,\u00a0\u202f]\d{3}|\d,\d|[Ll]ocale|Intl\.|\bLANG\b|LC_[A-Z]+|[Cc]ollat"
)
_ZONE = re.compile(r"\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific)/[A-Z][A-Za-z_/]+")
_LOCALE = re.compile(r"\b([a-z]{2})[_-]([A-Z]{2})\b")
# Where most software is written. A test that assumes its author's zone passes only in that one.
_ZONES = (
    "America/New_York",
    "Europe/Berlin",
    "America/Los_Angeles",
    "Asia/Tokyo",
    "Asia/Shanghai",
    "Asia/Kolkata",
)


def experiments(failure: Failure, conditions: Conditions) -> Iterator[Experiment]:
    if points_elsewhere(failure, Category.LOCALE):
        return
    error, source = error_text(failure), source_of_test(failure, conditions)
    about_dates = bool(_DATES.search(error) or _DATES.search(source))
    is_suspected = failure.category == Category.LOCALE

    # Go reads the clock without the C library, so it cannot be given another.
    if (
        age_in_days(conditions) > 1
        and conditions.committed_at
        and conditions.suite.ecosystem != "go"
    ):
        date = conditions.committed_at
        yield Experiment(
            change=f"with the clock set to {date:%Y-%m-%d}",
            conclusion=Diagnosis(
                kind=Kind.FLAKY,
                category=Category.CLOCK,
                hint="The outcome depends on today's date. Give the test a fixed clock.",
            ),
            likely=about_dates,
            cost=0 if about_dates else 1,
            packages=("libfaketime",),
            env={
                "LD_PRELOAD": "{prefix}/lib/faketime/libfaketimeMT.so.1",
                # An offset, so that time goes on, and does so alike in every process.
                "FAKETIME": f"-{round(age_in_days(conditions) * 24)}h",
                "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                "NO_FAKE_STAT": "1",
            },
        )

    zones = [*_ZONE.findall(f"{error}\n{source}")[:2], *_own_zones(conditions)]
    for zone in [*zones, *_ZONES] if about_dates or is_suspected else [*zones, _ZONES[0]][:1]:
        yield _place(f"with TZ={zone}", {"TZ": zone}, "time zone", likely=False)
    if is_suspected or _NUMBERS.search(error) or _NUMBERS.search(source):
        named = ["_".join(parts) for parts in _LOCALE.findall(f"{error}\n{source}")[:1]]
        for locale in (*named, "en_US", "de_DE"):
            env = dict.fromkeys(("LC_ALL", "LANG"), f"{locale}.UTF-8")
            yield _place(f"with LC_ALL={locale}.UTF-8", env, "locale", likely=is_suspected)


def _own_zones(conditions: Conditions) -> Iterator[str]:
    """UTC, as in CI, and the author's zone."""
    if time.timezone or time.altzone:
        yield "UTC"
    offset = conditions.committed_at and conditions.committed_at.utcoffset()
    if offset and not offset.seconds % 3600:
        yield f"Etc/GMT{-round(offset.total_seconds() / 3600):+d}"  # These names invert the sign.


def _place(change: str, env: dict[str, str], what: str, *, likely: bool) -> Experiment:
    hint = f"The outcome depends on the {what}. Run the tests {{change}}, or set it in the test."
    return Experiment(
        change=change,
        conclusion=Diagnosis(kind=Kind.ENVIRONMENTAL, category=Category.LOCALE, hint=hint),
        likely=likely,
        cost=0.5,
        env=env,
    )
