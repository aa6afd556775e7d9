"""The manual names everything public, and its examples work."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

from capabilities.compiler.lesson import Lesson
from capabilities.compiler.pipeline import compile_recordings
from capabilities.harness.schema import harness_schema
from capabilities.harness.values import NamedTransform
from capabilities.recording.trace import read_trace
from tests.harness.test_harness import EXAMPLE
from tests.support import desk_tasks
from tests.support.automation import fire
from tests.support.desk_tasks import teach
from tests.support.hars import search_har
from tests.support.models import call
from tests.support.programs import ROOT, example
from tests.support.servers import command, environment, wait_until

PAGES = {path.stem: path.read_text() for path in (ROOT / "docs").glob("*.md")}
# The command line prints these beside a message; no API answers with them.
LOCAL_CODES = {"already_running", "cannot_listen", "database_error", "invalid_settings", "server_unreachable"}


def missing(names, text):
    return [name for name in names if not re.search(rf"[`{{ ]{re.escape(name)}[`:.]", text)]


def test_the_generated_tables_are_current():
    script = [sys.executable, ROOT / "scripts/reference.py", "--check"]
    checked = subprocess.run(script, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stderr


def test_every_harness_key_is_documented_or_described_in_the_schema():
    schema = harness_schema()
    models = (schema, *schema["$defs"].values())
    keys = [(key, "description" in field) for model in models for key, field in model.get("properties", {}).items()]
    undescribed = {key for key, _ in keys} - {key for key, is_described in keys if is_described}
    manual = (PAGES["harness"] + PAGES["automation"]).replace("\n", "\n ")
    assert missing([*sorted(undescribed), *get_args(NamedTransform)], manual) == []


def test_every_error_code_is_documented():
    source = "".join(
        path.read_text() for package in ("capabilities", "mcp_server") for path in (ROOT / package).rglob("*.py")
    )
    codes = set(re.findall(r'Problem\(\s*"(\w+)"', source))
    assert len(codes) > 30 and missing(codes - LOCAL_CODES, "".join(PAGES.values())) == []


def test_the_architecture_names_every_package():
    packages = [path.parent.name for path in (ROOT / "capabilities").glob("*/__init__.py")]
    assert "runs" in packages
    assert [name for name in packages if f"`{name}/`" not in PAGES["architecture"]] == []


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target if target else page).read_text(errors="replace")
            headings = re.findall(r"(?m)^#+ (.*)", text)
            assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], (page, anchor)


def test_the_example_harness_runs(server, library):
    tool = server.rest("POST", "/learned", content=EXAMPLE.replace("https://library.example", library.url)).json()["id"]
    assert server.run(tool, {"title": "Winter Café"})["result"]["shelf"] == "SH4407"


def test_the_example_write_runs(trusted, desk):
    rest = re.search(r"## Writing\n+```yaml\n(.*?)```", PAGES["harness"], re.DOTALL)[1]
    source = f"{EXAMPLE.partition('slots:')[0]}slots: {{customer: {{}}, text: {{}}}}\n{rest}"
    tool = trusted.rest("POST", "/learned", content=source.replace("https://shop.example", desk.url)).json()["id"]
    assert trusted.run(tool, {"customer": "Bo Marsh", "text": "Call back"})["result"] == {"record": desk.notes[0]}


def test_the_example_trace_teaches():
    trace = json.loads(re.search(r"```json\n(.*?)```", PAGES["traces"], re.DOTALL)[1])
    assert compile_recordings([read_trace(trace)], Lesson())[0].harness.examples == {"query": "kettle"}


def in_a_shell(script, site, folder, variables):
    """As typed, but for the site's name."""
    script = script.replace("shop.example", site).replace("teapot", "hollow")
    variables |= {"PATH": f"{Path(sys.executable).parent}:{variables['PATH']}", "no_proxy": "127.0.0.1"}
    ran = subprocess.run(["sh", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_getting_started_works_as_typed(home, library, tmp_path):
    (tmp_path / "search.har").write_text(json.dumps(search_har(library.url)))
    script = "".join(example("getting-started", "sh", place) for place in range(3)).replace("kettle", "'silent river'")
    try:
        said = in_a_shell(script, library.url.removeprefix("http://"), tmp_path, environment(home, allow_hosts=""))
    finally:
        command(home, "stop")
    assert re.search(r"(?s)claude mcp add.*Hollow Café.*/console/enter/.*Stopped", said)


def test_the_example_request_runs(server, library, home, tmp_path):
    lesson = {"har": search_har(library.url), "inputs": {"query": "silent river"}, "title": "Search the shop"}
    site, script = server.rest("POST", "/learn", json=lesson).json()["site"], example("runs", "sh")
    said = in_a_shell(
        script.replace("http://127.0.0.1:7878", server.url), site, tmp_path, environment(home) | {"KEY": server.key}
    )
    assert json.loads(said)["status"] == "succeeded"


def test_the_example_job_runs(agent, model, home, tmp_path):
    model.script(call("give_up", reason="The shop is shut."))
    script = example("agent", "sh", 1).replace("http://127.0.0.1:7878", agent.url)
    assert '"type":"partial"' in in_a_shell(script, "shop.test", tmp_path, environment(home) | {"KEY": agent.key})


def test_the_three_jobs_work_as_typed(server, shop, desk, tmp_path):
    names = {"ADD_NOTE": teach(server, desk, desk_tasks.add_note), "https://hooks.example": shop.url}
    names |= {"SEARCH": shop.search_tool(server), "PRODUCT": shop.product_tool(server)}

    def typed(language, place=0):
        return re.sub("|".join(names), lambda found: names[found[0]], example("automation", language, place))

    def run(script):
        return in_a_shell(script, "", tmp_path, environment(server.home, api_key=server.key))

    (tmp_path / "notes.csv").write_text(typed("csv"))
    (tmp_path / "log_prices.yaml").write_text(typed("yaml"))
    run(typed("sh", 0) + typed("sh", 1))
    notes = ["Order 0042 is late", "Call back; mornings", "Jade Kettle costs 410", "Iron Kettle costs 420"]
    assert [note["body"] for note in desk.notes] == notes
    assert (tmp_path / "report.csv").read_text().count("succeeded") == 2
    watch, _, show_changes = typed("sh", 2).strip().rpartition("\n")
    schedule_id = run(f"{watch}\necho $ID").split()[-1]
    shop.products[0] = shop.products[0] | {"price": 399}
    fire(server, {"scheduleId": schedule_id})
    assert "399" in run(f"ID={schedule_id}\n{show_changes}") and wait_until(lambda: shop.hooks)
