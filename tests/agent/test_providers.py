"""What each provider asks of a conversation: its API, its reasoning, its cache and its context."""

import json
import re
from dataclasses import replace

import pytest

from capabilities.agent.models.openai_client import OpenAiClient
from capabilities.agent.models.providers import providers_in
from mcp_server.daemon.agent import model_options
from mcp_server.settings import Settings
from tests.support.jobs import follow, record_of, resume, start, work
from tests.support.models import Refusal, Reply, call
from tests.support.programs import ROOT
from tests.support.servers import free_port, unbrowse, wait_until

CLAUDE = {"provider": "anthropic", "model": "claude-sonnet-5-5"}
GPT = {"provider": "openai", "model": "gpt-6-sol"}
OLLAMA = {"provider": "ollama", "model": "qwen3"}
each_reasoner = pytest.mark.parametrize("choice", [CLAUDE, GPT], ids=["anthropic", "responses"])


def looking(thought, text=""):
    return Reply(text, call("unbrowse_discover", query=thought).calls, thought=thought)


def chat(agent, text, choice):
    return agent.http("POST", "/chat", json={"messages": [{"role": "user", "content": text}]} | choice)


def test_openai_itself_is_asked_through_responses_and_other_servers_are_not():
    def uses_responses(name, **settings):
        return OpenAiClient(providers_in(model_options(Settings(**settings)))[name]).uses_responses("any")

    assert uses_responses("openai") and uses_responses("openai", openai_url="https://eu.api.openai.com/v1")
    assert not uses_responses("openai", openai_url="http://127.0.0.1:9/v1")
    assert not any(map(uses_responses, ("xai", "ollama", "llamacpp")))


def test_a_gateway_that_points_to_responses_is_followed_for_that_model_only(agent, model):
    model.script(looking("ponds", "Let me see."), "No ponds.")
    job = work(agent, "Look", **GPT)
    assert (job.steps, job.ending["content"], job.of("retry")) == ([("discover", True)], "No ponds.", [])
    assert [(each.wire, each.body["store"]) for each in model.seen] == [("responses", False)] * 2
    assert record_of(agent, job.id)["tokens"] == 20
    assert work(agent, "Look").ending["type"] == "complete" and model.seen[-1].wire == "openai"


def test_faults_and_cuts_in_responses_are_met_as_in_the_other_formats(agent, model):
    model.script(Refusal(429), Reply("Ha", ending="broken"), Reply("Ha", ending="error"), "Hello.")
    job = work(agent, "Greet me", **GPT)
    assert (len(job.of("retry")), len(model.seen), job.ending["content"]) == (3, 4, "Hello.")
    model.script(replace(looking("half"), ending="cut"), "Hello.")
    job = work(agent, "Greet me", **GPT)
    assert job.steps == [] and "cut the model's reply" in job.ending["content"]
    assert resume(agent, job.id).ending["type"] == "complete" and model.seen[-1].thoughts == []


@each_reasoner
def test_reasoning_is_sent_back_also_after_kill_9_and_is_not_shown(home, model, choice):
    model.script(looking("first ✓", "\n\n"), looking("second", "Hm."), Reply("Wait", ending="held"), "Done.")
    with unbrowse(home, **model.settings()) as server:
        job_id = start(server, "Look", **choice)
        wait_until(lambda: len(model.seen) == 3)
        server.process.kill()
    with unbrowse(home, **model.settings()) as server:
        job = follow(server, job_id)
    assert job.ending == {"type": "complete", "content": "Done."} and "second" not in str(job.of("chunk"))
    assert [each.thoughts for each in model.seen] == [[], ["first ✓"], *[["first ✓", "second"]] * 2]


@each_reasoner
def test_odd_replies_with_reasoning_leave_a_conversation_that_is_taken(agent, model, choice):
    odd = Reply("Odd \ud83d", call("plan", steps=[]).calls, thought="odd")
    no_arguments = Reply(calls=[("plan", "")], thought="bare")
    model.script(looking("one"), odd, no_arguments, Reply(thought="silent"), looking("two"), "Done.")
    assert work(agent, "Look", **choice).ending["content"] == "Done."
    assert model.seen[-1].thoughts == ["one", "bare", "two"]


