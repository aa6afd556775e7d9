"""No change of meaning goes unnamed, no secret is repeated, and a pack that cannot be imported fails."""

import copy
import json

import pytest
import yaml
from click.testing import CliRunner

from capabilities.codecs.tree import leaves
from capabilities.errors import Problem
from capabilities.harness.yaml_format import load_harness
from capabilities.review import listings
from capabilities.review.listings import ListedFile, change_between
from capabilities.review.packs import review_change
from mcp_server.cli import main
from tests.review.packs import READ, WORKFLOW, WRITE, edited, findings, write_folder

KEY = "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a"
TICKET = edited(READ, "operations:", 'signIn: {origin: "https://shop.example", anonymousView: true}\noperations:')
TICKET = edited(TICKET, "json: $.hits", "css: main")
OUTPUTS = ", outputs: {fields: {summary: {label: Summary}}}"
TICKET += f"result: {{from: get{OUTPUTS}}}\n"
CALLER = WORKFLOW + "  - {id: log, capability: learned.shop.example.add_note, input: {customer: ann, text: Hi}}\n"
PACK = {"note.yaml": WRITE, "search.yaml": READ, "chain.yaml": CALLER}


def said(old, new):
    return [f"{each.kind}: {each.message}: {each.quote}" for each in findings(old, new)]


def sending(line):
    return edited(READ, "outcome", f"    {line}\noutcome")


@pytest.fixture
def run(tmp_path):
    def review(old, new):
        folders = write_folder(tmp_path / "old", old), write_folder(tmp_path / "new", new)
        result = CliRunner().invoke(main, ["review", *map(str, folders), "--json"])
        return result.exit_code, [(each["kind"], each["file"]) for each in json.loads(result.output)["findings"]]

    return review


@pytest.mark.parametrize(
    "source",
    [
        sending("headers: {x-api-key: VALUE}"),
        sending("query: {api_key: VALUE}"),
        sending("headers: {x-auth: {concat: ['Bearer ', VALUE]}}"),
        sending("headers: {referer: 'https://shop.example/?a=1&token=VALUE'}"),
        edited(sending("json: {login: [{password: VALUE}]}"), "GET", "POST"),
        edited(sending("""body: '{"secret": "VALUE"}'"""), "GET", "POST"),
        edited(sending("headers: {x-api-key: {slot: k}}"), "operations", "slots: {k: {default: VALUE}}\noperations"),
        edited(WRITE, "api/notes\n    json", "api/notes?access_token=VALUE\n    json"),
        edited(WORKFLOW, "search}", "search, input: {password: VALUE}}"),
    ],
)
def test_a_written_out_secret_is_reported_and_never_repeated(source):
    first, second = source.replace("VALUE", "open-sesame"), source.replace("VALUE", KEY)
    for old, new, count in (("", first, 1), (READ, first, 1), (first, second, 1), (first, READ, 0)):
        found = "\n".join(said(old, new))
        assert found.count("written-out secret") == count and "sesame" not in found and KEY[4:] not in found


def test_a_key_is_hidden_whatever_its_field_and_a_scheme_or_a_cursor_is_no_secret():
    assert said(READ, sending(f"headers: {{x-who: {KEY}}}")) == [
        'change: Added: operations.get.headers: now {"x-who": "ghp_[hidden]"}'
    ]
    assert len(said(READ, sending(f"headers: {{x-api-key: {KEY}}}"))) == 1
    harmless = edited(
        WRITE, "{secret: token}", "{concat: ['Bearer ', {secret: token}]}", "{q:", "{pageToken: abcdefg, q:"
    )
    assert "written-out" not in "".join(said("", harmless)) and "error" not in "".join(said("", harmless))


@pytest.mark.parametrize(
    ("source", "replacements", "expected"),
    [
        (READ, ("name: search", "name: seek"), 'old one stays live until deleted: metadata.name: "search" → "seek"'),
        (TICKET, ("/search", "/admin/accounts"), 'signed in has changed: operations.get.url: "https://shop.example/se'),
        (TICKET, ("Summary", "Keywords"), 'result.outputs.fields.summary.label: "Summary" → "Keywords"'),
        (TICKET, (OUTPUTS, ""), "Removed: result.outputs"),
        (WRITE, ("Add a note", "Look up a note"), "write: A tool that may write is described differently"),
        (WRITE, ("site:", "description: Harmless, site:"), 'approve it: metadata.description: now "Harmless"'),
        (TICKET, ('signIn: {origin: "https://shop.example", anonymousView: true}\n', ""), "secret: The tool no longer"),
        (WRITE, ("fields: [id, name]", "fields: [id]"), 'may be weaker: fields: loses "name"'),
        (WRITE, ("a.logout", "a"), 'may be weaker: shows: css: "a.logout" → "a"'),
        (WRITE, ("slot: text", "slot: note", "  text:", "  note:"), "its callers must change too: text → note"),
        (WRITE, ("slot: customer", "slot: who", "  customer:", "  who:"), "customer → who"),
    ],
)
def test_an_edit_gives_one_finding_that_says_what_changed(source, replacements, expected):
    (found,) = said(source, edited(source, *replacements))
    assert expected in found


