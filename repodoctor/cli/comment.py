"""`comment`: showing a finished report on GitHub."""

import os
from argparse import Namespace
from http import HTTPStatus
from pathlib import Path

from repodoctor.cli.output import print_progress, write_stdout
from repodoctor.cli.status import ExitStatus
from repodoctor.errors import UsageError
from repodoctor.github import comment, workflow
from repodoctor.github.annotations import annotations
from repodoctor.github.client import Client
from repodoctor.github.event import Event
from repodoctor.github.transport import Forbidden
from repodoctor.model.report import Report
from repodoctor.reports import json_report
from repodoctor.reports.redaction import Redactor


def run(arguments: Namespace) -> ExitStatus:
    if arguments.pr is not None and arguments.pr < 1:
        raise UsageError("--pr must be 1 or more")
    env = os.environ
    # In a privileged job, the report is a fork's own work.
    report = Redactor(env).report(json_report.read(Path(arguments.report)))
    summary = comment.fitted(report, comment.MAX_SUMMARY_BYTES)
    has_summary = workflow.add_summary(env, summary)
    workflow.set_outputs(env, comment.outputs(report))
    if workflow.is_running(env):
        for line in annotations(report, arguments.directory, env.get("GITHUB_WORKSPACE", "")):
            print(line)

    name = _comment_name(arguments.name, arguments.directory)
    url = _post(report, arguments.pr, name) if arguments.post else None
    if url:
        workflow.set_outputs(env, {"comment-url": url})
        print(url)
    elif not has_summary:
        write_stdout(summary, "markdown")
    return ExitStatus.SUCCESS


def _comment_name(name: str, directory: str) -> str:
    """Each folder has its own, or one project's passing would overwrite another's failures."""
    return " ".join(f"{name} {'' if directory == '.' else directory}".split())


def _post(report: Report, number: int | None, name: str) -> str | None:
    env = os.environ
    event = Event({"pull_request": {"number": number}}) if number else Event.from_environment(env)
    if not event.may_have_pull_request:
        _explain("the event has no pull request.")
        return None
    client = Client.from_environment(env)
    try:
        if number := event.pull_request(client):
            run_url = event.get("workflow_run.html_url") or workflow.run_url(env)
            text = comment.comment_text(report, name, run_url)
            return client.keep_comment(number, comment.marker(name), text)
        _explain("no open pull request is at the commit that was tested.")
    except Forbidden as error:
        if error.status == HTTPStatus.NOT_FOUND:
            problem = f"{client.repository} has no such pull request that the token can see"
            raise Forbidden(f"{problem}. {error}", error.status) from error
        _explain(f"the token needs `pull-requests: write`, which a fork's never has. {error}")
    return None


def _explain(reason: str) -> None:
    print_progress(f"The report is in the summary, and not in a comment: {reason}")