@pytest.mark.parametrize(
    ("first", "change", "kept"),
    [
        (CLAUDE, {}, ["old"]),
        (CLAUDE, {"approval": "full-auto"}, []),
        (GPT, {"approval": "full-auto"}, ["old"]),
        (CLAUDE, GPT, []),
        (GPT, CLAUDE, []),
        (GPT, GPT | {"model": "gpt-6-luna"}, []),
    ],
)
def test_a_resume_keeps_the_reasoning_that_is_still_valid(agent, model, first, change, kept):
    model.script(looking("old"), call("give_up", reason="Foggy."), looking("new"), "Done.")
    job = work(agent, "Look", **first)
    assert resume(agent, job.id, **change).ending["type"] == "complete"
    assert model.seen[-1].thoughts == [*kept, "new"]


def test_a_long_job_with_anthropic_is_cached_and_shortened_under_valid_thinking(agent, model, desk):
    desk.read_fault = lambda request: (200, f"<p>Page {request.query['n']} {'word ' * 1200}</p>")
    tool = agent.add(desk.url, slots={"n": {}}, operation={"query": {"n": {"slot": "n"}}})
    runs = [replace(call("unbrowse_run", capability=tool, input={"n": n}), thought=f"t{n}") for n in range(13)]
    model.script(*runs, "Read.")
    assert work(agent, "Read every page", **CLAUDE).ending["type"] == "complete"
    missed = [n for n in range(1, 14) if model.seen[n].cached_blocks < len(model.seen[n - 1].prefixes)]
    (cut_at,) = missed
    assert model.seen[cut_at].cached_blocks > len(model.seen[0].body["tools"])
    assert model.seen[cut_at - 1].thoughts == [f"t{n}" for n in range(cut_at - 1)]
    assert model.seen[-1].thoughts == ["t0", *(f"t{n}" for n in range(cut_at, 13))]
    oldest, *_, newest = model.seen[-1].results
    assert "leftOut" in oldest and oldest["runId"] and "leftOut" not in newest
    assert model.seen[0].body["max_tokens"] == 128_000


def test_the_manuals_model_is_served_and_a_chat_pays_for_no_cache(agent, model):
    (name,) = re.findall(r"UNBROWSE_MODEL=(claude\S+)", (ROOT / "docs/agent.md").read_text(encoding="utf-8"))
    model.script(Reply("Hello.", thought="Be kind."))
    assert chat(agent, "Hi", CLAUDE | {"model": name}).json() == {"content": "Hello."} and not model.cache


def test_calls_that_share_an_index_are_told_apart(agent, model):
    model.script(Reply(calls=looking("a").calls + looking("b").calls), "Done.")
    assert work(agent, "Look", provider="openai", model="one-index").steps == [("discover", True)] * 2


def test_a_job_is_refused_by_ollamas_default_context_until_that_is_raised(agent, model):
    model.script(looking("ponds"), "Done.")
    job = work(agent, "Look", **OLLAMA)
    assert (job.ending["type"], model.seen) == ("error", [])
    assert "4,096 tokens" in job.ending["content"] and "OLLAMA_CONTEXT_LENGTH=64000" in job.ending["content"]
    model.ollama_context = 32_768
    assert resume(agent, job.id).ending["type"] == "complete" and model.seen[-1].said[0].startswith("Look")
    assert "reasoning_content" not in json.dumps(model.seen[-1].body)


def test_a_chat_with_ollama_is_refused_only_if_it_would_not_fit(agent, model):
    model.script("Hello.")
    assert chat(agent, "word " * 2000, OLLAMA).json() == {"content": "Hello."}
    for text in ("word " * 5000, "7" * 5000):
        refused = chat(agent, text, OLLAMA)
        assert refused.status_code == 502 and "OLLAMA_CONTEXT_LENGTH" in refused.json()["error"]
    assert chat(agent, "word " * 5000, OLLAMA | {"model": "big:cloud"}).json() == {"content": "Hello."}


def test_a_url_that_is_no_providers_is_an_error_with_its_cause(home, desk):
    desk.fault = lambda request: "before_200"
    urls = {"anthropic_url": desk.url, "xai_url": desk.url, "ollama_url": f"http://127.0.0.1:{free_port()}"}
    with unbrowse(home, **urls) as server:
        for provider, cause in (("anthropic", "broke off"), ("xai", "broke off"), ("ollama", "UNBROWSE_OLLAMA_URL")):
            answer = chat(server, "Hi", {"provider": provider, "model": "m"})
            assert answer.status_code == 502 and cause in answer.json()["error"]


def test_a_local_provider_is_reached_without_the_proxy(home, model, desk, monkeypatch):
    model.script("Hello.")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, desk.url)
    with unbrowse(home, **model.settings()) as server:
        for choice in (CLAUDE, GPT, OLLAMA):
            assert chat(server, "Hi", choice).json() == {"content": "Hello."}
    assert desk.received == desk.reads == []
