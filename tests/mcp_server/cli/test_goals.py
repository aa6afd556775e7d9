"""`unbrowse goals`, as a person types it."""

import json
import re

from tests.support.goals import goal_of, links_of, pinned
from tests.support.programs import example
from tests.support.servers import environment
from tests.test_docs import in_a_shell


def test_a_goal_from_its_start_to_its_removal(agent, model):
    def goals(*arguments):
        ran = agent.cli("goals", *arguments)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    model.script("1. Count \x1b[2Jthem", "Ten.", "1")
    goal_id = goals("add", "Restock", "--statement", "Say how many", "--criterion", "Ten", "--tag", "q1")
    child = json.loads(goals("add", "Kettles", "--parent", goal_id, "--json"))["id"]
    assert goals("pin", goal_id).endswith("Restock") and "active, pinned  Restock" in goals("list", "--tag", "q1")
    assert goals("plan", goal_id) == "1. Count \\u001b[2Jthem" and goals("start", goal_id) == "Ten."
    note = goals("link", goal_id, "note", "Ask Bo")
    assert re.search(r"(?s)\n  Kettles .*Criterion: Ten.*1\. Count.*Ask Bo.*complete", goals("show", goal_id))
    goals("unlink", goal_id, note)
    assert goals("recap", goal_id).startswith("Jobs: 1 complete.\n- Job") and len(links_of(agent, goal_id)) == 1
    assert goals("unpin") == "Unpinned." and goals("edit", goal_id, "--status", "done", "--tag", "") == "Restock (done)"
    edited = goal_of(agent, goal_id)
    assert (edited["tags"], edited["success_criteria"]) == ([], ["Ten"])
    goals("remove", goal_id, "--yes")
    assert goal_of(agent, child)["parent_goal_id"] is None


def test_the_manuals_example_runs(server, tmp_path):
    said = in_a_shell(example("goals", "sh"), "", tmp_path, environment(server.home, api_key=server.key))
    assert "No work is linked" in said and goal_of(server, pinned(server))["title"] == "Restock Leeds"
