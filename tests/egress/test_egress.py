"""The gate, for replay and the browser alike. Every address that is dialled here belongs to a server of the test's."""

import base64
import contextlib
import select
import socket
import socketserver
import threading

import pytest
import trustme

from tests.support.library import Library
from tests.support.servers import free_port, hosting, unbrowse, wait_until
from tests.support.teacher import Teacher


def both_ways(server, url):
    """The error code of a run and of a browser session that go to a URL, or "ok"."""
    run = server.run(server.add(url))
    opened = server.tool("unbrowse.browse.open", url=url)
    if "sessionId" in opened:
        server.tool("unbrowse.browse.close", sessionId=opened["sessionId"], discard=True)
    return [(answer.get("error") or {"code": "ok"})["code"] for answer in (run, opened)]


@pytest.fixture(scope="module")
def gated(tmp_path_factory, shared_library):
    """A server that may reach the library and not its neighbour."""
    neighbour = Library()
    home, allowed = tmp_path_factory.mktemp("gated") / "home", shared_library.url.removeprefix("http://")
    with hosting(neighbour) as port, unbrowse(home, allow_hosts=allowed) as server:
        neighbour.url = f"http://127.0.0.1:{port}"
        yield server, neighbour


def test_an_unlisted_host_is_refused_directly_and_after_a_redirect(gated, library):
    server, neighbour = gated
    neighbour.log.clear()
    port = neighbour.url.rpartition(":")[2]
    for url in (
        neighbour.url,
        f"http://localhost:{port}",
        f"http://[::ffff:127.0.0.1]:{port}",
        f"{library.url}/trap/redirect?to={neighbour.url}",
    ):
        assert both_ways(server, url) == ["destination_refused"] * 2, url
    message = server.run(server.add(neighbour.url))["error"]["message"]
    assert f"unbrowse allow 127.0.0.1:{port}" in message and "UNBROWSE_ALLOW_HOSTS" in message
    assert neighbour.log == []


def test_a_pages_own_fetches_images_and_sockets_pass_the_gate(gated, library):
    server, neighbour = gated
    neighbour.log.clear()
    for target in (neighbour.url, library.url):
        with Teacher(server, f"{library.url}/trap/reach?to={target}/reached") as teacher:
            wait_until(lambda: "all tried" in teacher.call("snapshot")["text"])
    assert neighbour.log == []
    assert ("GET", "/reached") in library.log


def test_allow_opens_and_closes_a_host_with_no_restart(gated):
    server, neighbour = gated
    assert neighbour.url.removeprefix("http://") in server.cli("allow", neighbour.url).stdout
    assert both_ways(server, neighbour.url) == ["ok"] * 2
    tool = server.add(neighbour.url)
    assert server.run(tool)["status"] == "succeeded"
    server.operator.rest("POST", "/operator/hosts", json={"host": neighbour.url, "allowed": False})
    assert server.run(tool)["error"]["code"] == "destination_refused"


def test_the_servers_own_port_is_never_reached(server):
    assert both_ways(server, server.url + "/health") == ["destination_refused"] * 2


def test_a_site_that_is_down_is_named(server):
    assert both_ways(server, f"http://127.0.0.1:{free_port()}") == ["site_unreachable"] * 2


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("/trap/loop", "site_error"),
        ("/trap/bomb", "too_large"),
        ("/trap/redirect?to=file:///etc/hostname", "destination_refused"),
    ],
)
def test_a_hostile_answer_is_a_clear_failure(server, library, path, code):
    assert server.run(server.add(library.url + path))["error"]["code"] == code


def test_headers_do_not_follow_a_redirect_to_another_origin(server, library):
    with hosting(Library()) as port:
        for target, follows in ((library.url, True), (f"http://127.0.0.1:{port}", False)):
            tool = server.add(
                f"{library.url}/trap/redirect?to={target}/trap/headers", operation={"headers": {"X-Tenant": "blue"}}
            )
            assert ("x-tenant" in server.run(tool)["result"]) is follows


