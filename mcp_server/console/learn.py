"""The console's page for learning from a recording, and its files."""

from starlette.responses import JSONResponse, Response

from capabilities.basics import CONSOLE_PATH, Json
from capabilities.errors import Problem
from capabilities.learning.jobs import ProgressFile
from capabilities.learning.lessons import LearnRequest
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.tools import path_of
from mcp_server.rest import files


def _inputs_in(lines: str) -> dict[str, str]:
    inputs: dict[str, str] = {}
    for line in filter(str.strip, lines.splitlines()):
        name, equals, value = (part.strip() for part in line.partition("="))
        if not (name and equals and value) or name in inputs:
            raise Problem("invalid_request", f"{line[:80]!r} is not a new name=value. Give one input on each line.")
        inputs[name] = value
    return inputs


async def show_form(visit: PageRequest) -> Response:
    return visit.show("learn.html")


async def learn(visit: PageRequest) -> Response:
    form, core = visit.form, visit.core
    said = {name: form.get(name) for name in ("title", "goal", "effect")}
    given = {"inputs": _inputs_in(form.get("inputs", "")), "fileIds": form.get("recordings", "").split()}
    lesson = dict(LearnRequest.parse(said | given))

    async def work(progress: ProgressFile) -> Json:
        return {"page": CONSOLE_PATH + path_of((await core.learner.learn_upload(visit.caller, lesson, progress)).id)}

    return JSONResponse(
        core.learning_jobs.describe(visit.workspace_id, core.learning_jobs.start(visit.workspace_id, work))
    )


async def follow(visit: PageRequest) -> Response:
    return JSONResponse(visit.core.learning_jobs.describe(visit.workspace_id, visit.id))


async def upload(visit: PageRequest) -> Response:
    return JSONResponse(await files.upload(visit.within(_workspace_named(visit))))


async def download(visit: PageRequest) -> Response:
    return await files.download(visit.within(_workspace_named(visit)))


def _workspace_named(visit: PageRequest) -> str:
    """The owner may be looking at a run of any workspace."""
    if (workspace_id := visit.request.path_params["workspace"]) not in visit.workspaces:
        raise Problem("not_found", "There is no such workspace.")
    return str(workspace_id)


ROUTES = [
    page("GET", "/learn", show_form),
    page("POST", "/learn", learn),
    page("GET", "/learn/{id}", follow),
    page("POST", "/files/{workspace}", upload),
    page("GET", "/files/{workspace}/{id}", download),
]
