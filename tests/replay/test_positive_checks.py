"""An answer succeeds because it looks as a true one did: its fields, its agreement with the inputs, and its status."""

import hashlib
import random
from datetime import date
from decimal import Decimal
from urllib.parse import quote, quote_plus

import pytest

from capabilities.errors import Problem
from capabilities.replay.trials import Trial
from capabilities.web.amounts import amount_in
from tests.support.scripted import ScriptedSite

FLATS = [
    {"id": 700 + n, "name": name, "town": town, "size": size, "rent": rent, "free": free}
    for n, (name, town, size, rent, free) in enumerate(
        [
            ("Quay loft", "Ostrava", "M", 1450, "2031-03-02"),
            ("Garden studio", "Ostrava", "S", 620, "2031-07-11"),
            ("Corner loft", "Ostrava", "L", 980, "2031-01-20"),
            ("Tower loft", "Utrecht", "M", 2100, "2031-09-05"),
            ("Canal studio", "Utrecht", "S", 540, "2031-04-18"),
            ("Chapel rooms", "Bergen", "L", 760, "2031-11-30"),
        ]
    )
]
STREETS = {700: "Dock", 701: "Dock", 702: "Hill", 703: "Hill", 704: "Vale", 705: "Vale"}
FILTERS = {
    "town": (lambda flat, town: flat["town"] == town, "Ostrava", "Utrecht"),
    "size": (lambda flat, size: flat["size"] == size, "M", "S"),
    "bis": (lambda flat, most: flat["rent"] <= int(most), "1000", "700"),
    "ab": (lambda flat, least: flat["rent"] > int(least), "900", "1500"),
    "seit": (lambda flat, day: flat["free"] >= day, "2031-04-01", "2031-08-01"),
    "street": (lambda flat, street: STREETS[flat["id"]] == street, "Dock", "Hill"),
}
"""For each parameter: which flats it keeps, the example, and another value."""


def table(rows, above=""):
    if not rows:
        return f"<title>Flats</title><main><h1>Flats</h1>{above}<p>Keine Wohnung gefunden</p></main>"
    head = "".join(f"<th>{key}</th>" for key in rows[0])
    cells = ({**row, "rent": f"€ {row['rent']:,}"} if row.get("rent") else row for row in rows)
    body = "".join("<tr>" + "".join(f"<td>{value or ''}</td>" for value in row.values()) + "</tr>" for row in cells)
    return f"<title>Flats</title><main><h1>Flats</h1>{above}<table><thead><tr>{head}</thead>{body}</table></main>"


FORMATS = {
    "json": lambda rows, given: {"asked": given, "total": len(rows), "flats": rows},
    "graphql": lambda rows, given: {"data": {"flats": {"edges": [{"node": row} for row in rows]}}},
    "html": lambda rows, given: table(rows),
}


def names_in(result):
    return [flat["name"] for flat in FLATS if flat["name"] in str(result)]


class Agency(ScriptedSite):
    """Lists the flats that one parameter keeps."""

    def __init__(self, form="json", parameter="town", *, falls_back=False):
        super().__init__(self._list)
        self.keeps, self.example, self.other = FILTERS[parameter]
        self.write, self.parameter, self.falls_back = FORMATS[form], parameter, falls_back
        self.flats, self.heeds = FLATS, lambda value: True

    def _list(self, path, fields):
        value = fields.get(self.parameter)
        rows = [flat for flat in self.flats if not (value and self.heeds(value)) or self.keeps(flat, value)]
        return self.write(rows or (self.flats if self.falls_back else []), value)

    def tool(self, proved=True):
        self.visit(f"/flats/search?{self.parameter}={self.example}")
        return self.learn(proved=proved, value=self.example)


@pytest.mark.parametrize("falls_back", [False, True])
@pytest.mark.parametrize("parameter", FILTERS)
@pytest.mark.parametrize("form", FORMATS)
def test_a_list_that_ignores_its_filter_is_no_success(form, parameter, falls_back):
    site = Agency(form, parameter, falls_back=falls_back)
    tool = site.tool()
    assert names_in(tool.run(value=site.other)) == [flat["name"] for flat in FLATS if site.keeps(flat, site.other)]
    assert len(site.asked) == 1
    site.heeds = lambda value: False
    assert tool.failure(value=site.other).code in ("wrong_answer", "not_found")


