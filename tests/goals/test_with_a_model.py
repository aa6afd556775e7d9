"""A goal's jobs, plan and recap, with a scripted model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.goals.planning import steps_in
from tests.support.goals import add_goal, goal_of, link, links_of, pin, post
from tests.support.jobs import follow, record_of, work
from tests.support.models import Refusal, Reply, call
from tests.support.servers import unbrowse
from vault.redaction import MASK


def targets(server, goal_id):
    return [each["target_id"] for each in links_of(server, goal_id)]


def test_a_new_job_is_linked_to_the_pinned_goal_unless_it_names_another(agent, model):
    model.script("Done.")
    main, leeds, own = (add_goal(agent, title, statement=f"Say {title}") for title in ("Main", "Leeds", "Own"))
    unpinned = work(agent, "Say so").id
    pin(agent, main)
    pin(agent, leeds, workspace="Leeds")
    plain, labelled, unknown = (work(agent, "Say so", workspace=label).id for label in (None, "Leeds", "York"))
    acp = agent.http("POST", "/acp/v1/tasks", json={"task": "Say so"}).json()["id"].removeprefix("acp-")
    started = post(agent, own, "start").json()
    watched = agent.http("POST", f"/watch/goals/{own}/start", json={"task": "Hi", "approval": "full-auto"}).json()
    assert {follow(agent, each).ending["type"] for each in (acp, *targets(agent, own))} == {"complete"}
    assert (targets(agent, main), targets(agent, leeds)) == ([acp, unknown, plain], [labelled])
    assert [each["id"] for each in links_of(agent, own)] == [watched["link_id"], started["link_id"]]
    assert record_of(agent, started["session_id"])["task"] == "Say Own"
    assert record_of(agent, watched["session_id"])["approval"] == "suggest"
    assert link(agent, own, "session", started["session_id"])["id"] == started["link_id"]
    other = agent.in_new_workspace()
    assert post(other, add_goal(other), "link", kind="job", target_id=unpinned).status_code == 404
    assert other.http("POST", "/agent", json={"task": "Hi", "goal_id": own}).status_code == 404
    assert other.http("GET", "/jobs").json() == []


def test_a_plan_takes_one_call_that_is_shown_the_tools(agent, model, shop):
    unlike = agent.add(f"{shop.url}/products/0041", "zzz")
    tool = agent.add(f"{shop.url}/products", metadata={"title": "List the products in stock"})
    goal_id = add_goal(agent, "Be ready", success_criteria=["List the products in stock"])
    model.script(lambda seen: f"A plan:\n1. List them [{seen.known_tools[0]['id']}]\n2) Order more [made.up]")
    planned = post(agent, goal_id, "plan", provider="anthropic", model="other").json()
    steps = [{"description": "List them", "tool": tool}, {"description": "Order more [made.up]", "tool": None}]
    assert planned["current_plan"]["steps"] == steps and len(model.seen) == 1
    assert unlike in [each["id"] for each in model.seen[0].known_tools]
    assert planned["plan_provider_override_applied"] and planned["current_plan"]["model"] == "other"
    planned = post(agent, goal_id, "plan", provider="xai", model="other").json()
    assert (planned["plan_provider_override_applied"], planned["plan_provider_requested"]) == (False, "xai")
    for reply in ("I cannot.", Reply("1. Half", ending="cut"), Refusal(500)):
        model.script(reply)
        assert post(agent, goal_id, "plan").status_code == 502

    def patch(**changes):
        return agent.http("PATCH", f"/v1/goals/{goal_id}", json=changes).json()

    assert patch(tags=["q1"], statement="")["current_plan"] == planned["current_plan"]
    assert patch(success_criteria=["Another"])["current_plan"] is None
    model.script(lambda seen: patch(statement="Changed meanwhile") and "1. For the old one")
    assert post(agent, goal_id, "plan").status_code == 409 and goal_of(agent, goal_id)["current_plan"] is None


@given(st.lists(st.sampled_from(["1. ", "2) ", "[", "]", "\n", " ", "\0", "é", "."])).map("".join))
def test_any_reply_gives_steps_with_text(reply):
    for step in steps_in(reply, []):
        assert step["description"].strip() and "\0" not in step["description"] and step["tool"] is None


@pytest.mark.parametrize(
    ("reply", "synthesizer"),
    [("3", "llm"), ("All 3 jobs are complete.", "heuristic"), ("4", "heuristic"), (Refusal(500), "heuristic")],
)
def test_a_model_can_neither_add_progress_to_a_recap_nor_hide_trouble(agent, model, reply, synthesizer):
    pin(agent, goal_id := add_goal(agent))
    model.script("Hello.", "Hi.", call("give_up", reason="All went well."))
    for task in ("Greet", "Wave", "Order"):
        work(agent, task)
    model.script(reply)
    recap = post(agent, goal_id, "recap").json()
    assert (recap["headline"], recap["recap_synthesizer"]) == ("Jobs: 2 complete, 1 partial.", synthesizer)
    assert recap["bullets"][0] == 'Job "Order": partial.' and ("warning" in recap) == (synthesizer == "heuristic")
    chosen = recap["bullets"][1 if synthesizer == "llm" else 2]
    assert chosen.startswith('Job "Greet": complete. It answered "Hello."') and chosen.endswith("word alone.")
    assert len(recap["bullets"]) == 3


def test_a_recap_has_the_work_of_sub_goals_at_any_depth(agent, model):
    top = add_goal(agent, "Grow")
    middle = add_goal(agent, "Restock", parent_goal_id=top)
    model.script(call("give_up", reason="Shut."))
    job = work(agent, "Order", goal_id=add_goal(agent, "Kettles", parent_goal_id=middle))
    link(agent, middle, "job", job.id)
    model.script("1")
    recap = post(agent, top, "recap").json()
    assert recap["headline"] == "Jobs: 1 partial. Of these, sub-goals have 1."
    assert recap["bullets"] == ['Job "Order", of the sub-goal "Kettles": partial.']


def test_a_goal_keeps_no_secret_and_sends_none_to_the_model(agent, model):
    secret = "orchard Lantern 71"
    earlier = add_goal(agent, "Earlier", statement=f"Say {secret}")
    link(agent, earlier, "note", "", note=secret)
    agent.rest("POST", "/logins", json={"origin": "https://shop.test", "username": "ada", "password": secret})
    goal_id = add_goal(agent, f"Use {secret}", statement="Passwort: Geheim123!", tags=[secret])
    assert agent.http("PATCH", f"/v1/goals/{goal_id}", json={"success_criteria": [secret]}).json()["masked"]
    assert link(agent, goal_id, "recap", secret, note=secret)["masked"]
    stored = agent.http("GET", f"/v1/goals/{goal_id}").text
    assert "Lantern" not in stored and "Geheim" not in stored
    for action in ("plan", "recap", "start"):
        model.script("1. Say it")
        answer = post(agent, earlier, action).json()
        if action == "start":
            follow(agent, answer["session_id"])
        assert "Goal: Earlier" in str(model.seen[-1].said) and "Lantern" not in str(model.seen[-1].said)


def test_no_view_of_a_goal_shows_a_saved_secret(agent, model):
    secret = "orchard Lantern 71"
    top = add_goal(agent, "Top")
    goal_id = add_goal(agent, f"Use {secret}", statement=secret, workspace=secret, parent_goal_id=top)
    link(agent, goal_id, "recap", secret, note=secret)
    model.script(f"1. Type {secret}")
    post(agent, goal_id, "plan")
    agent.rest("POST", "/logins", json={"origin": "https://shop.test", "username": "ada", "password": secret})
    for task in (f"Sign in with {secret}", f"{'x' * 188} {secret}"):  # the second is cut within the secret
        work(agent, task, goal_id=goal_id)
    paths = ["/v1/goals", "/v1/goals/current", f"/v1/goals/{goal_id}", f"/v1/goals/{top}/tree", "/watch/goals"]
    answers, reader = [pin(agent, goal_id)], agent.with_policy("read")
    answers += [reader.http("GET", path) for path in (*paths, f"/watch/goals/{goal_id}")]
    answers += [post(agent, top, "recap"), post(agent, goal_id, "plan")]
    assert [(each.status_code, "orchard" in each.text) for each in answers] == [(200, False)] * len(answers)
    assert links_of(agent, goal_id)[1]["title"] == f"Sign in with {MASK}"


def test_without_the_vaults_key_only_new_text_is_refused_and_the_way_out_is_said(home, model):
    model.script("Hello.")
    with unbrowse(home, **model.settings()) as server:
        login = {"origin": "https://shop.test", "username": "ada", "password": "orchard Lantern 71"}
        server.rest("POST", "/logins", json=login)
        goal_id = add_goal(server, tags=["q1", "q2"])
    (home / "vault.key").unlink()
    with unbrowse(home, **model.settings()) as server:
        job = work(server, "Say orchard Lantern 71")
        assert job.ending["type"] == "complete" and "The job left no episode. While the vault is shut" in job.told
        assert link(server, goal_id, "job", job.id)["title"] == ""
        paused = server.http("PATCH", f"/v1/goals/{goal_id}", json={"status": "paused", "tags": ["q2"]})
        assert (paused.status_code, paused.json()["status"]) == (200, "paused")
        for refused in (
            server.http("PATCH", f"/v1/goals/{goal_id}", json={"statement": "New"}),
            server.http("POST", "/v1/goals", json={"title": "New"}),
            post(server, goal_id, "link", kind="note", note="New"),
            server.http("POST", "/memory/add", json={"content": "New"}),
        ):
            assert refused.status_code == 503 and "take no new text" in refused.text and "vault remove" in refused.text
        assert server.cli("vault", "remove", "--yes", login["origin"]).returncode == 0
        add_goal(server, "New")
