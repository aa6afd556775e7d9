"""The Python and TypeScript clients, and the manual's examples of them, against the real server."""

import inspect
import json
import shutil
import subprocess
import sys

import pytest
from starlette.responses import Response

from tests.registry.test_starter_pack import SOURCES
from tests.support import desk_tasks
from tests.support.automation import workflow
from tests.support.models import call
from tests.support.programs import NODE_MODULES, ROOT, example, from_npm
from tests.support.servers import environment, free_port, hosting, unbrowse
from tests.support.speech import local_whisper, says, spoken
from tests.support.stand_ins import FRONT_PAGE, open_stand_ins, pointed_at
from unbrowse_client import (
    AsyncUnbrowse,
    Unbrowse,
    UnbrowseError,
    agent_operations,
    goal_operations,
    memory_operations,
    operations,
    shapes,
)


def run(*argv, **options):
    ran = subprocess.run(argv, capture_output=True, text=True, check=False, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


async def done(answer):
    return await answer if inspect.isawaitable(answer) else answer


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's project, which has the built package. Its programs pass the strict compiler."""
    folder, compiler = tmp_path_factory.mktemp("project"), from_npm(".bin/tsc")
    package = folder / "node_modules" / "unbrowse-client"
    run(compiler, "-p", ROOT / "sdk/typescript", "--outDir", package / "dist")
    shutil.copy(ROOT / "sdk/typescript/package.json", package)
    shutil.copy(ROOT / "tests/node/client.ts", folder)
    shutil.copy(ROOT / "tests/node/automation.ts", folder)
    shutil.copy(ROOT / "tests/node/agent.ts", folder)
    shutil.copy(ROOT / "tests/node/goals.ts", folder)
    shutil.copy(ROOT / "tests/node/voice.ts", folder)
    (folder / "example.ts").write_text(example("sdks", "ts"))
    (folder / "package.json").write_text('{"type": "module"}')
    options = ("--strict", "--module", "nodenext", "--types", "node", "--typeRoots", NODE_MODULES / "@types")
    run(compiler, *options, "client.ts", "automation.ts", "agent.ts", "voice.ts", "goals.ts", "example.ts", cwd=folder)
    return folder


@pytest.mark.anyio
@pytest.mark.parametrize("kind", [Unbrowse, AsyncUnbrowse])
async def test_the_python_client(server, desk, tmp_path, kind):
    client, lesson = kind(server.key, f"{server.url}/api/v1/"), desk_tasks.shown(desk, desk_tasks.add_note)
    (har := tmp_path / "note.har").write_text(json.dumps(lesson["har"]))
    tool = await done(client.learn(har, inputs=lesson["inputs"], title="Add a note"))
    assert (await done(client.discover("add a note")))["capabilities"][0]["id"] == tool["id"]

    begun = await done(client.run(tool["id"], {"customer": "Ada Quill"}, deadline_ms=0, idempotency_key="one"))
    asking = await done(client.wait(begun["runId"]))
    response = {"requirementId": asking["requirements"][0]["id"], "values": {"text": "Call back"}}
    shown = await done(client.resume(asking["runId"], asking["stateRevision"], [response]))
    with pytest.raises(UnbrowseError) as stale:
        await done(client.answer(asking, {"approval": True}))
    assert (stale.value.code, stale.value.status) == ("stale_revision", 409)
    assert (await done(client.answer(shown, {"approval": True})))["status"] == "succeeded" and len(desk.received) == 1
    assert (await done(client.get_run(begun["runId"], select=["record.body"])))["result"] == {
        "record": {"body": "Call back"}
    }

    assert tool["site"] in [each["host"] for each in (await done(client.sites()))["sites"]]
    name = (await done(client.site(tool["site"])))["tools"][0]["name"]
    assert (await done(client.cancel((await done(client.call_tool(tool["site"], name)))["runId"])))[
        "status"
    ] == "cancelled"

    assert (await done(client.scrape(f"{desk.url}/tickets", formats=["text"])))["metadata"]["status"] == 200
    assert (await done(client.map_site(f"{desk.url}/tickets", limit=1)))["urls"] == [f"{desk.url}/tickets"]
    assert len((await done(client.list_runs(capability=tool["id"], since=0, key_id=server.key_id)))["runs"]) == 2

    saved = await done(client.connect_account("https://shop.test", username="ada", password="hunter-2231"))
    await done(client.register_account("https://club.test", username="ada", other_origins=["https://id.test"]))
    await done(client.remove_account(saved["ref"]))
    assert [each["origin"] for each in (await done(client.vault()))["entries"]] == ["https://club.test"]
    assert await done(client.download((await done(client.upload("a.bin", b"\0\xff")))["id"])) == b"\0\xff"
    with pytest.raises(UnbrowseError, match="server_unreachable"):
        await done(kind("any", f"http://127.0.0.1:{free_port()}").me())


def test_the_typescript_client(project, server, desk, home):
    given = {"lesson": desk_tasks.shown(desk, desk_tasks.add_note), "site": desk.url.removeprefix("http://")}
    variables = environment(home, base_url=server.url, api_key=server.key)
    run("node", project / "client.js", input=json.dumps(given), env=variables)
    assert [note["body"] for note in desk.notes] == ["Call back"]


def prices_workflow(search, product):
    each = {"from": "find", "json": "$.items[*]"}
    steps = [
        {"id": "find", "capability": search, "input": {"query": {"slot": "q"}}},
        {"id": "open", "capability": product, "each": each, "input": {"sku": {"item": "$.sku"}}},
    ]
    return workflow(steps, {"q": {}})


@pytest.mark.anyio
@pytest.mark.parametrize("kind", [Unbrowse, AsyncUnbrowse])
async def test_batches_in_python(server, desk, shop, tmp_path, kind):
    client, note = kind(server.key, server.url), desk_tasks.teach(server, desk, desk_tasks.add_note)
    (sheet := tmp_path / "notes.csv").write_text("Remark,Seen\nCall back,x\nWrite,y\n")
    columns, shared = {"Remark": "text", "Seen": None}, {"customer": "Ada Quill"}
    first = await done(client.start_batch(note, file=sheet, columns=columns, input=shared, key=["text"]))
    batch_id = first["batchId"]
    assert (await done(client.cancel_batch(batch_id)))["status"] == "cancelled"
    await done(client.retry_batch(batch_id))
    asking = await done(client.wait_for_batch(batch_id))
    with pytest.raises(UnbrowseError, match="stale_revision"):
        await done(client.approve_batch(first))
    await done(client.approve_batch(asking))
    assert (await done(client.wait_for_batch(batch_id)))["counts"]["succeeded"] == 2 == len(desk.notes)
    page = await done(client.batch_rows(batch_id, limit=1))
    assert [row["line"] for row in (await done(client.batch_rows(batch_id, cursor=page["nextCursor"])))["rows"]] == [3]
    assert b"Call back" in await done(client.batch_report(batch_id))
    assert await done(client.batch_report(batch_id, format="jsonl", status="failed")) == b""

    search, product = shop.search_tool(server), shop.product_tool(server)
    found = await done(client.run(search))
    for source, total in (
        ({"rows": ({"sku": sku} for sku in ("0041", "0042"))}, 2),
        ({"from_run": {"run_id": found["runId"], "map": {"sku": "sku"}}}, 3),
        ({"file_id": (await done(client.upload("skus.csv", b"sku\n0041\n")))["id"]}, 1),
    ):
        read = await done(client.start_batch(product, deadline_ms=60_000, **source))
        assert (await done(client.get_batch(read["batchId"])))["counts"]["succeeded"] == total
    assert len((await done(client.list_batches()))["batches"]) == 4
    with pytest.raises(UnbrowseError, match="Give one of"):
        await done(client.start_batch(product, file=sheet, file_id="any"))


@pytest.mark.anyio
@pytest.mark.parametrize("kind", [Unbrowse, AsyncUnbrowse])
async def test_a_workflow_and_its_schedule_in_python(server, shop, kind):
    client, source = kind(server.key, server.url), prices_workflow(shop.search_tool(server), shop.product_tool(server))
    chain = (await done(client.import_harness(source)))["id"]
    assert [step["succeeded"] for step in (await done(client.run(chain, {"q": "Kettle"})))["steps"]] == [1, 2]
    hook = {"url": f"{shop.url}/hook", "when": "failed"}
    made = await done(client.add_schedule(chain, {"q": "Kettle"}, every_seconds=86_400, key=["sku"], notify=hook))
    schedule_id = made["scheduleId"]
    assert made["secret"] and (await done(client.run_schedule(schedule_id)))["isFirst"]
    shop.products[0]["price"] = 399
    (changed,) = (await done(client.run_schedule(schedule_id, deadline_ms=60_000)))["changed"]
    assert (await done(client.schedule_changes(schedule_id)))["changes"][0]["changed"] == [changed]
    await done(client.update_schedule(schedule_id, paused=True, notify=False))
    paused = await done(client.get_schedule(schedule_id))
    assert paused["paused"] and paused["key"] == ["sku"] and "notify" not in paused
    assert (await done(client.list_schedules()))["schedules"] == [paused]
    assert await done(client.remove_schedule(schedule_id)) == {"removed": schedule_id}


def test_batches_workflows_and_schedules_in_typescript(project, server, desk, shop, home):
    search, product = shop.search_tool(server), shop.product_tool(server)
    note = desk_tasks.teach(server, desk, desk_tasks.add_note)
    given = {"note": note, "search": search, "product": product, "workflow": prices_workflow(search, product)}
    variables = environment(home, base_url=server.url, api_key=server.key)
    run("node", project / "automation.js", input=json.dumps(given), env=variables)
    assert [each["body"] for each in desk.notes] == ["Call back", "Write"]


async def items_of(stream):
    return [each async for each in stream] if hasattr(stream, "__aiter__") else list(stream)


def script_for_the_agents_routes(agent, shop, model):
    agent.add(f"{shop.url}/products", metadata={"webhookTrigger": "stock"})
    model.script("Two\nlines", "Two\nlines", call("give_up", reason="The shop is shut."), "It is open now.", "Done.")


@pytest.mark.anyio
@pytest.mark.parametrize("kind", [Unbrowse, AsyncUnbrowse])
async def test_the_agents_routes_in_python(agent, shop, model, kind):
    script_for_the_agents_routes(agent, shop, model)
    client, hello = kind(agent.key, agent.url), [{"role": "user", "content": "Hello"}]
    assert await done(client.chat(hello)) == "".join(await items_of(client.chat_stream(hello))) == "Two\nlines"
    job_id = (await done(client.start_job("Say how it is")))["session_id"]
    assert (await items_of(client.job_events(job_id)))[-1]["type"] == "partial"
    await done(client.resume_job(job_id, "Try again"))
    job = await done(client.wait_for_job(job_id))
    assert job["summary"] == "It is open now." and await done(client.list_jobs()) == [job]
    assert job.keys() == shapes.AgentJob.__annotations__.keys()
    task = await done(client.start_acp_task("Say so"))
    await done(client.wait_for_job(task["id"]))
    assert (await done(client.get_acp_task(task["id"])))["summary"].startswith("Done.\n\nNo write was sent")
    assert (await done(client.trigger_webhook("stock")))["run"]["status"] == "succeeded"
    answers = [client.health(), client.acp_capabilities(), client.pairing_link(), client.embedding_index()]
    for answer, key in zip(answers, ("service", "agent_name", "code", "built"), strict=True):
        assert key in await done(answer)
    with pytest.raises(UnbrowseError, match="No job") as refused:
        await items_of(client.job_events("none"))
    assert refused.value.code == "http_404"


def test_the_agents_routes_in_typescript(project, agent, shop, model, home):
    script_for_the_agents_routes(agent, shop, model)
    run("node", project / "agent.js", env=environment(home, base_url=agent.url, api_key=agent.key))
    assert shop.reads == ["/products"]


def test_voice_in_typescript(project, home, tmp_path):
    (file := tmp_path / "task.ogg").write_bytes(spoken("audio/ogg"))
    with unbrowse(home, **local_whisper()) as server:
        assert says(
            run("node", project / "voice.js", file, env=environment(home, base_url=server.url, api_key=server.key))
        )


def test_goals_in_python(agent, model):
    model.script("1. Count them", "Ten.", "1")
    client = Unbrowse(agent.key, agent.url)
    goal = client.add_goal("Restock", tags=["q1"])
    goal_id, child = goal["id"], client.add_goal("Kettles", parent_goal_id=goal["id"])
    assert client.list_goals(tag="q1") == [goal] and goal.keys() == shapes.Goal.__annotations__.keys()
    assert client.goal_tree(goal_id)["children"] == [{"goal": child, "children": []}]
    assert client.update_goal(child["id"], parent_goal_id=None)["parent_goal_id"] is None
    assert client.plan_goal(goal_id)["current_plan"].keys() == shapes.GoalPlan.__annotations__.keys()
    assert client.pin_goal(goal_id) == client.pinned_goal() and client.unpin_goal()["removed"]
    client.wait_for_job(client.start_goal(goal_id, "Count them")["session_id"])
    client.unlink_goal(goal_id, client.link_goal(goal_id, "note", note="Ask Bo")["id"])
    (link,) = client.get_goal(goal_id)["links"]
    assert link.keys() == shapes.GoalLink.__annotations__.keys()
    assert client.recap_goal(goal_id)["headline"] == "Jobs: 1 complete." and client.remove_goal(goal_id)["removed"]


def test_goals_in_typescript(project, agent, model, home):
    model.script("1. Count them", "Ten.", "1")
    run("node", project / "goals.js", env=environment(home, base_url=agent.url, api_key=agent.key))
    assert [each["title"] for each in agent.http("GET", "/v1/goals").json()["goals"]] == ["Kettles"]


@pytest.mark.anyio
@pytest.mark.parametrize("kind", [Unbrowse, AsyncUnbrowse])
async def test_memory_in_python(server, kind):
    client = kind(server.key, server.url)
    note = await done(client.add_memory("Leeds is account 4471", wing="a.test"))
    assert note.keys() == shapes.Memory.__annotations__.keys() and await done(client.list_memories()) == [note]
    assert (await done(client.query_memory("Leeds")))[0]["id"] == note["id"]
    fact = await done(client.add_fact("York", "account", "12"))
    assert fact.keys() == shapes.Fact.__annotations__.keys() and await done(client.list_facts()) == [fact]
    (drawer,) = (await done(client.chunk_memory("Ask for Bo", wing="b.test")))["ids"]
    await done(client.link_memories(note["id"], drawer))
    await done(client.pin_memory(note["id"]))
    assert (await done(client.memory_context("Hull")))["l0_identity"] == note["content"]
    exported = await done(client.export_memory())
    await done(client.delete_memory(note["id"]))
    assert (await done(client.import_memory(exported)))["imported"] == 1
    answers = {"tunnels_created": client.auto_link_memories(), "decayed": client.decay_memory()}
    answers |= {"merged": client.consolidate_memory(), "sectors": client.memory_stats()}
    for key, answer in (answers | {"wings": client.drawer_stats(), "probes": client.benchmark_memory()}).items():
        assert key in await done(answer)


def test_a_stream_that_is_cut_off_raises():
    with hosting(Response('data: {"type": "step"}\n\n', media_type="text/event-stream")) as port:
        events = Unbrowse("key", f"http://127.0.0.1:{port}").job_events("job")
        assert next(events) == {"type": "step"}
        with pytest.raises(UnbrowseError, match="ended early"):
            next(events)


def test_the_manuals_batch_and_schedule_run(server, desk, shop, home, tmp_path):
    (tmp_path / "notes.csv").write_text("customer,text\nAda Quill,Call back\n")
    script = example("sdks", "python", 1).replace("ADD_NOTE", desk_tasks.teach(server, desk, desk_tasks.add_note))
    script = script.replace("SEARCH", shop.search_tool(server))
    run(sys.executable, "-c", script, env=environment(home, base_url=server.url, api_key=server.key), cwd=tmp_path)
    assert "succeeded" in (tmp_path / "report.csv").read_text() and shop.reads


def test_the_manuals_examples_run(project, home, tmp_path):
    with open_stand_ins() as sites:
        (pack := tmp_path / "pack").mkdir()
        (pack / "top_stories.yaml").write_text(pointed_at(SOURCES["top_stories"], sites.url))
        with unbrowse(home, starter_pack=pack) as server:
            variables = environment(home, base_url=server.url, api_key=server.key)
            for argv in (("node", project / "example.js"), (sys.executable, "-c", example("sdks", "python"))):
                assert FRONT_PAGE[0] in run(*argv, env=variables)


def test_the_clients_keep_in_step():
    assert run(sys.executable, ROOT / "scripts/sdk_types.py") == (ROOT / "sdk/typescript/src/shapes.ts").read_text()
    calls = {
        name
        for module in (operations, goal_operations, memory_operations, agent_operations)
        for name, each in vars(module).items()
        if inspect.isfunction(each) and each.__module__ == module.__name__ and name[0] != "_"
    }
    assert calls <= vars(Unbrowse).keys() & vars(AsyncUnbrowse).keys()
    typescript = (ROOT / "sdk/typescript/src/index.ts").read_text().lower()
    assert [name for name in calls if not any(f"{name.replace('_', '')}{after}" in typescript for after in "(<")] == []