@pytest.mark.parametrize("form", FORMATS)
def test_a_filter_that_is_dropped_for_one_value_is_no_success(form):
    site = Agency(form)
    tool = site.tool()
    site.heeds = lambda value: value not in ("Bergen", "All")
    assert tool.failure(value="Bergen").code == "wrong_answer"
    assert len(names_in(tool.run(value="All"))) == len(FLATS)


def test_a_filter_that_is_sent_as_an_options_id_is_checked_by_its_label():
    towns = {"310": "Ostrava", "311": "Utrecht"}

    def answer(path, fields):
        if path == "/api/towns":
            return [{"id": key, "label": town} for key, town in towns.items()]
        return {"flats": [flat for flat in FLATS if not heeds or flat["town"] == towns[fields["town_id"]]]}

    site, heeds = ScriptedSite(answer), True
    site.visit("/api/towns")
    site.visit("/api/flats?town_id=310")
    tool = site.learn(town="Ostrava")
    assert names_in(tool.run(town="Utrecht")) == ["Tower loft", "Canal studio"]
    heeds = False
    assert tool.failure(town="Utrecht").code == "wrong_answer"


@pytest.mark.parametrize("falls_back", [False, True])
@pytest.mark.parametrize("form", FORMATS)
def test_records_may_match_on_what_they_do_not_show(form, falls_back):
    site = Agency(form, falls_back=falls_back)
    site.keeps = lambda flat, word: word in (flat["town"], "Bergen" if flat["id"] == 703 else "")
    assert names_in(site.tool().run(value="Bergen")) == ["Tower loft", "Chapel rooms"]


@pytest.mark.parametrize("form", FORMATS)
def test_a_search_that_finds_nothing_succeeds_as_empty(form):
    site = Agency(form)
    assert names_in(site.tool().run(value="Lisboa")) == []
    details = [entry["detail"] for entry in site.log.entries]
    assert "Nonsense for 'value' gets an empty list." in details


@pytest.mark.parametrize("change", ["left out", "blank"])
@pytest.mark.parametrize("form", FORMATS)
def test_a_field_that_has_vanished_is_no_success_and_an_optional_one_is(form, change):
    site = Agency(form)
    tool = site.tool()

    def without_rent(flat):
        return {**flat, "rent": None} if change == "blank" else {k: v for k, v in flat.items() if k != "rent"}

    site.flats = [without_rent(flat) if flat["town"] == "Bergen" else flat for flat in FLATS]
    assert names_in(tool.run(value="Bergen")) == ["Chapel rooms"]
    site.flats = list(map(without_rent, FLATS))
    failure = tool.failure(value="Bergen")
    assert failure.code == "unexpected_response"
    assert "rent" in failure.message.partition("Got:")[0]


@pytest.mark.parametrize("proved", [True, False])
def test_one_record_may_have_other_states_and_blanks_but_not_lose_a_field(proved):
    orders = {
        "A5001": {"ref": "A5001", "status": "completed", "error": None, "note": "By the gate", "lines": [{"n": 2}]},
        "A5002": {"ref": "A5002", "status": "open", "error": "Card was declined", "note": None, "lines": []},
    }
    site = ScriptedSite(lambda path, fields: orders.get(fields.get("ref")) or ({"detail": "Not found"}, 404))
    site.visit("/order?ref=A5001")
    tool = site.learn(proved=proved, ref="A5001")
    assert tool.run(ref="A5002")["status"] == "open"
    for order in orders.values():
        del order["status"]
    assert tool.failure(ref="A5002").code == "unexpected_response"


