"""One record is given, and its places must give the right values for records that learning has not seen."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal
from html import escape

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from capabilities.compiler.by_example.choice import choose
from capabilities.compiler.by_example.field_place import SiteAnswer
from capabilities.compiler.by_example.proposal import propose
from capabilities.compiler.matching.recorded import recorded_scope
from capabilities.compiler.output_example import Example
from capabilities.errors import Problem
from capabilities.harness.model import Outputs, Result
from capabilities.replay.outputs import RecordReader
from capabilities.web.messages import Response
from capabilities.web.shown_dates import moment_in
from capabilities.web.shown_numbers import number_in

RESULT = Result(source="read")
FIELDS = ("name", "maker", "town", "code", "price", "day", "sold")
ITEMS = [
    dict(zip(FIELDS, each, strict=True))
    for each in [
        ("Jade Kettle", "Ada Reyes", "Dunwick", "QX401", 1234.5, "2026-03-04", True),
        ("Oak Ladle", "Bo O'Neil", "Elm & Ford", "QX77", 12, "2025-12-30", False),
        ("Tin Whistle", "Cy Martin", "Côte Verte", "QX9120", 980.25, "2026-01-02", False),
        ("Glass Teapot in Blue", "Dee van Lund", "Kirk", "QX5", 2000, "2024-07-15", True),
        ("Fan", "Eli", "Saint Ives", "QX88", 0.5, "2026-11-05", True),
        ("Steel Trowel 2", "Fay Okoro", "Lunden", "QX310", 45678.9, "2023-02-01", False),
    ]
]


def response(content, language="en"):
    if isinstance(content, str):
        page = f"<html lang={language}><title>Shop</title><nav><a href=/>Home</a></nav><main>{content}</main>"
        return Response("https://shop.test/", 200, (("content-type", "text/html; charset=utf-8"),), page.encode())
    return Response("https://shop.test/", 200, (("content-type", "application/json"),), json.dumps(content).encode())


def answer(content, language="en", **inputs):
    return SiteAnswer(inputs, {"read": response(content, language)})


def learn(example, first, *others):
    outputs = choose(propose(Example.parse(example), RESULT, [first]), RESULT, others).outputs
    return Outputs.model_validate(outputs.to_document())  # as it comes back from the database


def read(outputs, given):
    reader = RecordReader(outputs, RESULT, given.responses, recorded_scope(given.inputs))
    records = reader.records(reader.rows())
    return records if outputs.each else records[0]


def only(item, names):
    return {name: item[name] for name in names.split()}


def each(template, items):
    return "".join(
        template.format(**{k: escape(v) if isinstance(v, str) else v for k, v in item.items()}, **spelled(item))
        for item in items
    )


def spelled(item):
    day = date.fromisoformat(item["day"])
    return {
        "euros": format_currency(item["price"], "EUR", locale="de"),
        "dollars": f"${item['price']:,.2f}",
        "cents": round(item["price"] * 100),
        "french": format_date(day, "long", locale="fr"),
        "dotted": day.strftime("%d.%m.%Y"),
        "american": day.strftime("%m/%d/%y"),
        "tick": "✓" if item["sold"] else "",
        "word": "Ja" if item["sold"] else "Nein",
        "icon": f"<svg class='icon icon-{'check' if item['sold'] else 'minus'}'></svg>",
        "badge": "<span class=badge>Sold</span>" if item["sold"] else "",
        "box": f"<input type=checkbox disabled name=sold {'checked' * item['sold']}>",
    }


def table(headings, cells):
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    row = "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    return lambda items: f"<table class=list><thead><tr>{head}</tr></thead><tbody>{each(row, items)}</tbody></table>"


def listing(template, around="<div class=results>{}</div>"):
    return lambda items: around.format(each(template, items))


def grouped(items):
    groups = [items[:1], items[1:]]
    row = "<li><a href=/p/{code}>{name}</a> <span class=price>{dollars}</span></li>"
    return "".join(
        f"<section><h2>Shelf {n}</h2><ul>{each(row, group)}</ul></section>" for n, group in enumerate(groups)
    )


LISTS = {
    "a table": (
        "name price day",
        table(["Artikel", "Preis", "Datum"], ["<a href=/x>{name}</a>", "{euros}", "{dotted}"]),
    ),
    "one column of a table": ("town", table(["Name", "Town"], ["{name}", "{town}"])),
    "a table with no headings": (
        "name code",
        listing("<tr><td>{name}</td><td>{town}</td><td>{code}</td></tr>", "<table>{}</table>"),
    ),
    "a tick": ("name sold", table(["Name", "Weg"], ["{name}", "{tick}"])),
    "a word for true": ("name sold", table(["Name", "Sold"], ["{name}", "{word}"])),
    "an icon for true": ("name sold", table(["Name", "Sold?"], ["{name}", "{icon}"])),
    "a box for true": ("name sold", table(["Name", ""], ["{name}", "{box}"])),
    "a badge for true": ("name sold", listing("<div class=card><h3>{name}</h3>{badge}</div>")),
    "cards": (
        "name maker price",
        listing("<div class=card><h3>{name}</h3><p>{maker}</p><p><b>{dollars}</b></p></div>"),
    ),
    "one field of cards": ("name", listing("<div class=card><h3>{name}</h3><p>{maker}</p><p>{town}</p></div>")),
    "one cell of a grid": ("town", listing("<div class=row><div>{name}</div><div>{town}</div><div>{code}</div></div>")),
    "bare links": ("name", listing("<li><a href=/p/{code}>{name}</a></li>", "<ul>{}</ul>")),
    "an attribute and a link": (
        "code price",
        listing("<li data-price={cents}><a href='/p/{code}/edit'>{name}</a></li>", "<ol>{}</ol>"),
    ),
    "a sentence": (
        "maker town price",
        listing("<article><h2>{name}</h2><p>Made by {maker} in {town}. Costs {price} crowns, or 3 hens.</p></article>"),
    ),
    "a French date": ("name day", listing("<li><b>{name}</b> <i>le {french}</i></li>", "<ul>{}</ul>")),
    "a date in a sentence": (
        "name day",
        listing("<li><b>{name}</b> <i>{code} came on {american} with 4 others</i></li>", "<ul>{}</ul>"),
    ),
    "labels in cards": (
        "maker town",
        listing("<div class=hit><h3>{name}</h3><p><b>Maker:</b> {maker}<br><b>Town:</b> {town}</p></div>"),
    ),
    "terms and descriptions": (
        "name maker town",
        listing("<dt><a href=/p>{name}</a></dt><dd>{maker}</dd><dd>{town}</dd>", "<dl>{}</dl>"),
    ),
    "two rows for a record": (
        "name maker",
        listing("<tr class=thing><td>{name}</td></tr><tr><td>by <a href=/u>{maker}</a></td></tr>", "<table>{}</table>"),
    ),
    "a price that is struck out": (
        "name price",
        lambda items: "".join(
            each(
                "<article><h2>{name}</h2><p class=price>"
                + ("<del>9,99 €</del> <ins>{euros}</ins>" if e["sold"] else "{euros}")
                + "</p></article>",
                [e],
            )
            for e in items
        ),
    ),
    "a badge beside a date": (
        "name sold",
        listing("<div class=card><h3>{name}</h3>{badge}<span>{french}</span></div>"),
    ),
    "groups": ("name price", grouped),
    "hidden text in a cell": (
        "name code",
        table(["Name", "Code"], ["{name}", "<span hidden>sort {cents}</span>{code}"]),
    ),
    "data": (
        "name price sold",
        lambda items: {
            "n": 1,
            "hits": [
                {"t": e["name"], "offer": {"amount": spelled(e)["cents"]}, "isSold": e["sold"], "new": True}
                for e in items
            ],
        },
    ),
    "data as tuples": (
        "name price",
        lambda items: {"columns": ["a", "b"], "rows": [[e["code"], e["name"], e["price"]] for e in items]},
    ),
    "one value of tuples": ("name", lambda items: {"rows": [[e["code"], e["name"], e["price"]] for e in items]}),
    "data by key": ("code name", lambda items: {"things": {e["code"]: {"title": e["name"], "kind": 1} for e in items}}),
    "data in groups": (
        "name day",
        lambda items: [
            {"shelf": n, "on": [{"title": e["name"], "at": f"{e['day']}T09:30:00Z"} for e in part]}
            for n, part in enumerate((items[:2], items[2:]))
        ],
    ),
    "data with a second list": (
        "name maker",
        lambda items: {
            "goods": [{"title": e["name"], "by": f"u{e['code']}"} for e in items],
            "users": [{"id": f"u{e['code']}", "called": e["maker"]} for e in reversed(items)],
        },
    ),
    "a sentence in data": (
        "name town",
        lambda items: [{"title": e["name"], "text": f"{e['code']}\nFrom {e['town']}, with love."} for e in items],
    ),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_gives_the_same_fields_for_other_records(kind):
    names, render = LISTS[kind]
    outputs = learn([only(ITEMS[0], names)], answer(render(ITEMS[:3])))
    assert read(outputs, answer(render(ITEMS[::-1]))) == [only(item, names) for item in ITEMS[::-1]], (
        outputs.to_document()
    )


@pytest.mark.parametrize(
    "kind", ["a table", "cards", "bare links", "a sentence", "terms and descriptions", "data", "one field of cards"]
)
def test_a_list_of_one_teaches_a_list_of_many(kind):
    names, render = LISTS[kind]
    outputs = learn([only(ITEMS[0], names)], answer(render(ITEMS[:1]), "de"), answer(render(ITEMS[1:3]), "de"))
    assert read(outputs, answer(render(ITEMS), "de")) == [only(item, names) for item in ITEMS], outputs.to_document()


def one(template):
    return lambda item: each(template, [item])


RECORDS = {
    "terms": (
        "name maker price",
        one("<h1>{name}</h1><dl><dt>Von</dt><dd>{maker}</dd><dt>Preis</dt><dd>{euros}</dd></dl>"),
    ),
    "headings at the side": (
        "town day",
        one("<table><tr><th>Ort</th><td>{town}</td></tr><tr><th>Tag</th><td>{french}</td></tr></table>"),
    ),
    "a form": (
        "name town sold",
        one(
            '<form method=post><label for=n>Name</label><input id=n name=a value="{name}">'
            "<label>Town <select name=t><option>Else<option selected>{town}</select></label>{box}</form>"
        ),
    ),
    "lines": ("maker code", one("<h1>{name}</h1><ul><li>Maker: {maker}</li><li>Stock code: {code}</li></ul>")),
    "prose": (
        "maker town code price",
        one(
            "<h1>{name}</h1><p>Welcome in here.</p><p>Made by {maker} in {town}. "
            "Stock code {code}. Costs {price} crowns.</p>"
        ),
    ),
    "a row for each field": (
        "maker code",
        one(
            "<table><thead><tr><th>Column<th>Type<th>Value</thead><tr><td>town<td>text<td>{town}"
            "<tr><td>maker<td>text<td>{maker}<tr><td>code<td>text<td><input value={code}></table>"
        ),
    ),
    "a table of one row": ("name price", lambda item: table(["Name", "Price"], ["{name}", "{price}"])([item])),
    "data": (
        "name price day",
        lambda e: {
            "data": {"title": e["name"], "variants": [{"price": spelled(e)["cents"]}], "made": f"{e['day']} 10:00"}
        },
    ),
    "named values in data": (
        "maker town",
        lambda e: {
            "id": 1,
            "about": sorted([{"k": "Maker", "v": e["maker"]}, {"k": "Town", "v": e["town"]}], key=lambda x: x["v"]),
        },
    ),
    "a text under its heading": ("name maker", lambda e: {"id": 1, "readme": f"# {e['name']}\n\n{e['maker']}\n"}),
    "data under its id": ("name", lambda e: {"pages": {e["code"]: {"title": e["name"]}}}),
}


@pytest.mark.parametrize("kind", RECORDS)
def test_a_record_gives_the_same_fields_for_other_records(kind):
    names, render = RECORDS[kind]
    outputs = learn(only(ITEMS[0], names), answer(render(ITEMS[0]), n=0), answer(render(ITEMS[1]), n=1))
    assert [read(outputs, answer(render(item))) for item in ITEMS] == [only(item, names) for item in ITEMS], (
        outputs.to_document()
    )


@pytest.mark.parametrize("kind", ["a table", "cards", "data"])
def test_one_record_of_a_list_is_the_one_that_the_input_names(kind):
    names, render = LISTS[kind]
    outputs = learn(only(ITEMS[1], names), answer(render(ITEMS[:3]), title="Oak Ladle"))
    assert read(outputs, answer(render(ITEMS), title="Fan")) == only(ITEMS[4], names)
    reader = RecordReader(outputs, RESULT, answer(render(ITEMS)).responses, recorded_scope({"title": "Fa"}))
    with pytest.raises(Problem, match="lists no record"):
        reader.require_one_record()


def test_a_field_that_a_record_lacks_is_null_and_not_its_neighbour():
    card = "<div class=card><h3>{name}</h3><span class=a>{maker}</span><span class=b>{town}</span></div>"
    without = card.replace("<span class=a>{maker}</span>", "")
    page = f"<div class=all>{each(card, ITEMS[:2])}{each(without, ITEMS[2:3])}</div>"
    outputs = learn([only(ITEMS[0], "name maker")], answer(page))
    assert [record["maker"] for record in read(outputs, answer(page))] == ["Ada Reyes", "Bo O'Neil", None]


def test_a_column_is_found_by_its_heading_wherever_it_stands_and_however_it_is_sorted():
    outputs = learn([only(ITEMS[0], "town")], answer(table(["Name", "Town"], ["{name}", "{town}"])(ITEMS[:2])))
    moved = table(["<span>2</span><a href=?o>Town</a> ▲", "Name"], ["{town}", "{name}"])
    assert read(outputs, answer(moved(ITEMS))) == [only(item, "town") for item in ITEMS]


def test_what_is_no_number_is_null_and_is_quoted():
    render = table(["Name", "Price"], ["{name}", "{price}"])
    outputs = learn([only(ITEMS[1], "name price")], answer(render(ITEMS[:3])))
    page = render(ITEMS[:3]).replace(">12<", ">1.2k<").replace("980.25", "on request")
    reader = RecordReader(outputs, RESULT, answer(page).responses, recorded_scope({}))
    assert [each["price"] for each in reader.records(reader.rows())] == [1234.5, None, None]
    assert reader.unread == {"price": ["1.2k", "on request"]}


@pytest.mark.parametrize(
    ("kinds", "count"), [("note a a a", 3), ("a note a a", 3), ("a a note", 2), ("a a a.more a.more", 4)]
)
def test_a_kind_of_row_that_the_page_hides_is_no_record_unless_it_comes_last(kinds, count):
    rows = list(zip(kinds.split(), ITEMS, strict=False))
    page = "".join(
        each(f"<li class='{kind.replace('.', ' ')}'><b>{{name}}</b> <i>{{maker}}</i></li>", [item])
        for kind, item in rows
    )
    shown = " ".join(f"{item['name']} {item['maker']}" for kind, item in rows if kind == "a")
    first = replace(answer(f"<ul>{page}</ul>"), shown=shown)
    example = next(only(item, "name maker") for kind, item in rows if kind == "a")
    assert len(read(learn([example], first), first)) == count


def test_groups_of_one_teach_the_rows_and_not_the_groups():
    def page(*groups):
        return answer(
            "".join(
                f"<h4>Day</h4><ul class=day>{each('<li><b>{name}</b> <i>{maker}</i></li>', g)}</ul>" for g in groups
            )
        )

    outputs = learn([only(ITEMS[0], "name maker")], page(ITEMS[:1], ITEMS[1:2]))
    assert read(outputs, page(ITEMS[:4], ITEMS[4:])) == [only(item, "name maker") for item in ITEMS]


def test_the_search_form_is_no_place_for_a_field_that_the_rows_lack():
    form = "<form action=/><select name=town><option>Kirk<option selected>Dunwick</select></form>"
    with pytest.raises(Problem, match="not in one row"):
        learn([only(ITEMS[0], "name town")], answer(form + LISTS["cards"][1](ITEMS)))


def test_cents_that_have_become_a_decimal_are_not_divided():
    outputs = learn({"price": 357.79}, answer({"id": 1, "price": 35779}))
    assert [read(outputs, answer({"price": each}))["price"] for each in (1200, "357.79", 3.5)] == [12, None, None]


def test_a_flag_by_another_name_is_not_taken_for_the_field():
    rows = [
        {"title": "Kettle", "state": "available", "deleted": False},
        {"title": "Ladle", "state": "gone", "deleted": False},
    ]
    with pytest.raises(Problem, match="names for flags: deleted"):
        learn([{"name": "Kettle", "sold": False}], answer(rows))


def test_a_kind_of_row_that_nonsense_brings_too_is_no_record():
    card = "<article class='card {}'><h3>{{name}}</h3><p>{{maker}}</p></article>"
    offer = each(card.format("offer"), ITEMS[5:])
    first = answer(offer + each(card.format(""), ITEMS[:3]))
    proposal = propose(Example.parse([only(ITEMS[0], "name maker")]), RESULT, [first])
    outputs = choose(proposal, RESULT, empties=[answer(offer)]).outputs
    assert read(outputs, first) == [only(item, "name maker") for item in ITEMS[:3]]


def test_lists_of_values():
    rows = [
        {"name": "Kettle", "tags": ["tea", "steel"]},
        {"name": "Ladle", "tags": ["soup"]},
        {"name": "Fan", "tags": []},
    ]
    as_links = "".join(
        f"<article><h2>{e['name']}</h2>{''.join(f'<a class=tag href=/t>{t}</a>' for t in e['tags'])}</article>"
        for e in rows
    )
    as_text = [{"name": e["name"], "tags": ", ".join(e["tags"])} for e in rows]
    for content in (rows, as_links, as_text):
        assert read(learn(rows[:1], answer(content)), answer(content)) == rows


def test_two_places_that_part_ways_are_refused_until_a_name_or_a_second_record_settles_it():
    rows = [{"title": "Kettle", "net": 401, "gross": 401}, {"title": "Ladle", "net": 100, "gross": 119}]
    with pytest.raises(Problem, match=r"stands at .*net.* and at .*gross.*100.*119") as raised:
        learn([{"name": "Kettle", "price": 401}], answer(rows))
    assert raised.value.code == "output_ambiguous"
    for example in (
        [{"name": "Kettle", "gross": 401}],
        [{"name": "Kettle", "gross": 401}, {"name": "Ladle", "gross": 119}],
    ):
        assert read(learn(example, answer(rows)), answer(rows))[1]["gross"] == 119
    assert (
        read(learn([{"name": "Kettle", "price": 401}, {"name": "Ladle", "price": 119}], answer(rows)), answer(rows))[1][
            "price"
        ]
        == 119
    )


def test_a_day_that_could_be_its_month_is_settled_by_the_other_rows_or_refused():
    def page(*days):
        return answer(
            "<ul>" + "".join(f"<li><b>N{n}x</b> <i>{day}</i></li>" for n, day in enumerate(days)) + "</ul>", "xx"
        )

    example = [{"name": "N0x", "day": "2026-03-03"}]
    assert read(learn(example, page("03/03/2026", "25/04/2026")), page("04/05/2026"))[0]["day"] == "2026-05-04"
    with pytest.raises(Problem, match="dmy"):
        learn(example, page("03/03/2026", "04/05/2026"))


def test_a_value_that_is_not_there_is_refused_with_the_nearest():
    with pytest.raises(Problem) as raised:
        learn([{"name": "Jade Ketle", "town": "Dunwick"}], answer(table(["Name", "Town"], ["{name}", "{town}"])(ITEMS)))
    assert raised.value.code == "output_not_found"
    assert raised.value.details["nearest"]["name"][0] == "Jade Kettle"


@pytest.mark.parametrize("kind", ["cards", "a table", "data", "groups", "data as tuples"])
def test_values_of_two_records_are_not_one_record(kind):
    with pytest.raises(Problem, match="not in one row"):
        pytest.fail(str(learn([{"name": "Jade Kettle", "price": 980.25}], answer(LISTS[kind][1](ITEMS))).to_document()))


@pytest.mark.parametrize(
    "example", [[], {}, "name", [1], {"a": None}, {"a": {"b": 1}}, {"": 1}, {"a": [[1]]}, {"a": float("nan")}]
)
def test_what_is_no_record_is_refused(example):
    with pytest.raises(ValueError, match=r"Give|must|too long"):
        Example.parse(example)


LANGUAGES = st.sampled_from(
    ["en", "de", "fr", "es", "ru", "pl", "cs", "ja", "hi", "de-CH", "sv", "pt", "tr", "nl", "fi"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(-(10**10), 10**10), LANGUAGES)
def test_an_amount_is_read_as_any_language_writes_it(cents, language):
    amount = Decimal(cents) / 100
    assert number_in(format_currency(amount, "EUR", locale=language.replace("-", "_")), None) == amount


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dates(date(1950, 1, 1), date(2090, 1, 1)), LANGUAGES, st.sampled_from(["long", "full"]))
def test_a_day_is_read_as_any_language_writes_it(day, language, width):
    assert moment_in(format_date(day, width, locale=language.replace("-", "_")), None, language) == day


@pytest.mark.parametrize("text", ["1.234", "5 - 10", "1.2k", "(5.00)", "<5", "99+", "1,23,4", "", "n/a"])
def test_a_number_in_doubt_is_not_guessed(text):
    assert number_in(text, None) is None


SHELVED = [
    ("Jade Kettle", "Hall / Left", "Kitchen", ["rare"]),
    ("Oak Ladle", "Hall / Left", "Garden", []),
    ("Tin Whistle", "Hall / Left", "Music", ["used", "small"]),
    ("Fan", "Hall / Left", None, ["boxed"]),
    ("Trowel", "Hall / Left", None, []),
    ("Teapot", "Attic / Back", "Kitchen", ["chipped"]),
]
GROUPS = {
    "a link": ("<span class=chip><a class=go href=/g>{}</a></span>", "<span class='chip note'>{}</span>"),
    "a coloured link": ("<span class='chip red'><a href=/g>{}</a></span>", "<span class='chip note'>{}</span>"),
    "one class fewer": ("<span class=chip>{}</span>", "<span class='chip note'>{}</span>"),
    "a class of its own": ("<span class=sort>{}</span>", "<span class=note>{}</span>"),
}


def shelved(rows, group, note):
    cards = (
        f"<div class=card><h3>{name}</h3><p>{shelf} {group.format(kind) if kind else ''}"
        f"{''.join(map(note.format, notes))}</p><div>In stock</div></div>"
        for name, shelf, kind, notes in rows
    )
    return answer(f"<div class=all>{''.join(cards)}</div>")


@pytest.mark.parametrize("markup", GROUPS)
@pytest.mark.parametrize("seen", [3, 5, 6])
@pytest.mark.parametrize("example", SHELVED[:2], ids=["beside a note", "alone"])
def test_a_text_that_the_seen_rows_share_is_no_label_and_no_neighbour_stands_in(markup, seen, example):
    outputs = learn([{"name": example[0], "group": example[2]}], shelved(SHELVED[:seen], *GROUPS[markup]))
    records = read(outputs, shelved(SHELVED, *GROUPS[markup]))
    assert [record["group"] for record in records] == [row[2] for row in SHELVED], outputs.to_document()


def test_beside_a_plain_label_only_the_examples_kind_of_element_is_the_field():
    rows = [(name, "Group", kind, notes) for name, _, kind, notes in SHELVED]
    markup = "<span>{}</span>", "<span class=note>{}</span>"
    outputs = learn([{"name": "Jade Kettle", "group": "Kitchen"}], shelved(rows[:3], *markup))
    assert outputs.fields["group"].label == "Group"
    assert [record["group"] for record in read(outputs, shelved(rows, *markup))] == [row[2] for row in rows]


def test_a_stored_label_without_an_element_takes_whatever_is_beside_it():
    outputs = Outputs.model_validate({"each": ".card", "fields": {"group": {"label": "Hall / Left"}}})
    assert read(outputs, shelved(SHELVED[:1], "<em>{}</em>", "")) == [{"group": "Kitchen"}]


@pytest.mark.parametrize(
    "classes",
    [
        [("badge green", "badge red"), ("badge red", "badge red"), ("badge red", "badge green")],
        [("fresh", "town"), ("stale", "town"), ("fresh", "town")],
        [("", "loud"), ("loud", ""), ("", "")],
    ],
)
def test_a_class_that_changes_with_the_value_does_not_make_it_a_neighbour(classes):
    card = "<div class=card><h3>{name}</h3><span class='%s'>{maker}</span><span class='%s'>{town}</span></div>"
    cards = [each(card % pair, [item]) for pair, item in zip(classes, ITEMS, strict=False)]
    page = answer(f"<div class=all>{''.join(cards)}</div>")
    outputs = learn([only(ITEMS[2], "name maker")], page)
    assert read(outputs, page) == [only(item, "name maker") for item in ITEMS[:3]], outputs.to_document()
