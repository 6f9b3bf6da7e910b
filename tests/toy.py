"""A framework small enough to test the core with: each line of tests.toy is `name: shell code`.

All tests share one shell. `fetch.sh` and `build.sh` are its install steps: the first depends on
deps.txt alone and fills deps/, and the second depends on all the source.
"""

import shlex

from repodoctor import (
    Case,
    Command,
    Doctor,
    Failure,
    Install,
    InstallStep,
    Parser,
    Results,
    Status,
    Suite,
    hookimpl,
    text,
)

RUNNER = r"""
folder=$1; shift
while IFS= read -r line <&3; do
    name=${line%%: *}
    [ ! -f "$folder/only" ] || grep -qxF -- "$name" "$folder/only" || continue
    case $name in *"$1"*) ;; *) continue ;; esac
    echo "unfinished $name" >>"$folder/events"
    eval "${line#*: }" >"$folder/said" 2>&1
    case $? in 0) status=passed ;; 77) status=skipped ;; *) status=failed ;; esac
    echo "$status $(head -n 1 "$folder/said")" >>"$folder/events"
done 3<tests.toy
echo end >>"$folder/events"
"""


class Toy:
    @hookimpl
    def repodoctor_register(self, registry):
        registry.add_parser(Parser(name="toy", parse=parse))

    @hookimpl
    def repodoctor_detect(self, project):
        for path in project.find("tests.toy"):
            yield Suite(framework="toy", directory=path.rpartition("/")[0] or ".", origin=path)

    @hookimpl
    def repodoctor_install(self, project, suite):
        def step(script, inputs=None):
            names = (f"{script}.sh", f"{script}-loosely.sh")
            commands = [Command(argv=("sh", name)) for name in names if project.is_file(name)]
            return [InstallStep(commands=tuple(commands), inputs=inputs)] if commands else []

        steps = (*step("fetch", ("deps.txt", "fetch.sh")), *step("build"))
        return Install(steps=steps, keep=("deps",), caches=("~/downloads",)) if steps else None

    @hookimpl
    def repodoctor_command(self, suite, selection, report_dir):
        if suite.framework != "toy":
            return None
        names = [case.name for case in selection.tests]
        return Command(
            argv=("sh", str(report_dir / "run.sh"), str(report_dir), selection.name or ""),
            files={"run.sh": RUNNER} | ({"only": "\n".join(names)} if names else {}),
            format="toy",
            report_files=(report_dir / "events",),
            display=shlex.join(["toy", *names]),
        )


def parse(output):
    if not output.files:
        return None
    cases, finished = [], False
    for line in text.lines(output.files[0]):
        word, _, rest = line.partition(" ")
        if word == "unfinished":
            cases.append(Case(name=rest, status=Status.UNFINISHED, file="tests.toy"))
        elif not (finished := word == "end"):
            failure = Failure(message=rest or "AssertionError") if word == "failed" else None
            name = cases.pop().name
            cases.append(Case(name=name, status=Status(word), file="tests.toy", failure=failure))
    return Results(cases=tuple(cases), finished=finished)


def doctor(*plugins, **options):
    return Doctor(plugins=[*plugins, Toy()], **options)


def check(source, *plugins, **options):
    return doctor(*plugins).check(source, **{"reruns": 0, **options})


def suite(**lines):
    return {"tests.toy": "".join(f"{name}: {code}\n" for name, code in lines.items())}
