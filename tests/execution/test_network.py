"""The gateway, spoken to directly. Every name leads to a server of the test's own."""

import base64
import http.client
import os
import socket
import ssl
from contextlib import ExitStack

import pytest

from repodoctor.execution.network import destinations
from repodoctor.execution.network.gateway import ADDRESS, PROXY_DOOR, Gateway
from repodoctor.model.sandbox import Policy
from tests.execution import machine, servers


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    names = []

    def look_up(name, *rest, **options):
        names.append(name)
        if name.startswith("unknown"):
            raise socket.gaierror
        return machine.look_up_on_loopback(name, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return names


@pytest.fixture
def enter():
    """Return a connection to one door of a new gateway."""
    with ExitStack() as stack:

        def enter(door=PROXY_DOOR, **policy):
            stack.callback((gateway := Gateway(Policy(**policy))).close)
            ours, theirs = socket.socketpair()
            ours.settimeout(30)
            gateway.admit(door, theirs)
            return stack.enter_context(ours)

        yield enter


def ask(connection, start, *headers, body=b""):
    connection.sendall("\r\n".join((f"{start} HTTP/1.1", *headers, "", "")).encode() + body)
    response = http.client.HTTPResponse(connection, method="GET")
    response.begin()
    return response.status, response.read() if response.length else b""


def test_only_a_listed_host_and_port_is_reached_or_even_looked_up(enter, site, lookups):
    host = f"registry.test:{site.server_port}"
    assert ask(enter(hosts=(host,)), f"GET http://{host}/a?b") == (200, b"/a?b")
    lookups.clear()
    for allowed in (f"other.test:{site.server_port}", "registry.test", f"test:{site.server_port}"):
        assert ask(enter(hosts=(allowed,)), f"GET http://{host}/")[0] == 403
        assert ask(enter(hosts=(allowed,)), f"CONNECT {host}")[0] == 403
    assert (len(site.requests), lookups) == (1, [])


def test_a_wildcard_allows_subdomains(enter, site):
    port = site.server_port
    assert ask(enter(hosts=(f"*.test:{port}",)), f"GET http://Registry.Test.:{port}/")[0] == 200


@pytest.mark.parametrize("is_public", [True, False])
def test_the_internet_and_git_hosts_are_reached_at_public_addresses_only(
    is_public, enter, site, monkeypatch
):
    if is_public:
        monkeypatch.setattr(destinations, "is_public", lambda _: True)
    host = f"git.test:{site.server_port}"
    for policy in ({"network": True}, {"public_hosts": (host,)}):
        assert ask(enter(**policy), f"GET http://{host}/")[0] == (200 if is_public else 403)


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "0.0.0.0", "10.1.2.3", "fe80::1", "::1", "::ffff:10.1.2.3", "64:ff9b::a01:203"],
)
def test_private_addresses_are_known_in_every_spelling(address):
    assert not destinations.is_public(address)


def test_a_private_authority_works_since_nothing_is_decrypted(enter, certificate):
    with servers.serve(certificate) as registry:
        host = f"registry.test:{registry.server_port}"
        tunnel = enter(hosts=(host,))
        assert ask(tunnel, f"CONNECT {host}")[0] == 200
        context = ssl.create_default_context(cafile=certificate)
        with context.wrap_socket(tunnel, server_hostname="registry.test") as secure:
            assert ask(secure, "GET /package") == (200, b"/package")


def test_the_users_proxy_gets_its_password_and_one_request(enter, site, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://me:p%40ss@127.0.0.1:{site.server_port}")
    second = b"GET http://other.test/ HTTP/1.1\r\n\r\n"
    answer = ask(
        enter(hosts=("unknown.test",)),
        "POST http://unknown.test/a",
        *("Content-Length: 4", "Host: other.test"),
        body=b"body" + second,
    )
    assert answer == (200, b"http://unknown.test:80/abody")
    ((_, headers),) = site.requests
    assert headers["Host"] == "unknown.test"
    assert headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"


def test_no_proxy_is_honoured(enter, site, monkeypatch):
    with servers.serve() as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "example.org,*.test")
        host = f"registry.test:{site.server_port}"
        assert ask(enter(hosts=(host,)), f"GET http://{host}/") == (200, b"/")
    assert not proxy.requests


@pytest.mark.parametrize(("scheme", "complaint"), [("http", b"407"), ("socks5", b"only http://")])
def test_trouble_with_the_users_proxy_is_told_without_its_password(
    scheme, complaint, enter, site, monkeypatch
):
    monkeypatch.setenv("https_proxy", f"{scheme}://me:canary@127.0.0.1:{site.server_port}")
    status, said = ask(enter(hosts=("registry.test",)), "CONNECT registry.test:443")
    assert status == 502
    assert complaint in said
    assert b"canary" not in said


@pytest.mark.parametrize("door", [PROXY_DOOR, (ADDRESS, 53), (ADDRESS, 443)])
def test_nonsense_closes_the_connection(door, enter):
    connection = enter(door, hosts=("registry.test",))
    connection.sendall(b"\0\4\xff\xfe\r\n\r\n")
    connection.shutdown(socket.SHUT_WR)
    assert connection.recv(100) == b""


def test_tests_get_no_door_but_the_ports_that_the_user_names():
    assert not Gateway(Policy()).doors
    gateway = Gateway(Policy(host_ports=(5432,)))
    assert (set(gateway.doors), gateway.variables()) == ({("127.0.0.1", 5432), ("::1", 5432)}, {})
