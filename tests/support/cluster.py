"""Several nodes on one database, each with its own home."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tests.support.programs import nginx
from tests.support.servers import free_port, unbrowse

VAULT_KEY = "a master key for tests, and for nothing else"


@contextlib.contextmanager
def nodes(folder, database_url, ports, **settings):
    """They start at the same moment."""
    settings = {"database_url": database_url, "vault_key": VAULT_KEY, **settings}
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(len(ports)) as pool:
        each = [unbrowse(folder / f"node{place}", port=port, **settings) for place, port in enumerate(ports)]
        yield list(pool.map(stack.enter_context, each))


@contextlib.contextmanager
def round_robin(folder, ports, port, more=""):
    servers = "".join(f"server 127.0.0.1:{each} max_fails=0;" for each in ports)
    passing = "proxy_pass http://nodes; proxy_http_version 1.1; proxy_set_header Host $http_host; proxy_buffering off;"
    upgrading = "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;"
    front = f"listen 127.0.0.1:{port}; client_max_body_size 0; location / {{ {passing} {more} }}"
    front += f" location /ws/ {{ {passing} {upgrading} }}"
    with nginx(folder, f"upstream nodes {{ {servers} }} server {{ {front} }}", port):
        yield


@contextlib.contextmanager
def cluster(folder, database_url, size, **settings):
    """The first node as seen through the proxy, and then each node itself."""
    ports, port = [free_port() for _ in range(size)], free_port()
    url = f"http://127.0.0.1:{port}"
    with nodes(folder, database_url, ports, public_url=url, **settings) as started, round_robin(folder, ports, port):
        yield replace(started[0], url=url), *started
