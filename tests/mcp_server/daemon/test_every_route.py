"""One walk through all of the daemon's routes, each with a good request and the fields that its clients count on."""

import pytest

from mcp_server.daemon.routes import DAEMON_ROUTES
from tests.review.packs import WRITE
from tests.support.github import open_github
from tests.support.jobs import follow
from tests.support.models import open_model
from tests.support.rooms import refusal
from tests.support.servers import unbrowse, wait_until
from tests.support.speech import GROQ_KEY, GROQ_TEXT, open_groq, spoken

JOB = "session_id task status provider started_at finished_at summary"
ACP_TASK = "id status summary files_modified steps_completed"
MEMORY = "id content sector tags salience pinned created_at"
GOAL = "id workspace title statement status success_criteria tags created_at updated_at parent_goal_id current_plan"
PIN = "workspace goal_id pinned_at goal"


class Walk:
    def __init__(self, server):
        self.server, self.visited = server, set()

    def __call__(self, route, fields="", body=None, *, status=200, at="", query="", **content):
        """`at` fills the route's placeholders, between spaces."""
        method, path = route.split()
        self.visited.add(route)
        filled = path.format(**dict(zip(("id", "link"), at.split(), strict=False)))
        answer = self.server.http(method, filled + query, json=body, **content)
        assert answer.status_code == status, (route, answer.text)
        if "json" not in answer.headers.get("content-type", ""):
            return answer.text
        assert set(fields.split()) <= set(answer.json() if fields else ()), (route, answer.text)
        return answer.json()


@pytest.fixture
def world(tmp_path):
    with open_model() as model, open_github() as github, open_groq() as groq:
        embedding = {"embedding_provider": "openai", "embedding_model": "scripted"}
        settings = model.settings() | github.settings() | embedding | {"groq_key": GROQ_KEY, "groq_url": groq.url}
        with unbrowse(tmp_path / "home", **settings) as server:
            model.script("1. Look at the shelf")
            yield Walk(server), github


def jobs_and_chat(walk):
    hello = {"messages": [{"role": "user", "content": "Hello"}]}
    walk("POST /chat", "content", hello)
    assert "event: done" in walk("POST /chat/stream", body=hello)
    job = walk("POST /agent", "session_id", {"task": "Look"})["session_id"]
    assert '"complete"' in walk("GET /stream/{id}", at=job)
    assert walk("GET /jobs/{id}", JOB, at=job) == walk("POST /jobs/{id}/cancel", JOB, at=job)
    walk("POST /jobs/{id}/resume", "error", {}, at=job, status=409)  # it is complete
    assert [each["session_id"] for route in ("GET /jobs", "GET /sessions.json") for each in walk(route)] == [job] * 2
    assert all("Look" in walk(route, at=job) for route in ("GET /sessions", "GET /view/{id}", "GET /share/{id}"))
    task = walk("POST /acp/v1/tasks", ACP_TASK, {"task": "Look again"}, status=201)["id"]
    walk("GET /acp/v1/tasks/{id}", ACP_TASK, at=task)
    walk("GET /acp/v1/capabilities", "supported_tools")
    walk("GET /pair", "url token instructions")


def memory(walk):
    notes = {"content": "Leeds is 4471", "wing": "shop.test"}, {"content": "York is 12", "wing": "depot.test"}
    one, other = (walk("POST /memory/add", MEMORY, note)["id"] for note in notes)
    assert walk("POST /memory/query", "results", {"query": "Leeds"})["results"][0]["id"] == one
    walk("GET /memory/list", "memories")
    fact = {"subject": "Leeds", "predicate": "closes at", "object": "five"}
    walk("POST /memory/fact", "id subject predicate object valid_from valid_to", fact)
    assert len(walk("GET /memory/facts", "facts")["facts"]) == 1
    walk("POST /memory/chunk", "chunks", {"content": "The export takes a minute.", "wing": "shop.test"})
    walk("GET /memory/drawers/stats", "total_drawers wings rooms dedup_hit_rate")
    walk("POST /memory/tunnel", body={"from": one, "to": other})
    walk("POST /memory/auto-tunnel")
    walk(
        "POST /memory/context", "l0_identity l1_essential_story l2_scoped l3_drawers total_drawers", {"query": "Leeds"}
    )
    walk("POST /memory/decay", "decayed remaining")
    walk("POST /memory/consolidate", "merged reflections_created")
    walk("POST /memory/import", body=walk("GET /memory/export"))
    totals, index = "total_memories total_drawers", "embedding_dim embedding_compression_ratio embedding_backend"
    walk("GET /memory/stats", f"{totals} total_waypoints total_facts encryption sectors {index}")
    recall = "hits_cognitive hits_verbatim recall_cognitive recall_verbatim recall_combined"
    walk("GET /memory/benchmark", f"k {totals} probes {recall} cases", query="?k=5")
    for verb in ("pin", "unpin", "delete"):
        assert walk(f"POST /memory/{verb}", body={"id": one}) == {"ok": True}