BESIDE_THE_ROWS = {
    "a status": ({"status": "ok"}, {"status": "partial"}),
    "a code": ({"code": 0}, {"code": 5012}),
    "a flag": ({"meta": {"timed_out": False}}, {"meta": {"timed_out": True}}),
    "an error": ({"error": None}, {"error": "E_SHARD"}),
    "new errors": ({}, {"meta": {"errors": [{"shard": 2}]}}),
    "a warning": ({}, {"warnings": ["Two indexes were offline"]}),
    "a status in German": ({"zustand": "vollständig"}, {"zustand": "gestört"}),
    "a flag in German": ({"teilweise": False}, {"teilweise": True}),
    "an error in Japanese": ({}, {"連絡": "一部の検索に失敗しました"}),
}


@pytest.mark.parametrize("name", BESIDE_THE_ROWS)
def test_what_stands_beside_the_rows_must_be_as_it_was(name):
    site, (envelope, changed) = Agency(), BESIDE_THE_ROWS[name]
    site.write = lambda rows, given: {**envelope, "flats": rows}
    tool = site.tool()
    assert (names_in(tool.run(value="Bergen")), names_in(tool.run(value="Lisboa"))) == (["Chapel rooms"], [])
    envelope = changed
    assert tool.failure(value="Bergen").code == "unexpected_response"
    assert tool.failure(value="Lisboa").code in ("unexpected_response", "error_page")


@pytest.mark.parametrize("proved", [True, False])
def test_what_changes_beside_the_rows_by_design_is_no_failure(proved):
    def write(rows, given):
        empty = {"status": "ZERO_RESULTS", "message": f"No results for {given}"} if not rows else {}
        hint = {"suggestion": "Bergen op Zoom", "exact": False} if given == "Bergen" else {"exact": True}
        return {"status": "OK", "took": len(site.asked), "has_more": len(rows) == 2, **hint, **empty, "flats": rows}

    site = Agency()
    site.write = write
    tool = site.tool(proved)
    assert [len(names_in(tool.run(value=town))) for town in ("Utrecht", "Bergen", "Lisboa")] == [2, 1, 0]


def test_a_field_that_the_site_used_for_a_refusal_is_no_success():
    site = Agency()
    site.write = lambda rows, given: {"flats": rows} if rows else ({"fehler": "Ort"}, 400)
    tool = site.tool()
    site.write = lambda rows, given: {"flats": rows, **({"fehler": "Index"} if given == "Bergen" else {})}
    assert names_in(tool.run(value="Utrecht"))
    assert tool.failure(value="Bergen").code == "unexpected_response"


@pytest.mark.parametrize("markup", ['<p class="error">{}</p>', '<div role="alert">{}</div>'])
def test_an_error_above_a_pages_rows_is_no_success(markup):
    site, above = Agency(), '<div class="alert alert-info">Neu: Wohnungen mit Garten</div>'
    site.write = lambda rows, given: table(rows, above)
    tool = site.tool()
    above = f'<div class="alert alert-info">Heute geschlossen</div><div hidden>{markup.format("Vorlage")}</div>'
    assert names_in(tool.run(value="Bergen")) == ["Chapel rooms"]
    above = markup.format("Ein Teil der Daten fehlt")
    assert "Ein Teil der Daten fehlt" in tool.failure(value="Bergen").message.partition("Got:")[0]


@pytest.mark.parametrize("link", ["/people/{id}?back={back}", "/people/{id}-{slug}"])
def test_a_link_may_spell_a_name_as_the_site_likes(link):
    people = {41: "Ada Reyes", 42: "Elena Müller"}

    def address(number, query):
        slug = people[number].lower().replace("ü", "ue").replace(" ", "-")
        return link.format(id=number, slug=slug, back=quote(f"/people?q={quote_plus(query)}", safe=""))

    def answer(path, fields):
        if path == "/people":
            found = (n for n, name in people.items() if fields.get("q", "?") in name)
            links = "".join(f'<li><a href="{address(n, fields["q"])}">{people[n]}</a></li>' for n in found)
            return f"<title>People</title><main><ul>{links}</ul></main>"
        first, last = people[int(path.split("/")[2][:2])].split()
        return f"<title>Person</title><main><dl><dt>Last<dd>{last}<dt>First<dd>{first}</dl></main>"

    site = ScriptedSite(answer)
    site.visit("/people?q=Ada+Reyes")
    site.visit(address(41, "Ada Reyes"))
    assert site.learn(name="Ada Reyes").run(name="Elena Müller")["items"] == [{"last": "Müller", "first": "Elena"}]