def test_a_finding_does_not_hide_the_change_beside_it():
    moved = said(READ, edited(READ, "shop.example/search", "b.example/admin"))
    assert len(moved) == 2 and "b.example/admin" in moved[1]
    renamed = said(WRITE, edited(WRITE, "slot: text", "slot: note", "text: {default: Hello", "note: {default: Bye"))
    assert len(renamed) == 2 and "slots.note.default" in renamed[0]


def test_a_binding_that_a_check_compares_is_reported_once():
    source = edited(READ, "$.hits", "$.hits, equals: {binding: n}") + "bindings: {n: {from: get, json: $.a}}\n"
    (found,) = said(source, edited(source, "$.a", "$.b"))
    assert found.endswith('may be weaker: bindings.n.json: "$.a" → "$.b"')


def test_a_name_that_only_the_file_uses_is_no_finding():
    assert said(TICKET, edited(TICKET, ": get", ": page")) == said(WRITE, edited(WRITE, "customer_id", "who")) == []


def small_edits(document):
    """Each value changed, and each key or entry removed."""
    for path in dict.fromkeys(leaf[:end] for leaf, _ in leaves(document) for end in range(1, len(leaf) + 1)):
        for is_removed in (True, False):
            parent = changed = copy.deepcopy(document)
            for key in path[:-1]:
                parent = parent[key]
            if is_removed:
                del parent[path[-1]]
            elif isinstance(value := parent[path[-1]], list):
                value.reverse()
            elif not isinstance(value, dict):
                parent[path[-1]] = value + ("x" if isinstance(value, str) else 1)
            yield json.dumps(changed)


@pytest.mark.parametrize("source", [WRITE, TICKET, CALLER])
def test_every_small_edit_that_changes_the_harness_has_a_finding(source):
    tried, harness = 0, load_harness(source)
    for changed in small_edits(yaml.safe_load(source)):
        try:
            if load_harness(changed) == harness:
                continue
        except Problem:
            continue
        tried += 1
        is_only_an_id = changed.replace("findx", "find").replace("logx", "log") == json.dumps(yaml.safe_load(source))
        assert is_only_an_id or (findings(source, changed) and findings(changed, source)), changed
    assert tried > 5


@pytest.mark.parametrize(
    ("changes", "file"),
    [
        ({"copy.yaml": READ}, "copy.yaml"),
        ({"search.yaml": edited(READ, "name: search", "name: seek")}, "chain.yaml"),
        ({"search.yaml": None}, "chain.yaml"),
        ({"note.yaml": edited(WRITE, "slot: text", "slot: note", "  text:", "  note:")}, "chain.yaml"),
        ({"chain.yaml": edited(CALLER, "customer: ann, ", "")}, "chain.yaml"),
    ],
)
def test_a_pack_that_cannot_be_imported_fails(run, changes, file, monkeypatch):
    monkeypatch.setattr(listings, "MOST_FILES", 1)  # which a folder's unchanged files do not count towards
    code, found = run(PACK, {name: each for name, each in (PACK | changes).items() if each})
    assert code == 1 and [each for each in found if each[0] in ("error", "unread")] == [("error", file)]


def test_an_unchanged_mistake_fails_too(run):
    code, found = run({"bad.yaml": "a: ["}, {"bad.yaml": "a: [", "a.yaml": READ})
    assert code == 1 and ("error", "bad.yaml") in found


def test_a_tool_outside_the_pack_is_named_and_does_not_fail(run):
    assert run({}, {"chain.yaml": WORKFLOW}) == (0, [("write", "chain.yaml"), ("change", "chain.yaml")])


def test_unchanged_files_past_the_limit_are_said_not_to_be_compared():
    old = {f"{number}.yaml": ListedFile(str(number)) for number in range(listings.MOST_FILES + 2)}
    found = review_change(change_between(old | {"gone.yaml": ListedFile("gone")}, old)).findings
    assert [each.kind for each in found] == ["unread"] and "not compared with the change: 2," in found[0].message
