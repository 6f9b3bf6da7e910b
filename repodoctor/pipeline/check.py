"""`check`: a throwaway copy, installed and sandboxed."""

import os
from collections.abc import Mapping
from pathlib import Path

import platformdirs
from attrs import evolve

from repodoctor import settings
from repodoctor.checkout.checkout import check_out
from repodoctor.checkout.clone import fetch_history
from repodoctor.checkout.git import Git
from repodoctor.checkout.source import identify
from repodoctor.conda import Conda
from repodoctor.errors import SetupError
from repodoctor.model.diagnosis import Context
from repodoctor.model.install import Install
from repodoctor.model.project import Project
from repodoctor.model.report import Report
from repodoctor.model.suite import Selection
from repodoctor.pipeline.detection import find_suites
from repodoctor.pipeline.installation import Installer
from repodoctor.pipeline.isolation import choose_sandbox
from repodoctor.pipeline.judgement import failures_of
from repodoctor.pipeline.session import Session
from repodoctor.pipeline.summary import summarize
from repodoctor.pipeline.testing import job_for, label, run_jobs
from repodoctor.toolchains import Toolchains


def check(
    session: Session, given: str | os.PathLike[str], ref: str | None, options: Mapping[str, object]
) -> Report:
    heading = Report(source=os.fspath(given))
    try:
        sandbox = choose_sandbox(session, session.settings.sandbox or "auto")
        source = identify(given)
        heading = Report(source=source.label, sandbox=sandbox.name, isolation=sandbox.isolation)
        session.progress(f"{'Copying' if source.folder else 'Cloning'} {source.label}")
        git = Git(source.git_config, timeout=session.settings.timeout, cancel=session.cancel)
        checkout = check_out(git, source, ref, session.new_folder("copy") / source.name)
    except SetupError as error:
        session.note(error)
        return summarize(session, heading)
    heading = evolve(heading, commit=checkout.commit, dirty=checkout.dirty)
    session.warnings += checkout.warnings
    project = Project(checkout.root)
    session.settings = settings.load(options, project)
    suites = find_suites(session, project)
    plans: dict[object, list[Install]] = {
        suite: session.call("install", project=project, suite=suite) for suite in suites
    }
    unique = list(dict.fromkeys(plan for found in plans.values() for plan in found))
    if checkout.has_git and any(plan.needs_history for plan in unique):
        fetch_history(git, checkout.root)
    cache = session.settings.cache_dir or Path(platformdirs.user_cache_dir("repodoctor"))
    installer = Installer(
        session=session,
        project=project,
        home=session.new_folder("home"),
        sandbox=sandbox,
        toolchains=Toolchains(Conda(cache, session.progress, session.settings.timeout)),
        tools={},
    )
    for plan in unique:
        installer.choose_toolchains(plan)
        installer.write_files(plan)
    deadline = session.phase()
    ready = {p for p in installer.tools if installer.install(p, p.steps, deadline)}
    jobs = []
    for suite in suites:
        if ready.issuperset(plans[suite]):
            jobs.append(job_for(suite, Selection(), installer.bench(plans[suite], suite.directory)))
        else:
            session.not_run.append(f"{label(suite)} (its install failed)")
    context = Context(project=project)
    runs = run_jobs(session, jobs)
    judged = [(run, [found for _, found in failures_of(session, run, context)]) for _, run in runs]
    return summarize(session, heading, judged, context, project.root)
