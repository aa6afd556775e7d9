"""What waits for an answer ends with its tool, however that is deleted."""

import pytest

from tests.support import desk_tasks
from tests.support.automation import add_workflow, start_batch, stopped
from tests.support.desk_tasks import ending, now, teach
from tests.support.servers import wait_until

NOTE = {"customer": "Ada Quill", "text": "Call back"}
ENDED = ("cancelled", "no_capability")
DELETIONS = {
    "rest": lambda server, tool: server.rest("DELETE", f"/learned/{tool}"),
    "forget": lambda server, tool: server.tool("unbrowse_forget", capability=tool),
    "manage": lambda server, tool: server.tool("unbrowse_manage", capability=tool, action="forget"),
}


def search_tool(server, desk, **more):
    return server.add(f"{desk.url}/api/customers", slots={"q": {}}, operation={"query": {"q": {"slot": "q"}}}, **more)


@pytest.mark.parametrize("way", DELETIONS)
def test_its_waiting_runs_and_batches_end_and_no_others(server, desk, way):
    neighbour = server.in_new_workspace()
    note = teach(server, desk, desk_tasks.add_note)
    runs, batch = [server.run(note, NOTE), server.run(note)], start_batch(server, note, [NOTE | {"text": "A row"}])
    of_another_tool = server.run(search_tool(server, desk))
    of_the_same_id = neighbour.run(teach(neighbour, desk, desk_tasks.add_note), NOTE)
    DELETIONS[way](server, note)
    assert [ending(now(server, run)) for run in runs] == [ENDED] * 2
    assert stopped(server, batch)["status"] == "cancelled" and desk.received == []
    assert now(server, of_another_tool)["status"] == now(neighbour, of_the_same_id)["status"] == "input_required"


def test_a_batch_and_a_workflow_that_wait_for_its_sign_in_end(server, desk):
    tool = search_tool(server, desk, signIn={"origin": desk.url})
    batch = start_batch(server, tool, [{"q": "Bo"}])
    run = server.run(add_workflow(server, [{"id": "find", "capability": tool, "input": {"q": "Ada"}}]))
    assert batch["status"] == run["status"] == "input_required"
    server.rest("DELETE", f"/learned/{tool}")
    wait_until(lambda: now(server, run)["phase"] == "finished")
    assert stopped(server, batch)["status"] == "cancelled"
    assert server.rest("GET", "/runs?status=input_required").json()["runs"] == []
