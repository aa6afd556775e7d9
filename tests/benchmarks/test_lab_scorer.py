"""The lab's scorer fails a write that changed anything else, and a list that is cut short."""

import contextlib
import shutil
import sqlite3
import sys
import time
import uuid

import pytest

from benchmarks.lab_access import LAB

sys.path.append(str(LAB))

from changes import Reference, changes_between
from list_checks import judge_list
from noise import noise_patterns
from snapshots import take_snapshot

SEED = """
create table items (id integer primary key, price, town, extra, views, edited);
insert into items values (1, 10, '', '{"tags": []}', 0, 1500000000), (2, 20, 'Elm', '{"tags": ["tin"]}', 0, 1500000000);
create table history (id integer primary key, item, token, nonce);
create table sessions (key primary key);
"""


class Shop:
    """An application's store: a database and some files."""

    def __init__(self, folder):
        self.folder = folder

    def reset(self):
        shutil.rmtree(self.folder)
        (self.folder / "pages").mkdir(parents=True)
        (self.folder / "pages/tin.txt").write_text("Made of tin.")
        (self.folder / "app.log").write_text("")
        self.run(SEED)

    def run(self, sql):
        with contextlib.closing(sqlite3.connect(self.folder / "shop.db")) as db:
            db.executescript(sql)

    def read(self, item=1):
        self.run(f"insert into sessions values ('a/{uuid.uuid4()}'); update items set views = 1 where id = {item}")
        (self.folder / "app.log").write_text(f"saw {item}")

    def set_price(self):
        self.read(item=2)
        self.run(f"""update items set price = 25, edited = {time.time()} where id = 2;
            insert into history values (null, 2, '{uuid.uuid4()}', random())""")

    def around(self, action):
        self.reset()
        before = take_snapshot(self.folder)
        action()
        return before, take_snapshot(self.folder)

    def judge(self, tool):
        """The places that the tool changed unasked, and those that it left out."""
        noise = noise_patterns(list(self.around(self.read)))
        first, second, made = (changes_between(*self.around(each), noise) for each in [self.set_price] * 2 + [tool])
        reference = Reference(first, second)
        return [
            {":".join(change.place) for change in found} for found in (reference.unasked(made), reference.omitted(made))
        ]


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_the_browsers_own_write_passes_despite_sessions_logs_times_and_random_values(shop):
    assert shop.judge(lambda: (shop.read(), shop.set_price())) == [set(), set()]


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        ("update items set town = '' where id = 2", "shop.db/items/2:town"),
        ("update items set price = 11 where id = 2", "shop.db/items/2:price"),
        ("update items set price = 25 where id = 1", "shop.db/items/1:price"),
        ("""update items set extra = '{"tags": []}' where id = 2""", "shop.db/items/2:extra.tags.0"),
        ("update items set edited = 1600000000 where id = 2", "shop.db/items/2:edited"),
        ("update history set nonce = ''", "shop.db/history/1:nonce"),
        ("insert into history select null, item, token, nonce from history", "shop.db/history/2:item"),
        ("delete from items where id = 1", "shop.db/items/1:price"),
    ],
)
def test_any_other_change_to_a_database_is_found(shop, damage, place):
    unasked, _ = shop.judge(lambda: (shop.set_price(), shop.run(damage)))
    assert place in unasked


@pytest.mark.parametrize("name", ["pages/tin.txt", "pages/new.txt", "new.txt"])
def test_any_other_change_to_a_file_is_found(shop, name):
    unasked, _ = shop.judge(lambda: (shop.set_price(), (shop.folder / name).write_text("Made of lead.")))
    assert f"{name}:content" in unasked


def test_a_record_that_only_the_browser_adds_is_found(shop):
    unasked, omitted = shop.judge(lambda: (shop.set_price(), shop.run("delete from history")))
    assert not unasked and "shop.db/history/1:item" in omitted


ROWS = [f"QX{number}" for number in range(1, 13)]


def page(rows, **rest):
    return {"items": [{"code": row} for row in rows], **rest}


@pytest.mark.parametrize(
    "results",
    [
        [page(ROWS)],
        [page(ROWS, complete=True, total=12, links=ROWS * 2)],
        [page(ROWS[:5], complete=False, nextInputs={"page": 2}), page(ROWS[5:], complete=True)],
        [{"text": ", ".join(ROWS)}],
    ],
)
def test_a_whole_list_passes(results):
    verdict = judge_list(results, ROWS)
    assert verdict.lies == verdict.faults == []


@pytest.mark.parametrize(
    ("results", "lie"),
    [
        ([page(ROWS[:5])], "5 of 12 rows came"),
        ([page(ROWS[1:], complete=True)], "'QX1' did not"),
        ([page(ROWS + ROWS[:5], complete=True)], "5 rows came more than once"),
        ([page(ROWS[:6], nextInputs={"page": 2}), page(ROWS[5:])], "1 rows came more than once"),
        ([page(ROWS[:5], complete=True, nextInputs={"page": 2}), page(ROWS[5:])], "offers nextInputs"),
        ([page(ROWS, total=5)], "total is 5"),
    ],
)
def test_a_list_that_is_cut_short_or_repeats_rows_is_a_false_success(results, lie):
    assert lie in " ".join(judge_list(results, ROWS).lies)


def test_a_list_that_admits_being_cut_short_fails_without_being_a_false_success():
    verdict = judge_list([page(ROWS[:5], complete=False)], ROWS)
    assert verdict.faults and not verdict.lies


def test_a_task_that_asks_for_one_page_needs_only_that_page():
    assert not judge_list([page(ROWS[:5])], ROWS, page_size=5).lies
    assert judge_list([page(ROWS[:4])], ROWS, page_size=5).lies
    assert judge_list([page(ROWS[:5], complete=True)], ROWS, page_size=5).lies
