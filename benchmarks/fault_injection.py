"""Inject known faults into the healthy projects in projects/, and score each verdict.

Every round mutates the logic at random, takes Redis and two variables away, makes one test fail
half of the time and removes a clean-up. Checks use the default settings, and no base.

    python benchmarks/fault_injection.py [ROUNDS] [PROJECT...]
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import header, row

import repodoctor

PROJECTS = Path(__file__).with_name("projects")
VARIABLES = {"SHOP_API_KEY": "key", "SHOP_REGION": "north"}
MUTATIONS = {" + ": " - ", " - ": " + ", " * ": " + ", " / ": " * ", " // ": " * "}
MUTATIONS |= {" < ": " > ", " > ": " < ", "[1]": "[2]", "+ 0": "- 1"}
# The classifier never reads a test's name, so the truth can stand there.
TRUTHS = {
    "service": ("environmental", "service"),
    "variable": ("environmental", "env-var"),
    "random": ("flaky", "random"),
    "victim": ("flaky", "order"),
}


def inject(root, chance):
    def mutate(match):
        return MUTATIONS[match[0]] if chance.random() < 0.4 else match[0]

    for path in filter(Path.is_file, sorted(root.rglob("*"))):
        text = re.sub(r"(FAILURE_RATE.*= )0\.0", r"\g<1>0.5", path.read_text())
        text = re.sub(r".* Clean up\.\n", "", text)
        if path.stem == "logic" and path.parent.name != "test":
            text = re.sub("|".join(map(re.escape, MUTATIONS)), mutate, text)
        path.write_text(text)


def truth_of(failure):
    name = failure.name.lower()
    return next((truth for word, truth in TRUTHS.items() if word in name), ("regression", None))


def verdicts(name, rounds):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, name)
        shutil.copytree(PROJECTS / name, root)
        healthy = repodoctor.check(root, services=["redis"], env=VARIABLES)
        if not healthy.success:
            sys.exit(repodoctor.Doctor().render(healthy))
        for seed in range(rounds):
            shutil.copytree(PROJECTS / name, root, dirs_exist_ok=True)
            inject(root, random.Random(seed))
            yield from repodoctor.check(root).failures


def main(rounds=3, *names):
    header("Project", "Failures", "Kind right", "Category right too", "Real bugs dismissed")
    everything = Counter()
    for name in names or sorted(path.name for path in PROJECTS.iterdir()):
        tally = Counter()
        for failure in verdicts(name, int(rounds)):
            kind, category = truth_of(failure)
            tally["failures"] += 1
            tally["kind"] += failure.kind == kind
            tally["category"] += (failure.kind, failure.category) == (kind, category)
            tally["dismissed"] += kind == "regression" and bool(failure.category)
            if (failure.kind, failure.category) != (kind, category):
                print(
                    f"{name}: {failure.name}: {failure.kind}: {failure.evidence}", file=sys.stderr
                )
        everything += tally
        print_row(name, tally)
    print_row("All", everything)


def print_row(name, tally):
    row(name, *(tally[key] for key in ("failures", "kind", "category", "dismissed")))


if __name__ == "__main__":
    main(*sys.argv[1:])
