"""Enough of GitHub Actions to run action.yml: a git host, actions/checkout and the runner."""

import gzip
import json
import os
import re
import subprocess
import sys
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import yaml
from attrs import Factory, define

from tests.github.server import REPOSITORY, TOKEN
from tests.support import git

CHECKOUT = Path(__file__).parents[2]
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
CREDENTIAL = b64encode(f"x-access-token:{TOKEN}".encode()).decode()


@contextmanager
def git_host(repository):
    """Serve a private repository over git's HTTP protocol, and yield the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            offered = [text.split()[1] for text in self.headers.get_all("Authorization", ())]
            if offered != [CREDENTIAL]:
                return self.send_error(400 if len(offered) > 1 else 401)
            is_greeting = self.command == "GET"
            answer = subprocess.check_output(
                ("git", "upload-pack", "--stateless-rpc", *["--advertise-refs"] * is_greeting, "."),
                input=gzip.decompress(body) if "Content-Encoding" in self.headers else body,
                env=os.environ | {"GIT_PROTOCOL": self.headers["Git-Protocol"]},
                cwd=repository,
            )
            kind = "advertisement" if is_greeting else "result"
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            return self.wfile.write(answer)

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def check_out(server, commit, job, *, version=7, persist_credentials=True):
    """As actions/checkout does: one commit, detached, with the token in git's configuration.

    From version 6 on, the token is in a file of its own, which that configuration includes.
    """
    folder = job.workspace
    file = job.credentials if version >= 6 else folder / ".git/config"
    header = ("config", f"--file={file}", f"http.{server}/.extraheader")
    for made in (folder, job.credentials.parent):
        made.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "remote", "add", "origin", f"{server}/{REPOSITORY}")
    git(folder, "config", f"includeIf.gitdir:{folder}/.git.path", job.credentials)
    git(folder, *header, f"AUTHORIZATION: basic {CREDENTIAL}")
    git(folder, "fetch", "--no-tags", "--depth=1", "origin", f"+{commit}:refs/remotes/pull/merge")
    git(folder, "checkout", "--force", "refs/remotes/pull/merge")
    if not persist_credentials:
        file.unlink()


def commands(log):
    """The name, properties and message of each workflow command that the runner would obey."""
    found = []
    for line in re.split(r"\r\n|\r|\n", log):
        if match := re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line) or re.search(
            r"##\[([\w-]+) ?(.*?)\](.*)", line
        ):
            pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
            found.append((match[1], {k: unquote(v) for k, v in pairs}, unquote(match[3])))
    return found


@define
class Job:
    """Runs a step of a workflow, and keeps what GitHub would show of it."""

    folder: Path
    env: dict
    event: dict
    name: str = "test"
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = Factory(dict)

    @property
    def workspace(self):
        return self.folder / "workspace"

    @property
    def credentials(self):
        return self.folder / "temp/git-credentials.config"

    def run(self, *command, env=()):
        temp = self.folder / "temp"
        files = {name: temp / name for name in ("OUTPUT", "STEP_SUMMARY", "EVENT_PATH")}
        for folder in (temp, self.workspace):
            folder.mkdir(parents=True, exist_ok=True)
        for name, file in files.items():
            file.write_text(json.dumps(self.event) if name == "EVENT_PATH" else "")
        given = {
            **{f"GITHUB_{name}": str(file) for name, file in files.items()},
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(CHECKOUT),
            "GITHUB_RUN_ID": "42",
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(temp),
            "RUNNER_TOOL_CACHE": str(self.folder / "tools"),
        }
        done = subprocess.run(
            command,
            cwd=self.workspace,
            env={**os.environ, **given, **self.env, **dict(env)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=300,
        )
        self.status, self.log = done.returncode, self.log + done.stdout.decode()
        self.summary += files["STEP_SUMMARY"].read_text()
        self.outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())
        return self

    def use_action(self, *, install=False, **inputs):
        """Without `install`, the first step is left out, and the copy under test is used."""
        values = {"github.token": TOKEN, "github.workflow": "CI", "github.job": self.name, "''": ""}

        def expand(text):
            return re.sub(r"\$\{\{ (.+?) \}\}", lambda match: values.get(match[1], ""), text)

        for name, spec in ACTION["inputs"].items():
            default = expand(spec.get("default", ""))
            values[f"inputs.{name}"] = inputs.pop(name.replace("-", "_"), default)
        assert not inputs, "the action has no such input"
        values["steps.install.outputs.program"] = str(Path(sys.executable).with_name("repodoctor"))

        for step in ACTION["runs"]["steps"][0 if install else 1 :]:
            left, right = step.get("if", "'' == ''").split(" == ")
            if values[left] != values[right]:
                continue
            env = {name: expand(text) for name, text in step.get("env", {}).items()}
            self.run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=env)
            values |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in self.outputs.items()}
            if self.status:
                break
        self.outputs = {name: expand(spec["value"]) for name, spec in ACTION["outputs"].items()}
        return self
