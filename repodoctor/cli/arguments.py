"""The commands and their flags."""

from argparse import SUPPRESS, Action, ArgumentParser

from repodoctor.settings import BUDGET, CHECK_TIMEOUT, RERUNS, RUN_TIMEOUT, FailOn


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="repodoctor",
        description="Run a repository's tests, and learn whose fault each failure is.",
        epilog="Exit status: 0 success, 1 failures, 2 wrong usage, 3 no verdict.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, default=SUPPRESS, help=SUPPRESS)
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    check = command("check", "clone, install and test a repository in a sandbox")
    check.add_argument("source", metavar="SOURCE", help="a git URL or a folder")
    check.add_argument("--ref", help="the branch, tag or commit to test")
    check.add_argument("--base", metavar="REF", help="tell new failures from those on this ref")
    check.add_argument(
        "--bisect", action="store_true", help="find the first bad commit since --base"
    )
    check.add_argument(
        "--service",
        action="append",
        dest="services",
        metavar="NAME",
        help="start a server for the tests: postgresql or redis",
    )
    check.add_argument(
        "--no-cache", action="store_false", dest="cache", default=None, help="install afresh"
    )
    _add_running(check, f"for each of clone, install and test (default {CHECK_TIMEOUT})")
    _add_diagnosis(check, reruns=RERUNS)
    _add_sandbox(check, default="auto")
    _add_reporting(check)

    run = command("run", "test your own working copy in place, as it is installed")
    run.add_argument("test_path", metavar="TEST_PATH", nargs="?", help="a test file or folder")
    run.add_argument("--name", help="run only the tests whose name contains this text")
    _add_running(run, f"for the tests (default {RUN_TIMEOUT})")
    _add_diagnosis(run, reruns=0)
    _add_sandbox(run, default="none")
    _add_reporting(run)

    parse = command("parse", "read results that something else produced")
    parse.add_argument("paths", metavar="FILE", nargs="+", help="a file, a folder, or - for stdin")
    parse.add_argument("--parser", metavar="NAME", help="the format, in place of recognising it")
    _add_reporting(parse)

    detect = command("detect", "show what would be installed and run, and why")
    detect.add_argument("directory", metavar="DIR", nargs="?", default=".")
    detect.add_argument("--format", choices=("text", "json"), default="text")

    cache = command("cache", "show or clear the installed environments and fetched toolchains")
    cache.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    cache.add_argument("--clear", action="store_true", help="the same as `clear`")

    command("plugins", "list the installed plugins")
    return parser


def _add_running(parser: ArgumentParser, timeout: str) -> None:
    parser.add_argument("--command", help="the test command, in place of the detected ones")
    parser.add_argument("--timeout", metavar="SECONDS", help=f"the time limit {timeout}")


def _add_diagnosis(parser: ArgumentParser, reruns: int) -> None:
    add = parser.add_argument_group("diagnosis").add_argument
    add(
        "--reruns",
        metavar="N",
        help=f"reruns of a failure; 0 for no experiments (default {reruns})",
    )
    add(
        "--budget",
        metavar="SECONDS",
        help=f"the time for experiments (default {BUDGET}, or the first run's if longer)",
    )


def _add_sandbox(parser: ArgumentParser, default: str) -> None:
    add = parser.add_argument_group("sandbox").add_argument
    add(
        "--sandbox",
        metavar="NAME",
        help=f"auto, bubblewrap, landlock, container or none (default {default})",
    )
    add("--env", action="append", metavar="NAME[=VALUE]", help="pass a variable in")
    add(
        "--allow-host",
        action="append",
        dest="allow_hosts",
        metavar="HOST",
        help="let the install reach one more host",
    )
    add(
        "--host-port",
        action="append",
        dest="host_ports",
        metavar="PORT",
        help="let the tests reach a port of this machine",
    )
    add("--network", action="store_true", default=None, help="open the internet")
    add("--image", help="the image for the container sandbox")


def _add_reporting(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("report").add_argument
    add("--format", metavar="NAME", help="markdown (the default), json, junit or ctrf")
    add("--out", metavar="FILE", help="write the report to a file")
    add("--fail-on", choices=[*map(str, FailOn)], help="which failures give exit status 1")


class _Version(Action):
    """argparse's own action would make every command pay for looking the version up."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib_metadata import version

        print("repodoctor", version("repodoctor-triage"))
        parser.exit()
