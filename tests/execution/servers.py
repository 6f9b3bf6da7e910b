"""Stand-ins on loopback for a registry and for a company's proxy."""

import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from repodoctor.execution.network import wire

NAMES = ("registry.test", "git.test", "other.test")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Answer with the request's target, and then its body."""
        self.server.requests.append((self.requestline, self.headers))
        body = self.path.encode() + self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def do_CONNECT(self):
        self.server.requests.append((self.requestline, self.headers))
        self.send_response(200 if self.server.tunnel_to else 407)
        self.end_headers()
        if self.server.tunnel_to:
            with socket.create_connection(self.server.tunnel_to.server_address) as site:
                wire.splice(self.connection, site)

    def log_message(self, *_):
        pass


@contextmanager
def serve(certificate=None, tunnel_to=None):
    """A web server that keeps its `requests`. As a proxy, it leads every tunnel to `tunnel_to`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.tunnel_to = [], tunnel_to
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def make_certificate(path):
    """One for `NAMES` and for localhost, which is its own authority."""
    names = ",".join(f"DNS:{name}" for name in (*NAMES, "localhost"))
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ("-out", path, "-keyout", path.with_suffix(".key"))
    subprocess.run(
        (*command.split(), "-addext", f"subjectAltName={names}", *files),
        check=True,
        capture_output=True,
    )
    return path