def goals(walk):
    goal = walk("POST /v1/goals", GOAL, {"title": "Restock"}, status=201)["id"]
    walk("GET /v1/goals", "goals count")
    walk("PATCH /v1/goals/{id}", GOAL, {"statement": "Fill the shelves"}, at=goal)
    walk(
        "POST /v1/goals/{id}/plan",
        "plan_provider_override_applied plan_provider_requested plan_model_requested",
        at=goal,
    )
    note = {"kind": "note", "target_id": "minutes"}
    link = walk("POST /v1/goals/{id}/link", "id goal_id kind target_id linked_at note", note, at=goal)["id"]
    walk("DELETE /v1/goals/{id}/link/{link}", at=f"{goal} {link}")
    for route in ("POST /v1/goals/{id}/start", "POST /watch/goals/{id}/start"):
        follow(walk.server, walk(route, "session_id link_id goal_id", at=goal)["session_id"])
    assert len(walk("GET /v1/goals/{id}", "goal links", at=goal)["links"]) == 2
    walk("POST /v1/goals/{id}/recap", "headline bullets recap_synthesizer", at=goal)
    walk("GET /v1/goals/{id}/children", "parent_goal_id children count", at=goal)
    walk("GET /v1/goals/{id}/tree", "root depth tree", at=goal)
    assert walk("PUT /v1/goals/current", PIN, {"goal_id": goal}) == walk("GET /v1/goals/current", PIN)
    assert walk("GET /watch/goals", "goals")["goals"][0]["pinned"]
    walk("GET /watch/goals/{id}", "goal links pinned", at=goal)
    assert walk("DELETE /v1/goals/current", "workspace removed")["removed"]
    walk("DELETE /v1/goals/{id}", at=goal)


def voice_and_embeddings(walk):
    assert walk("GET /voice/status", "cloud_stt_configured local_model prefer_local upload_limit_bytes")[
        "can_transcribe"
    ]
    heard = walk("POST /voice/transcribe", headers={"content-type": "audio/wav"}, content=spoken())
    assert (heard["text"], heard["engine"]) == (GROQ_TEXT, "cloud_whisper")
    walk("GET /embeddings/models", "providers ollama_installed")
    walk("POST /embeddings/embed", "dimension", {"texts": ["kettle"]})
    walk("POST /index/build")
    assert walk("GET /index/status", "selected description built current available")["built"]


def rooms_and_webhooks(walk, github):
    room = walk("POST /collab/rooms", "room_id url", status=201)
    assert refusal(room["url"]) is None
    walk("GET /collab/rooms", "rooms")
    walk("GET /collab/rooms/{id}/peers", "peers", at=room["room_id"])
    walk.server.add(github.url, metadata={"webhookTrigger": "deploy"})
    walk("POST /webhook/skill/{id}", "triggered skill body_length", {}, at="deploy")
    github.open({}, {"note.yaml": WRITE})
    assert wait_until(lambda: github.deliver(walk.server).json().get("findings")) and len(github.reviews) == 1
    walk.visited.add("POST /webhook/github")


def test_every_route_answers_as_its_specification_says(world):
    walk, github = world
    for part in (jobs_and_chat, memory, goals, voice_and_embeddings):
        part(walk)
    rooms_and_webhooks(walk, github)
    served = {f"{min(route.methods)} {route.path}" for route in DAEMON_ROUTES if not route.path.startswith("/console")}
    assert walk.visited == served
    walk("GET /health", "status service version provider embedding graph skillforge api_token memory voice")
