"""`check`: a throwaway copy, installed and sandboxed."""

import os
from collections.abc import Mapping

from attrs import evolve

from repodoctor import settings
from repodoctor.checkout.source import identify
from repodoctor.errors import SetupError
from repodoctor.model.diagnosis import Context
from repodoctor.model.report import Report
from repodoctor.pipeline.copy import Workshop
from repodoctor.pipeline.isolation import choose_sandbox
from repodoctor.pipeline.judgement import failures_of
from repodoctor.pipeline.session import Session
from repodoctor.pipeline.summary import summarize
from repodoctor.pipeline.supplies import Supplies
from repodoctor.pipeline.testing import run_jobs


def check(
    session: Session, given: str | os.PathLike[str], ref: str | None, options: Mapping[str, object]
) -> Report:
    heading = Report(source=os.fspath(given))
    try:
        sandbox = choose_sandbox(session, session.settings.sandbox or "auto")
        source = identify(given)
        heading = Report(source=source.label, sandbox=sandbox.name, isolation=sandbox.isolation)
        workshop = Workshop(source=source, sandbox=sandbox, supplies=Supplies(session))
        with workshop.copy(session, ref) as copy:
            heading = evolve(heading, commit=copy.checkout.commit, dirty=copy.checkout.dirty)
            session.settings = settings.load(options, copy.project)
            runs = run_jobs(session, copy.install())
            context = Context(project=copy.project)
            judged = [(r, [f for _, f in failures_of(session, r, context)]) for _, r in runs]
            return summarize(session, heading, judged, context, copy.project.root)
    except SetupError as error:
        session.note(error)
        return summarize(session, heading)
