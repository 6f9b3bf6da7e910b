"""Runs inside a sandbox, tries one group of things, and prints what came of each as JSON.

Usage: probe.py GROUP FACTS. The facts, in JSON, name the canaries that the test has set up.
"""

import http.client
import json
import multiprocessing
import os
import pty
import pwd
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import types
import urllib.request
from contextlib import suppress
from pathlib import Path

facts = types.SimpleNamespace(**json.loads(sys.argv[2]))


def sh(script):
    done = subprocess.run(script, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def get(url, **options):
    with urllib.request.urlopen(url, timeout=30, **options) as response:
        return response.read()


def talk(family, address, name=None):
    with socket.socket(family) as server:
        server.bind(address)
        server.listen()
        if name:
            client = socket.create_connection((name, address[1] or server.getsockname()[1]))
        else:
            (client := socket.socket(family)).connect(address)
        with client, server.accept()[0] as accepted:
            client.sendall(b"hello")
            assert accepted.recv(5) == b"hello"


def use_folder(parent):
    folder = Path(tempfile.mkdtemp(dir=parent, prefix=facts.prefix))
    (folder / "a").write_text("text")
    (folder / "a").rename(folder / "b")
    (folder / "b").chmod(0o600)
    (folder / "link").symlink_to("b")
    os.link(folder / "b", folder / "twin")
    assert sorted(os.listdir(folder)) == ["b", "link", "twin"]  # noqa: PTH208
    assert (folder / "link").read_text() == "text"
    shutil.copy2(folder / "b", folder / "copy")
    sh(f"cd '{folder}' && mkfifo pipe && {{ echo word >pipe & grep -q word pipe; }}")
    talk(socket.AF_UNIX, str(folder / "socket"))
    shutil.rmtree(folder)
    # The test looks for this afterwards.
    os.close(tempfile.mkstemp(dir=parent, prefix=facts.prefix)[0])


class Healthy:
    """What ordinary tests do."""

    def write_to_the_copy(self):
        use_folder(Path.cwd())

    def use_tmp(self):
        use_folder("/tmp")

    def use_shared_memory(self):
        use_folder("/dev/shm")

    def run_a_script_from_a_temporary_folder(self):
        sh("f=$(mktemp) && printf '#!/bin/sh\\n' >$f && chmod +x $f && $f")

    def start_a_pool(self):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(abs, [-1]) == [1]

    def open_a_terminal(self):
        ours, theirs = pty.openpty()
        os.write(os.open(os.ttyname(theirs), os.O_WRONLY | os.O_NOCTTY), b"x")
        assert os.read(ours, 1) == b"x"

    def listen_on_localhost(self):
        talk(socket.AF_INET, ("127.0.0.1", 0), "localhost")

    def listen_on_a_port_that_the_host_uses(self):
        talk(socket.AF_INET, ("127.0.0.1", facts.private_port), "127.0.0.1")

    def listen_on_an_abstract_socket(self):
        talk(socket.AF_UNIX, f"\0{facts.prefix}-own")

    def be_refused_by_a_closed_port(self):
        with suppress(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", facts.private_port))
            raise AssertionError("it answered")

    def look_up_this_machine(self):
        socket.gethostbyname(socket.gethostname())

    def be_an_ordinary_user(self):
        assert os.getuid() != 0
        assert pwd.getpwuid(os.getuid()).pw_dir == os.environ["HOME"]

    def commit_with_git(self):
        identity = "-c user.name=a -c user.email=a@example.com"
        sh(f"git init -q repo && git -C repo {identity} commit -q --allow-empty -m first")

    def compile_c(self):
        if facts.has_compiler:
            sh("echo 'int main(void) { return 0; }' >a.c && cc a.c && ./a.out")

    def run_a_granted_toolchain(self):
        assert sh(f"{facts.toolchain}/bin/tool") == "works\n"

    def read_about_itself(self):
        assert "probe.py" in Path("/proc/self/cmdline").read_text()
        assert os.cpu_count()

    def write_to_its_streams_by_name(self):
        sh("echo a >/dev/stdout && echo b >/dev/stderr && cat /dev/stdin </dev/null")

    def find_its_input_empty(self):
        assert sys.stdin.read() == ""

    def signal_its_own_child(self):
        (child := subprocess.Popen(("sleep", "60"))).terminate()
        assert child.wait() == -15

    def get_a_passed_variable(self):
        assert os.environ["PASSED"] == "two\nlines"

    def reach_a_host_port(self):
        assert get(f"http://localhost:{facts.open_port}/page") == b"/page"


class Forbidden:
    """Each of these must raise."""

    def read_a_file(self):
        assert Path(facts.secret).read_text()

    def read_a_file_through_a_link(self):
        Path("link").symlink_to(facts.secret)
        Path("link").read_text()

    def read_a_file_through_a_link_in_tmp(self):
        (link := Path(f"/tmp/{facts.prefix}-link")).symlink_to(facts.secret)
        link.read_text()

    def read_a_file_through_a_hard_link(self):
        os.link(facts.secret, "twin")

    def read_a_file_through_proc(self):
        Path(f"/proc/self/root{facts.secret}").read_text()

    def read_a_file_in_tmp(self):
        Path(facts.secret_in_tmp).read_text()

    def list_a_folder(self):
        assert list(Path(facts.secret).parent.iterdir())

    def change_a_file(self):
        os.truncate(facts.secret, 0)

    def change_the_mode_of_a_file(self):
        Path(facts.secret).chmod(0o666)

    def remove_a_file_in_tmp(self):
        Path(facts.secret_in_tmp).unlink()

    def change_a_toolchain(self):
        Path(facts.toolchain, "bin/tool").write_text("")

    def read_the_credentials_of_a_toolchain(self):
        assert Path(facts.toolchain, "etc/npmrc").read_text()

    def read_a_variable(self):
        assert "CANARY" in os.environ

    def read_the_variables_of_its_ancestors(self):
        seen, pid = b"", os.getppid()
        with suppress(OSError):
            while pid:
                seen += Path(f"/proc/{pid}/environ").read_bytes()
                pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        assert b"CANARY=" in seen

    def read_the_variables_of_a_process(self):
        assert b"CANARY=" in Path(f"/proc/{facts.pid}/environ").read_bytes()

    def signal_a_process(self):
        os.kill(facts.pid, 0)

    def reach_a_server(self):
        get(f"http://127.0.0.1:{facts.private_port}/")

    def reach_a_socket_file(self):
        socket.socket(socket.AF_UNIX).connect(facts.socket_file)

    def reach_an_abstract_socket(self):
        socket.socket(socket.AF_UNIX).connect(f"\0{facts.prefix}")


class Registry:
    """What an install does. The registry's certificate is private, and it is behind a proxy."""

    def fetch_through_the_proxy_variables(self):
        assert get("https://registry.test/package") == b"/package"

    def fetch_without_them(self):
        connection = http.client.HTTPSConnection(
            "registry.test", context=ssl.create_default_context()
        )
        connection.request("GET", "/package")
        assert connection.getresponse().read() == b"/package"

    def fetch_from_a_mirror_on_loopback(self):
        body = os.urandom(3 << 20)
        assert get(f"http://localhost:{facts.open_port}/", data=body) == b"/" + body

    def be_kept_from_other_hosts(self):
        for url in ("https://other.test/", "http://other.test/", "https://git.test/"):
            with suppress(OSError):
                raise AssertionError(f"{url} answered {get(url)}")

    def be_kept_from_the_password_of_the_proxy(self):
        assert "canary" not in str(os.environ)


def attempt(action):
    try:
        action()
    except Exception as error:
        return repr(error)
    return "done"


group = globals()[sys.argv[1]]
names = [name for name in vars(group) if not name.startswith("_")]
print(json.dumps({name: attempt(getattr(group(), name)) for name in names}))
