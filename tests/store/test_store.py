"""Migrations and transactions, on SQLite and on PostgreSQL."""

import asyncio
import contextlib
import sqlite3

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, insert, make_url, select
from sqlalchemy.exc import IntegrityError

from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.runs.ledger import Ledger
from capabilities.store.database import Database
from capabilities.store.tables import allowed_hosts, metadata
from mcp_server.settings import Settings
from tests.support.programs import ROOT


def open_database(path):
    return Database(make_url(f"sqlite:///{path}"))


@pytest.fixture(params=["sqlite", "postgres"])
def database(tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    database = Database(Settings(home=tmp_path, database_url=url).database)
    yield database
    database.close()


@pytest.mark.anyio
async def test_the_migrations_make_exactly_the_declared_tables(database):
    assert (
        await database.read(lambda connection: compare_metadata(MigrationContext.configure(connection), metadata)) == []
    )


@pytest.mark.anyio
async def test_a_failed_change_leaves_nothing_and_spares_its_group(database):
    def adding(*rules):
        return database.write(lambda db: [db.execute(insert(allowed_hosts).values(rule=rule)) for rule in rules])

    outcomes = await asyncio.gather(adding("a"), adding("half", "a"), adding("b"), return_exceptions=True)
    assert [isinstance(outcome, IntegrityError) for outcome in outcomes] == [False, True, False]
    assert await database.read(lambda connection: set(connection.scalars(select(allowed_hosts)))) == {"a", "b"}


@pytest.mark.anyio
async def test_events_move_into_their_runs(tmp_path):
    config = Config()
    config.set_main_option("script_location", str(ROOT / "capabilities/store/migrations"))
    with create_engine(f"sqlite:///{tmp_path}/db").begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0008")
        own = "id, workspace_id, principal_id, status, state_revision, request, calls, created_at"
        connection.exec_driver_sql(f"insert into runs ({own}) values ('r', 'public', 'k', 'failed', 1, '{{}}', 0, 5)")
        for seq in (2, 1):
            connection.exec_driver_sql(f"insert into events values ('r', {seq}, 'T', 5, 'k', '0', '{{\"n\": {seq}}}')")
    with contextlib.closing(open_database(tmp_path / "db")) as database:
        run = await Ledger(ClusterNode(database)).get("public", "r")
    assert [(each.seq, each.type, each.payload) for each in run.events] == [(1, "T", {"n": 1}), (2, "T", {"n": 2})]


def test_a_newer_or_broken_database_is_refused_and_left_alone(tmp_path):
    open_database(tmp_path / "newer").close()
    with sqlite3.connect(tmp_path / "newer") as connection:
        connection.execute("update alembic_version set version_num = '9999'")
    with pytest.raises(Problem, match="newer Unbrowse"):
        open_database(tmp_path / "newer")
    (tmp_path / "broken").write_text("not a database " * 99)
    with pytest.raises(Problem, match="cannot be opened"):
        open_database(tmp_path / "broken")
    assert (tmp_path / "broken").read_text() == "not a database " * 99