def test_a_search_may_find_its_words_apart_and_without_accents():
    people = [{"id": 1, "last": "Reyes", "first": "Ada"}, {"id": 2, "last": "Muller", "first": "Elena"}]

    def answer(path, fields):
        wanted = fields.get("q", "").replace("ü", "u").split() if heeds else []
        return {"people": [each for each in people if all(word in each.values() for word in wanted)]}

    site, heeds = ScriptedSite(answer), True
    site.visit("/api/people?q=Ada+Reyes")
    tool = site.learn(name="Ada Reyes")
    assert tool.run(name="Elena Müller")["people"] == people[1:]
    heeds = False
    people.append({"id": 3, "last": "Okafor", "first": "Ben"})
    assert tool.failure(name="Elena Müller").code == "wrong_answer"


@pytest.mark.parametrize("kept", [0, 1])
@pytest.mark.parametrize("form", FORMATS)
def test_an_example_that_has_lost_its_records_is_not_proved(form, kept):
    site = Agency(form)
    site.visit("/flats/search?town=Ostrava")
    site.flats = FLATS[:kept]
    with pytest.raises(Problem) as raised:
        site.learn(town="Ostrava")
    assert raised.value.code in ("proof_failed", "unexpected_response")


def test_an_example_whose_records_have_changed_is_proved():
    site = Agency()
    site.visit("/flats/search?town=Ostrava")
    site.flats = [{**FLATS[0], "rent": 1500}, *FLATS[2:]]
    assert names_in(site.learn(town="Ostrava").run(town="Bergen")) == ["Chapel rooms"]


@pytest.mark.parametrize("is_signed", [True, False])
def test_an_opaque_value_that_fits_only_the_example_is_refused(is_signed):
    def value_for(word):
        return hashlib.sha256((word if is_signed else "a key").encode()).hexdigest()[:16]

    def answer(path, fields):
        word = fields.get("q", "")
        is_accepted = word and fields.get("k") == value_for(word)
        return {"flats": [flat for flat in FLATS if is_accepted and word.lower() in flat["name"].lower()]}

    site = ScriptedSite(answer)
    site.visit(f"/api/flats?q=loft&k={value_for('loft')}")
    if is_signed:
        with pytest.raises(Problem, match="A script works out 'k'"):
            site.learn(word="loft")
    else:
        assert len(names_in(site.learn(word="loft").run(word="studio"))) == 2


def test_an_amount_is_read_however_it_is_written():
    chance = random.Random(16)
    for _ in range(200):
        number = Decimal(chance.randrange(10**9)) / 100
        group, point = chance.choice([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ".")])
        written = f"{number:,.2f}".translate({ord(","): group, ord("."): point})
        assert amount_in(chance.choice(["{}", "${}", "{} €", "CHF {}"]).format(written)) == number
    assert amount_in("2031-05-04T10:00:00+02:00") == amount_in("4 May 2031") == date(2031, 5, 4)
    assert amount_in("3 of 12") is amount_in("04/05/2031") is amount_in("") is None


def test_a_field_that_the_example_lost_before_proving_is_not_demanded():
    flats = [dict(each) for each in FLATS]
    site = ScriptedSite(lambda path, fields: {"flats": [e for e in flats if e["town"] == fields.get("town")]})
    site.visit("/flats?town=Ostrava")
    for each in flats:
        del each["free"]
    assert len(site.learn(town="Ostrava").run(town="Utrecht")["flats"]) == 2


def test_an_empty_part_does_not_make_the_answer_an_empty_list():
    assert not Trial(None, {"name": "Quay loft", "also": {"viewings": []}}).is_empty
    assert Trial(None, {"flats": [], "also": {"towns": ["Bergen"]}}).is_empty
