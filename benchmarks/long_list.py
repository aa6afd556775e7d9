"""Read a list of 100,000 rows into a file, and compare the memory with that for a tenth. It needs Linux."""

import argparse
import contextlib
import csv
import io
import tempfile
import time
from pathlib import Path

from benchmarks.speed.processes import megabytes
from tests.support.hars import entry, har
from tests.support.servers import unbrowse
from tests.support.small_sites import small_site

PAGE_SIZE = 100


def page_of(number, count):
    start = (number - 1) * PAGE_SIZE
    cells = "<td><a href=/p/{0}>Kettle model {0}</a></td><td>{0},50 €</td><td>{1}</td>"
    padding = "It boils water, and its page says so at length. " * 8
    rows = "".join(f"<tr>{cells.format(n, padding)}</tr>" for n in range(start, min(start + PAGE_SIZE, count)))
    more = f"<a rel=next href='/?page={number + 1}'>Next</a>" if start + PAGE_SIZE < count else ""
    return (
        f"<title>Kettles</title><main><table class=all><tr><th>Name<th>Price<th>About</tr>{rows}</table>{more}</main>"
    )


def read(server, tool, count):
    """The seconds, and the most memory that the server and its workers had at once."""
    began, peak = time.monotonic(), 0
    run = server.run(tool, maxItems=count, format="csv", deadlineMs=0)
    while run["status"] in ("accepted", "working"):
        with contextlib.suppress(OSError):  # a worker has ended
            peak = max(peak, sum(megabytes(server.process)))
        run = server.rest("GET", f"/runs/{run['runId']}?deadlineMs=100").json()
    seconds, (file,) = time.monotonic() - began, run["result"]["files"]
    rows = list(csv.reader(io.StringIO(server.rest("GET", f"/files/{file['id']}").content.decode("utf-8-sig"))))
    assert rows[1:] == [[f"Kettle model {n}", f"{n}.5"] for n in range(count)]
    return seconds, peak, run["result"]["complete"]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.long_list", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows = parser.parse_args().rows
    site = small_site(lambda asked: page_of(int(asked.query.get("page", 1)), rows))
    with site as url, tempfile.TemporaryDirectory() as folder:
        with unbrowse(Path(folder)) as server:
            lesson = {
                "har": har(entry(f"{url}/", page_of(1, rows))),
                "outputs": [{"name": "Kettle model 3", "price": 3.5}],
            }
            tool = server.rest("POST", "/learn", json=lesson).json()["id"]
        with unbrowse(Path(folder)) as server:  # without the compiler's process
            print(f"At rest: {sum(megabytes(server.process)):.0f} MB")
            for count in (rows // 10, rows):
                seconds, peak, is_complete = read(server, tool, count)
                size = len(page_of(1, rows)) * count / PAGE_SIZE / 1e6
                print(f"{count:,} rows in {size:.0f} MB: {seconds:.0f} s, peak {peak:.0f} MB, complete: {is_complete}")


if __name__ == "__main__":
    main()
