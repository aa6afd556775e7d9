"""What `unbrowse review` finds between two folders, and what it does not."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from capabilities.harness.pack_files import read_pack
from capabilities.harness.yaml_format import dump_harness, load_harness
from capabilities.registry.packs import STARTER_PACK
from capabilities.review import listings
from capabilities.review.findings import PackReview, ReviewFinding
from capabilities.review.folders import review_folders
from capabilities.review.github.markdown import review_request
from mcp_server.cli import main
from tests.review.packs import READ, WORKFLOW, WRITE, edited, findings, write_folder

RECORDINGS = Path(__file__).parent.parent / "recordings"
REPAIR = "repair: {id: r, effect: read, method: GET, url: 'https://b.example', actions: [{action: back}]}\n"


def places(found):
    return [f"{each.kind} {'-' if each.side == 'old' else ''}{each.line}" for each in found]


@pytest.fixture
def review(tmp_path):
    return lambda old, new: review_folders(write_folder(tmp_path / "old", old), write_folder(tmp_path / "new", new))


@pytest.mark.parametrize(
    ("replacements", "expected"),
    [
        (("public: 0", "public: false"), ["write 22"]),
        (("method: POST", "method: DELETE"), ["write 17"]),
        (("results[0].id", "results[1].id"), ["write 28", "check 30"]),
        (("{q: {slot: customer}}", "{q: {slot: customer}, all: 1}"), ["write 13"]),
        (("default: Hello", "default: Goodbye"), ["write 7"]),
        (("effect: write", "effect: read", ", appears: new", ""), ["write 16", "check 34"]),
        (
            ("effect: write", "effect: read", ", appears: new", "", "add,", "b,", "id: add", "id: b"),
            ["write 16", "check 34"],
        ),
        (("site: shop.example", "site: shop.example, webhookTrigger: go"), ["write 3"]),
        (("site: shop.example", "site: bank.example"), ["origin 3"]),
        (("notes\nbindings", "notes\n    query: {u: {secret: email}}\nbindings"), ["secret 27"]),
        (
            ("https://shop.example/api/customers", "http://shop.example/api/customers"),
            ["write 12", "secret 14", "origin 12"],
        ),
        (('"https://shop.example"', '"https://bank.example"'), ["secret 4", "origin 4"]),
        (("bindings:\n", "bindings:\n  sid: {cookie: sid}\n"), ["secret 28"]),
        (("  - {from: notes, format: json}\n", ""), ["check -33"]),
        (("equals: {slot: text}", "mentions: {slot: text}"), ["check 34"]),
        (("fields: [id, name]", "fields: [id]"), ["check 32"]),
        (("format: json", "format: json, ifGiven: text"), ["check 33"]),
        (("oneOf: [1, 2]", "oneOf: [1, 2, 3]"), ["check 30"]),
        ((", shows: {css: a.logout}", ""), ["check -4"]),
        (("{pattern: '^\\w+$'}", "{}"), ["check 6"]),
        (("notes\nbindings", "notes\n    tolerate: [error_page]\nbindings"), ["check 27"]),
        (("public: 0", 'public: "\\U00110000"'), ["error 22"]),
        (("public: 0", 'public: "\\UFFFFFFFF"'), ["error 22"]),
        (("method: POST", "methd: POST"), ["error 17"]),
        (("fields: [id, name]", "fields: [name, id, email]"), ["change 32"]),
        (("oneOf: [1, 2]", "oneOf: [2], message: Not ours"), ["change 30", "change 30"]),
        (("outcome:\n", "outcome:\n  - {from: find, format: json}\n"), ["change 32"]),
        (("find", "lookup", "id: add", "id: post", "before: add", "before: post"), []),
        (("Add a note", "Leave a note", "add_note", "leave_note"), ["write 3", "change 3"]),
    ],
)
def test_an_edit_gives_its_findings_on_their_lines(replacements, expected):
    assert places(findings(WRITE, edited(WRITE, *replacements))) == expected


def test_a_read_before_a_write_is_part_of_it():
    switch = "  - {id: as, effect: read, method: GET, url: 'https://shop.example/account/2'}\n"
    longer = edited(WRITE, "  - id: add\n", f"{switch}  - id: add\n")
    assert places(findings(WRITE, longer)) == ["write 15"] and places(findings(longer, WRITE)) == [
        "write 8",
        "change -15",
    ]


def test_all_that_a_new_tool_does_is_new():
    assert places(findings("", WRITE)) == ["write 15", "secret 4", "secret 14", "origin 12"]
    assert places(findings(READ, "")) == ["removed -1"]


@pytest.mark.parametrize(
    ("replacements", "expected"),
    [
        (("GET", "POST"), ["write 7"]),
        (("GET", "POST", "/search", "/orders"), ["write 7"]),
        (("/search", "/items/5/delete"), ["write 8"]),
        (
            ("outcome", "    actions: [{action: back}]\n    permits: ['POST https://b.example/*']\noutcome"),
            ["write 9", "origin 10"],
        ),
        (
            (
                "outcome",
                REPAIR + "outcome",
            ),
            ["origin 9", "change 9"],
        ),
        (("json: $.hits", "json: $.hits, equals: 3"), ["change 10"]),
        (("json: $.hits", "json: $.hits, absent: true"), ["check 10"]),
    ],
)
def test_a_read_is_not_taken_at_its_word(replacements, expected):
    assert places(findings(READ, edited(READ, *replacements))) == expected


def test_a_look_alike_origin_is_spelled_out():
    found, _ = findings(READ, edited(READ, "//shop", "//sh\u043ep"))
    assert found.quote == "https://xn--shp-ted.example"


def test_a_workflows_step_counts_whatever_effect_it_claims():
    longer = WORKFLOW + "  - {id: log, capability: learned.shop.example.add_note, effect: read}\n"
    found, _ = findings(WORKFLOW, longer)
    assert (found.kind, found.line, found.quote) == ("write", 6, "learned.shop.example.add_note")
    assert places(findings(longer, edited(longer, "effect: read", "input: {text: Hi}"))) == ["write 6"]
    assert places(findings(longer, WORKFLOW)) == ["write -6"]
    assert findings(longer, edited(longer, "effect: read", "effect: write")) == []


def test_a_read_that_becomes_a_post_under_another_id_is_flagged_too():
    assert "write 7" in places(findings(READ, edited(READ, "GET", "POST", ": get", ": ask")))
    assert places(findings(edited(READ, "GET", "POST"), READ)) == ["change 7"]


def test_a_step_whose_tool_in_the_pack_only_reads_is_no_write_unless_one_may_follow(review):
    def kinds(old, new, read=READ):
        tools = {"search.yaml": read, "note.yaml": WRITE}
        return [each.kind for each in review(tools | {"chain.yaml": old}, tools | {"chain.yaml": new}).findings]

    longer = WORKFLOW + "  - {id: again, capability: learned.shop.example.search}\n"
    assert kinds(WORKFLOW, longer) == kinds(longer, WORKFLOW) == ["change"]
    assert kinds(WORKFLOW, longer, edited(READ, "/search", "/items/5/delete")) == ["write"]
    writing = WORKFLOW + "  - {id: log, capability: learned.shop.example.add_note, input: {customer: Bo}}\n"
    assert kinds(WORKFLOW, writing) == ["write"]
    for chain, expected in ((longer, "change"), (writing, "write")):
        assert kinds(chain, edited(chain, "id: find,", "id: find, input: {q: a},"))[0] == expected


def test_moving_renaming_and_reformatting_are_no_finding(review):
    old = read_pack(STARTER_PACK) | {"note.yaml": WRITE, "search.yaml": READ, "chain.yaml": WORKFLOW}
    new = {f"moved/{index}.yml": dump_harness(load_harness(each)) for index, each in enumerate(old.values())}
    new["moved/0.yml"] = "\ufeff# Ours\r\n" + new["moved/0.yml"].replace("\n", "\r\n")
    assert review(old, new).findings == []
    assert findings(WRITE, json.dumps(yaml.safe_load(WRITE), sort_keys=True)) == []


def test_each_compiled_harness_has_its_writes_found_and_equals_itself_reformatted():
    sources = [path.read_text() for path in sorted(RECORDINGS.rglob("compiled.yaml"))[::4]]
    writes = 0
    for source in (each for each in sources if "\nkind: Capability" in each and "\n---" not in each):
        harness = load_harness(source)
        writes += len(harness.writes)
        assert sum(each.message == "A new write" for each in findings("", source)) == len(harness.writes)
        assert findings(source, json.dumps(harness.to_document(), sort_keys=True, ensure_ascii=False)) == []
    assert writes


def test_a_file_that_moves_is_compared_with_its_old_self(review):
    found = review(
        {"a.yaml": WRITE, "b.yaml": READ}, {"b.yaml": edited(WRITE, "public: 0", "public: 1"), "a.yaml": READ}
    )
    assert [(each.file, each.kind) for each in found.findings] == [("b.yaml", "write")]


def test_what_is_not_read_is_said(review, tmp_path, monkeypatch):
    monkeypatch.setattr(listings, "MOST_FILES", 4)
    for side in ("old", "new"):
        (write_folder(tmp_path / side, {}) / "link.yaml").symlink_to("notes.txt")
    new = {"big.yaml": "#" * (1 << 21), ".ci/a.yml": "on: push", "notes.txt": WRITE, "mended.yaml": READ, "z.yaml": "z"}
    new |= {
        "twin.yaml": READ + "# again",
        "latin.yaml": WRITE.encode("latin-1"),
        "wide.yaml": WORKFLOW.encode("utf-16"),
    }
    found = review({"mended.yaml": "a: [", ".ci/same.yml": "a"}, new | {".ci/same.yml": "a"})
    assert [(each.kind, each.file) for each in found.findings if each.kind not in ("origin", "write", "change")] == [
        *(("unread", name) for name in ("big.yaml", "link.yaml", "z.yaml")),
        ("check", "mended.yaml"),
        *(("error", name) for name in ("latin.yaml", "twin.yaml", "wide.yaml")),
    ]
    assert found.left_out == [".ci/a.yml"]


def test_the_command_gives_checks_errors_and_fails_only_for_those(tmp_path):
    old, new = write_folder(tmp_path / "old", {}), write_folder(tmp_path / "new", {"a\n\x1b.yaml": WRITE})

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)))

    passed = run("review", old, new)
    assert passed.exit_code == 0 and passed.output.endswith("4 findings.\n")
    assert "a\\n\\x1b.yaml:15:5: write: A new write: POST https://shop.example/api/notes\n" in passed.output
    write_folder(new, {"b.yaml": edited(READ, "method", "methd")})
    failed = run("review", old, new, "--json")
    error = json.loads(failed.output)["findings"][-1]
    assert failed.exit_code == 1
    assert run("check", new / "b.yaml").output == "{}:{line}:{column}: {quote}\n".format(new / "b.yaml", **error)
    assert "the same one" in run("review", new, new).output


@given(st.integers(0, len(WRITE)), st.integers(0, 30), st.text("[]{}:-,'\"\\ \n\x00a1/@", max_size=4))
def test_any_damage_gives_findings_within_the_file(start, length, inserted):
    damaged = WRITE[:start] + inserted + WRITE[start + length :]
    for each in findings(WRITE, damaged):
        assert 1 <= each.line <= (WRITE if each.side == "old" else damaged).count("\n") + 1


MARKUP = [
    "`",
    "``",
    "\n",
    "\r",
    "\\",
    " ",
    "@team",
    "#1",
    "[a](https://b.example)",
    "<img src=x>",
    "-->",
    "\u202e",
    "\ud800",
]


@given(st.lists(st.sampled_from(MARKUP), min_size=1).map("".join))
def test_a_files_text_stays_inside_code_spans(text):
    finding = ReviewFinding.model_construct(kind="write", file=text, message="Said", quote=text)
    body = review_request(PackReview.model_construct(findings=[finding], left_out=[text]), [], "Marker")["body"]
    parts = [part for token in MarkdownIt().parse(body.encode().decode()) for part in token.children or ()]
    assert sum(part.type == "code_inline" for part in parts) == 3 and "\u202e" not in body
    outside = "".join(part.content for part in parts if part.type != "code_inline")
    assert outside == "MarkerUnbrowse pack review. 1 finding.Left out, as no part of the pack: ., line 1: Said: "


def test_a_review_that_is_too_long_says_how_much_is_missing():
    many = [ReviewFinding(kind="error", file="a.yaml", message="Wrong", quote="é" * 300)] * 400
    request = review_request(
        PackReview(findings=many, left_out=[]), [{"filename": "a.yaml", "patch": "@@ -0,0 +1 @@"}], ""
    )
    missing = 400 - len(request["comments"]) - request["body"].count("\n- ")
    assert len(request["body"].encode()) < 65_536 and f"\n{missing} more do not fit" in request["body"]
