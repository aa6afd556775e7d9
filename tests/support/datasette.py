"""Datasette, a third-party application from PyPI, over a made-up table of trees."""

import contextlib
import sqlite3
import subprocess
import sys

from tests.support.servers import free_port, is_listening, wait_until

SPECIES = ["Alder", "Birch", "Épicéa", "Rowan", "Willow"]
PARKS = ["North Green", "St Anne's", "Mill & Weir"]
TREES = [(n, SPECIES[n % 5], PARKS[n % 3], f"TAG{1000 + n * 13}") for n in range(1, 61)]


@contextlib.contextmanager
def datasette(folder):
    with contextlib.closing(sqlite3.connect(folder / "city.db")) as database, database:
        database.execute("create table trees (id integer primary key, species, park, tag)")
        database.executemany("insert into trees values (?, ?, ?, ?)", TREES)
        database.execute('create virtual table trees_fts using fts5(species, park, content="trees")')
        database.execute("insert into trees_fts(trees_fts) values ('rebuild')")
    port = free_port()
    settings = ["--setting", "default_page_size", "12", "--setting", "suggest_facets", "off"]
    argv = [sys.executable, "-m", "datasette", "serve", folder / "city.db", "--port", str(port), *settings]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
