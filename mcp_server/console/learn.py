"""The console's page for learning from a recording, and its files."""

from starlette.responses import JSONResponse, Response

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.learning.jobs import ProgressFile
from capabilities.learning.lessons import LearnRequest
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.tools import path_after_teaching
from mcp_server.rest import files

_WHERE_TO_ANSWER = "Say which under “Does it change the site?”, and press Learn again."


def _inputs_in(lines: str) -> dict[str, str]:
    inputs: dict[str, str] = {}
    for line in filter(str.strip, lines.splitlines()):
        name, equals, value = (part.strip() for part in line.partition("="))
        if not (name and equals and value) or name in inputs:
            raise Problem("invalid_request", f"{line[:80]!r} is not a new name=value. Give one input on each line.")
        inputs[name] = value
    return inputs


async def show_form(call: PageRequest) -> Response:
    return call.show("learn.html")


async def learn(call: PageRequest) -> Response:
    form, core = call.form, call.core
    texts = {name: form.get(name) for name in ("title", "goal", "effect")}
    given = {"inputs": _inputs_in(form.get("inputs", "")), "fileIds": form.get("recordings", "").split()}
    lesson = dict(LearnRequest.parse(texts | given))

    async def work(progress: ProgressFile) -> Json:
        try:
            learned = await core.learner.learn_upload(call.caller, lesson, progress)
        except Problem as problem:
            if problem.code == "not_a_read":
                raise Problem(problem.code, f"{problem.message}\n{_WHERE_TO_ANSWER}") from None
            raise
        return {"page": call.console + path_after_teaching(learned)}

    return JSONResponse(
        core.learning_jobs.describe(call.workspace_id, core.learning_jobs.start(call.workspace_id, work))
    )


async def follow(call: PageRequest) -> Response:
    return JSONResponse(call.core.learning_jobs.describe(call.workspace_id, call.id))


async def upload(call: PageRequest) -> Response:
    return JSONResponse(await files.upload(call))


async def download(call: PageRequest) -> Response:
    return await files.download(call)


ROUTES = [
    page("GET", "/learn", show_form),
    page("POST", "/learn", learn),
    page("GET", "/learn/{id}", follow),
    page("POST", "/files", upload),
    page("GET", "/files/{id}", download),
]
