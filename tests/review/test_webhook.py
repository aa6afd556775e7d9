"""POST /webhook/github, on a real server, against a stand-in for GitHub."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from starlette.responses import RedirectResponse

from capabilities.review.folders import review_folders
from tests.review.packs import READ, WORKFLOW, WRITE, edited, write_folder
from tests.support.cluster import nodes
from tests.support.github import SECRET, TOKEN, Link, open_github, refusal
from tests.support.servers import HTTP, command, free_port, unbrowse, wait_until

POST = "POST .*/reviews"


@pytest.fixture(scope="module")
def shared_github():
    with open_github() as github:
        yield github


@pytest.fixture
def github(shared_github):
    shared_github.open({"a.yaml": WRITE}, {"a.yaml": edited(WRITE, "public: 0", "public: 1")})
    return shared_github


@pytest.fixture(scope="module")
def reviewer(shared_github, tmp_path_factory):
    with unbrowse(tmp_path_factory.mktemp("review") / "home", **shared_github.settings()) as server:
        yield server
    assert TOKEN not in server.log and SECRET not in server.log


def reviewed(github, server, event=None, **options):
    """Deliver until the review is there, since a busy machine may answer before it is."""

    def answer():
        answered = github.deliver(server, event, **options)
        assert answered.status_code in (200, 202), answered.text
        return answered.status_code == 200 and answered.json()

    return wait_until(answer)


def stored(server, statement):
    with closing(sqlite3.connect(server.home / "unbrowse.db", timeout=30)) as database, database:
        return database.execute(statement).fetchall()


def test_everything_is_refused_without_a_secret(server, github):
    for name in ("ping", "pull_request"):
        answer = github.deliver(server, name=name)
        assert answer.status_code == 403 and "UNBROWSE_GITHUB_WEBHOOK_SECRET" in answer.json()["error"]


def test_the_signature_is_checked_before_the_body_is_read_as_anything(reviewer, github):
    def post(signature):
        headers = {"X-GitHub-Event": "pull_request", "X-Hub-Signature-256": signature}
        return reviewer.http("POST", "/webhook/github", headers, content="Hello, World!")

    documented = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"  # GitHub's own example
    assert "not valid JSON" in post(documented).json()["error"]
    for wrong in ("", documented[:-1], documented[7:], "sha256=é".encode()):
        assert post(wrong).status_code == 401 and "X-Hub-Signature-256" in post(wrong).json()["error"]
    assert HTTP.post(f"{reviewer.url}/webhook/github", json=github.event()).status_code == 401
    assert github.calls == []


def test_other_events_are_ignored_and_a_payload_cannot_choose_the_path(reviewer, github):
    assert github.deliver(reviewer, {"zen": "Keep it simple."}, name="ping").json() == {"status": "ignored"}
    for event in (github.event("closed"), github.event("edited", changes={"title": {}})):
        assert github.deliver(reviewer, event).json() == {"status": "ignored"}
    for name in ("team/..", "../user", "team/tools/../../x", "team/tools?a", "team/tools\n", None):
        assert github.deliver(reviewer, github.event(repository={"full_name": name})).status_code == 400
    assert github.deliver(reviewer, [1]).status_code == 400 and github.calls == []


def test_a_forks_pull_request_gets_the_findings_of_the_command(reviewer, github, tmp_path):
    old = {"note.yaml": WRITE, "gone.yaml": WORKFLOW, "search.yaml": READ}
    note = edited(WRITE, "  - {from: notes, format: json}\n", "", "public: 0", "public: 1")
    new = {"shop/note.yml": note, "moved.yaml": READ, "big.yaml": "#" * (1 << 21), ".github/ci.yml": "on: push"}
    new |= {"long.yaml": "#\n" * 12_000 + "'@team': 1\n"} | {f"docs/{number}.md": "a" for number in range(120)}
    github.open(old, new, renamed={"shop/note.yml": "note.yaml", "moved.yaml": "search.yaml"})
    tools_before = reviewer.listed()
    answer = reviewed(github, reviewer, github.event("edited", changes={"base": {}}), as_form=True)
    local = review_folders(write_folder(tmp_path / "old", old), write_folder(tmp_path / "new", new))
    assert answer == {"status": "reviewed", "findings": 5, "summary": local.summary}
    (review,) = github.reviews
    assert [(each["path"], each["side"], each["line"]) for each in review["comments"]] == [
        ("shop/note.yml", "RIGHT", 22),
        ("shop/note.yml", "LEFT", 33),
        ("gone.yaml", "LEFT", 1),
    ]
    said = review["body"] + "".join(each["body"] for each in review["comments"])
    assert all(each.message in said and each.quote in said for each in local.findings)
    assert "- `long.yaml`, line 12001: " in said and "of the pack: `.github/ci.yml`." in said
    assert review["event"] == "COMMENT" and github.posts() == 1 and reviewer.listed() == tools_before
    assert not any(call.endswith(github._store(new["big.yaml"])) for call in github.calls)


def test_a_pull_request_is_compared_with_the_packs_unchanged_files(reviewer, github):
    old = {"search.yaml": READ, "chain.yaml": WORKFLOW}
    github.open(old, old | {"search.yaml": edited(READ, "name: search", "name: seek")})
    reviewed(github, reviewer)
    assert "`chain.yaml`, line 5: This step's tool is renamed" in github.reviews[0]["body"]


def test_reopening_gives_a_review_only_to_a_new_commit(reviewer, github):
    reviewed(github, reviewer)
    assert reviewed(github, reviewer, github.event("reopened"))["findings"] == 1 and github.posts() == 1
    github.open({}, {"pushed while closed.yaml": READ})
    reviewed(github, reviewer, github.event("reopened"))
    assert github.posts() == 1


def test_what_github_does_not_give_is_said(reviewer, github):
    github.open({}, {"a.yaml": READ, "link.yaml": Link("a.txt")})
    github.fail("git/blobs", refusal(404, "Not Found"))
    reviewed(github, reviewer)
    github.most_tree_entries = 1
    github.push()
    reviewed(github, reviewer)
    first, second = map(str, github.reviews)
    assert "did not give it (status 404)" in first and "It is a link" in first and "lists only part" in second


def test_comments_that_the_diff_no_longer_has_go_into_the_body(reviewer, github):
    github.fail(POST, refusal(422, "Line could not be resolved"))
    reviewed(github, reviewer)
    (review,) = github.reviews
    assert review["comments"] == [] and "- `a.yaml`, line 22: A write has changed" in review["body"]


def test_a_refused_review_that_github_has_kept_is_completed_and_not_repeated(reviewer, github):
    github.fail(POST, refusal(422, "Line could not be resolved"), after_doing_it=True)
    reviewed(github, reviewer)
    assert github.posts() == 1 and "line 22: A write has changed" in github.reviews[0]["body"]


def test_a_diff_that_github_cannot_make_is_still_reviewed(reviewer, github):
    github.fail("files", refusal(422, "Sorry, this diff is taking too long to generate."))
    reviewed(github, reviewer)
    assert "line 22: A write has changed" in github.reviews[0]["body"]


def test_the_token_goes_to_no_other_address(reviewer, github):
    with open_github() as other:
        github.link_origin = other.url
        github.reviews += [{"body": None}] * 150
        event = github.event()
        event["repository"]["url"] = event["pull_request"]["url"] = other.url
        github.fail("compare", RedirectResponse(other.url, 301))
        assert github.deliver(reviewer, event).status_code == 502
        reviewed(github, reviewer, event)
        assert len(github.reviews) == 151 and other.calls == []


def test_a_failed_delivery_is_reviewed_once_when_it_comes_again_under_any_id(reviewer, github):
    github.fail("git/trees", refusal(403, "Resource not accessible by personal access token", x_ratelimit_remaining=9))
    failed = github.deliver(reviewer)
    assert failed.status_code == 502 and "must be allowed to read" in failed.json()["error"]
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: reviewed(github, reviewer), range(3)))
    assert [each["findings"] for each in answers] == [1, 1, 1] and github.posts() == 1
    github.push()
    reviewed(github, reviewer)
    assert len(github.reviews) == 2


def test_a_review_whose_answer_was_lost_is_found_among_many(reviewer, github):
    github.reviews += [{"body": "<!-- unbrowse review 00 -->"}] * 130
    github.fail(POST, refusal(502, "Bad Gateway"), after_doing_it=True)
    assert reviewed(github, reviewer)["findings"] == 1
    assert len(github.reviews) == 131 and github.posts() == 1


def test_a_post_in_doubt_is_not_repeated_while_it_may_still_arrive(reviewer, github):
    github.fail(POST, refusal(502, "Bad Gateway"))
    wait_until(lambda: "has not said" in github.deliver(reviewer).json()["summary"])
    assert github.posts() == 1
    stored(reviewer, "UPDATE review_deliveries SET sent_at = sent_at - 120000")
    reviewed(github, reviewer)
    assert len(github.reviews) == 1


@pytest.mark.parametrize("kind", ["primary", "secondary"])
def test_a_short_rate_limit_is_waited_out(reviewer, github, kind):
    end = int(time.time()) + 2
    headers = {"x_ratelimit_remaining": 0, "x_ratelimit_reset": end} if kind == "primary" else {"retry_after": 2}
    github.fail("compare" if kind == "primary" else POST, refusal(403, "Slow down", **headers))
    github.deliver(reviewer)
    assert len(wait_until(lambda: github.reviews)) == 1 and time.time() >= end


def test_a_long_rate_limit_holds_every_delivery_and_outlasts_a_restart(home, github):
    github.fail("compare", refusal(403, "You have exceeded a secondary rate limit."))
    with unbrowse(home, **github.settings()) as server:
        for _ in range(2):
            github.push()
            answer = github.deliver(server)
            assert answer.status_code == 202 and "rate limit" in answer.json()["summary"]
        assert len(github.calls) == 1
    assert stored(server, "SELECT count(*) FROM review_deliveries WHERE due_at - created_at > 30000") == [(2,)]
    stored(server, "UPDATE review_deliveries SET due_at = 0")
    with unbrowse(home, **github.settings()):
        wait_until(lambda: len(github.reviews) == 2)


def test_the_webhook_answers_while_github_hangs_and_a_kill_repeats_nothing(home, github):
    github.fail(POST, None, after_doing_it=True)
    with unbrowse(home, **github.settings()) as server:
        assert github.deliver(server).json()["status"] == "queued"
        wait_until(lambda: github.reviews)
        server.process.kill()
    with unbrowse(home, **github.settings()) as server:
        wait_until(lambda: stored(server, "SELECT status FROM review_deliveries") == [("reviewed",)])
    github.released.set()
    assert github.posts() == 1


def test_an_app_reviews_a_folder_of_the_repository(home, github, tmp_path):
    key = rsa.generate_private_key(65537, 2048)
    github.app_public_key = key.public_key()
    (tmp_path / "app.pem").write_bytes(
        key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    )
    app = {"github_token": "", "github_app_id": 1234, "github_app_key_file": tmp_path / "app.pem"}
    with unbrowse(home, **github.settings(**app, github_pack_folder="./ops/tools/")) as server:
        assert "Set UNBROWSE_GITHUB_TOKEN" in github.deliver(server).json()["error"]
        reviewed(github, server, github.event(installation={"id": 42}))
        assert "no such folder" in github.reviews[0]["body"]
        github.open({}, {"ops/tools/a.yaml": READ, "compose.yml": "services: {}"})
        assert reviewed(github, server, github.event(installation={"id": 42}))["findings"] == 1
    (review,) = github.reviews
    assert review["comments"][0]["path"] == "ops/tools/a.yaml" and "`compose.yml`" in review["body"]


def test_deliveries_move_to_postgres_and_two_nodes_post_one_review(home, tmp_path, github, postgres):
    with unbrowse(home, **github.settings()) as server:
        reviewed(github, server)
    restored, url = tmp_path / "restored", postgres.new_database()
    assert command(home, "backup", tmp_path / "all.zip", "--with-key").returncode == 0
    assert command(restored, "restore", tmp_path / "all.zip").returncode == 0
    assert command(restored, "move", url).returncode == 0
    settings = github.settings(vault_key=(restored / "vault.key").read_text().strip())
    with nodes(tmp_path, url, [free_port(), free_port()], **settings) as both, ThreadPoolExecutor(4) as pool:
        github.calls.clear()
        assert github.deliver(both[0]).json()["findings"] == 1 and github.calls == []
        assert github.deliver(both[1], github.event("reopened")).json()["findings"] == 1 and github.calls == []
        github.push()
        list(pool.map(lambda node: reviewed(github, node), both * 2))
    assert github.posts() == 1 and len(github.reviews) == 2
