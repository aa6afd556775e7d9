"""Fill a stopped server's store with copies of its one tool and its one run, straight through the tables."""

import copy
from itertools import cycle, product

from sqlalchemy import URL, create_engine, func, insert, literal, select, true, update

from capabilities.store.tables import capabilities, revisions, runs, usage

_VERBS = ("Search", "List", "Read", "Count", "Compare")
_KINDS = ("red", "open", "late", "new", "archived", "shared", "local", "cheap", "urgent")
_THINGS = ("orders", "invoices", "tickets", "books", "flights", "recipes", "parcels", "jobs", "houses", "songs", "maps")
_TOOLS_A_SITE = 20
_MONTH_MS = 30 * 86_400_000


def fill(file, tool, tool_count, run_count):
    engine = create_engine(URL.create("sqlite", database=str(file)))
    with engine.connect() as db:
        for pragma in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-500000"):
            db.exec_driver_sql(f"PRAGMA {pragma}")
        _add_tools(db, tool, tool_count)
        _add_runs(db, tool_count, run_count)
        db.commit()
    engine.dispose()


def title_of(number):
    titles = [" ".join(words) for words in product(_VERBS, _KINDS, _THINGS)]
    return titles[number % len(titles)]


def site_of(number):
    return f"site{number // _TOOLS_A_SITE}.test"


def _add_tools(db, tool, count):
    model = db.execute(select(capabilities).filter_by(tool_name=tool)).mappings().one()
    revision = db.execute(select(revisions).filter_by(id=model["revision_id"])).mappings().one()
    tool_rows, revision_rows = [], []
    for number, words in zip(range(count), cycle(product(_VERBS, _KINDS, _THINGS))):
        site, name, harness = site_of(number), f"tool_{number}", copy.deepcopy(revision["harness"])
        harness["metadata"] |= {"site": site, "name": name, "title": " ".join(words), "description": " ".join(words)}
        own_id, revision_id = f"learned.{site}.{name}", f"rev_{number:024x}"
        both = {"tool_name": f"my__{site.replace('.', '_')}__{name}", "created_at": model["created_at"] + number + 1}
        revision_rows.append({**revision, **both, "id": revision_id, "capability_id": own_id, "harness": harness})
        tool_rows.append({**model, **both, "id": own_id, "revision_id": revision_id, "site": site, "signature": own_id})
    db.execute(insert(revisions), revision_rows)
    db.execute(insert(capabilities), tool_rows)


def _copies(table, source, changed):
    return insert(table).from_select(
        table.c.keys(), source.with_only_columns(*(changed.get(c.name, c) for c in table.c))
    )


def _add_runs(db, tool_count, count):
    """Spread over the last month. One in ten is of the tool that is timed, and the rest are shared among the others."""
    model = db.execute(select(runs)).mappings().one()
    numbers = select(literal(0).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n + 1 < count))
    n = numbers.c.n
    at, other = model["created_at"] - _MONTH_MS + n * (_MONTH_MS // count), n // 10 % tool_count
    run_id = func.printf("run_%014x%010x", at * 1000, n)
    others_id = func.printf("learned.site%d.test.tool_%d", other // _TOOLS_A_SITE, other)
    whose = func.iif(n % 10 == 0, model["capability_id"], others_id)
    of_runs = select(n).join(runs, true()).where(runs.c.id == model["id"])
    db.execute(_copies(runs, of_runs, {"id": run_id, "capability_id": whose, "created_at": at, "updated_at": at}))
    db.execute(update(usage).values(verified_calls=usage.c.verified_calls + count))