@contextlib.contextmanager
def https_site(authority, name, folder):
    pem = folder / f"{name}.pem"
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(pem)
    with hosting(Library(), ssl_certfile=pem) as port:
        yield port


def test_a_private_ca_is_trusted_only_when_named_and_only_for_its_own_names(server, home, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(bundle := tmp_path / "ca.pem")
    with (
        https_site(authority, "localhost", tmp_path) as port,
        https_site(authority, "127.0.0.1", tmp_path) as by_address,
        unbrowse(home, ca_bundle=bundle, allow_hosts="localhost,127.0.0.1") as trusting,
    ):
        assert both_ways(trusting, f"https://localhost:{port}") == ["ok"] * 2
        assert both_ways(trusting, f"https://127.0.0.1:{by_address}") == ["ok"] * 2
        assert both_ways(trusting, f"https://127.0.0.1:{port}") == ["untrusted_certificate"] * 2
        assert both_ways(server, f"https://127.0.0.1:{by_address}") == ["untrusted_certificate"] * 2


class Flaky(socketserver.StreamRequestHandler):
    def handle(self):
        list(iter(lambda: self.rfile.readline().strip(), b""))
        self.server.drops -= 1
        if self.server.drops < 0:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nhi")


@pytest.mark.parametrize(("drops", "status"), [(1, "succeeded"), (2, "failed")])
def test_a_read_on_a_broken_connection_is_sent_once_more(server, drops, status):
    with listening(Flaky) as site:
        site.drops = drops
        run = server.run(server.add(f"http://127.0.0.1:{site.server_address[1]}"))
    assert (run["status"], run["cost"]["calls"]) == (status, 2)


@contextlib.contextmanager
def listening(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield listener
        listener.shutdown()


class CompanyProxy(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        lines = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
        target = lines[0].split()[1]
        if not any(line.endswith(base64.b64encode(b"ada:p@ss").decode()) for line in lines):
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return
        self.server.targets.append(target)
        with (
            socket.create_connection(("127.0.0.1", int(target.rpartition(":")[2]))) as site,
            contextlib.suppress(OSError),
        ):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {site: self.connection, self.connection: site}
            while (ready := select.select(list(other), [], [], 10)[0]) and (data := ready[0].recv(1 << 16)):
                other[ready[0]].sendall(data)


@pytest.fixture
def proxy():
    with listening(CompanyProxy) as proxy:
        proxy.targets = []
        yield proxy


def test_an_upstream_proxy_carries_everything_but_its_bypass_list(home, tmp_path, library, proxy):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(bundle := tmp_path / "ca.pem")
    upstream = f"http://ada:p%40ss@127.0.0.1:{proxy.server_address[1]}"
    with (
        https_site(authority, "127.0.0.1", tmp_path) as secure,
        hosting(Library()) as plain,
        unbrowse(home, upstream_proxy=upstream, upstream_bypass=library.url, ca_bundle=bundle) as server,
    ):
        for url in (f"https://127.0.0.1:{secure}", f"http://127.0.0.1:{plain}"):
            for reach in (lambda url: server.run(server.add(url))["result"], lambda url: Teacher(server, url).snapshot):
                proxy.targets.clear()
                assert "Welcome" in reach(url)["text"]
                assert set(proxy.targets) == {url.partition("//")[2]}
        proxy.targets.clear()
        assert both_ways(server, library.url) == ["ok"] * 2
        assert library.url.partition("//")[2] not in proxy.targets


def test_a_proxy_that_refuses_is_named_without_its_password(home, library, proxy):
    with unbrowse(home, upstream_proxy=f"http://ada:wrong-one@127.0.0.1:{proxy.server_address[1]}") as server:
        message = server.run(server.add(library.url))["error"]["message"]
    assert "UNBROWSE_UPSTREAM_PROXY" in message and "wrong-one" not in message
    assert library.log == []
