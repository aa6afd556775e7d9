"""Routes for learning, and for what has been learned."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator
from starlette.responses import JSONResponse, Response

from capabilities.basics import Arguments, Json
from capabilities.harness.input_changes import InputChanges
from capabilities.harness.schema import harness_schema
from capabilities.learning.jobs import ProgressFile
from capabilities.learning.lessons import LearnRequest, OutputExample
from mcp_server.rest.endpoints import YAML, ApiCall, Contract, route
from unbrowse_client import shapes


class _Change(Arguments):
    title: str | None = Field(default=None, max_length=200)
    outputs: OutputExample = None
    inputs: InputChanges | None = None

    @model_validator(mode="after")
    def _is_one_change(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("give one of `title`, `outputs` and `inputs`")
        return self


class _LearnedQuery(Arguments):
    limit: int | None = Field(default=None, ge=1, le=1000, description="Without it, all come at once.")
    cursor: str | None = Field(default=None, description="The `nextCursor` of the page before.")


class _UpdateQuery(Arguments):
    ignores_unknown_fields = True

    base_revision: int | None = Field(
        default=None, ge=1, lt=1 << 31, description="The revision that was edited. If there is a newer one, 409."
    )


class _Rollback(Arguments):
    revision: int | None = Field(default=None, ge=1, lt=1 << 31)


async def learn(call: ApiCall) -> Json | Response:
    core, workspace_id = call.core, call.workspace_id
    upload = await core.files.spool.add(workspace_id, "", call.request.stream())
    if "respond-async" not in call.request.headers.get("prefer", "").lower():
        return await core.views.describe(workspace_id, await core.learner.learn_upload(call.caller, upload))

    async def work(progress: ProgressFile) -> Json:
        return await core.views.describe(workspace_id, await core.learner.learn_upload(call.caller, upload, progress))

    job_id = core.learning_jobs.start(workspace_id, work)
    headers = {"Location": f"/api/v1/learn/{job_id}", "Preference-Applied": "respond-async"}
    return JSONResponse(core.learning_jobs.describe(workspace_id, job_id), 202, headers)


async def get_job(call: ApiCall) -> Json:
    return call.core.learning_jobs.describe(call.workspace_id, call.id)


async def explain(call: ApiCall) -> Json:
    return await call.core.editor.explain(call.workspace_id, call.id)


async def update(call: ApiCall) -> Json:
    seen = None
    if number := _UpdateQuery.parse(call.query).base_revision:
        seen = replace(await call.core.catalog.own(call.workspace_id, call.id), revision=number)
    updated = await call.core.editor.update(call.caller, call.id, await call.request.body(), based_on=seen)
    return await call.core.views.describe(call.workspace_id, updated)


async def rename(call: ApiCall) -> Json:
    """It also makes the other changes. An operation of OpenAPI is named after its handler, so the name stays."""
    core, change = call.core, _Change.parse(await call.json())
    if change.outputs is not None:
        changed = await core.narrower.narrow(call.caller, call.id, change.outputs)
    elif change.inputs is not None:
        changed = await core.editor.change_inputs(call.workspace_id, call.id, change.inputs)
    else:
        changed = await core.editor.rename(call.workspace_id, call.id, change.title or "")
    return await core.views.describe(call.workspace_id, changed)


async def roll_back(call: ApiCall) -> Json:
    number = _Rollback.parse(await call.json()).revision
    return await call.core.views.describe(
        call.workspace_id, await call.core.editor.roll_back(call.workspace_id, call.id, number)
    )


async def relearn(call: ApiCall) -> Json:
    return await call.core.views.describe(call.workspace_id, await call.core.learner.relearn(call.caller, call.id))


async def import_harness(call: ApiCall) -> Json:
    capability = await call.core.learner.import_harness(call.caller, await call.request.body())
    return await call.core.views.describe(call.workspace_id, capability)


async def list_learned(call: ApiCall) -> Json:
    asked = _LearnedQuery.parse({name: call.query.get(name) for name in ("limit", "cursor")})
    learned, following = await call.core.catalog.all(call.workspace_id), None
    if asked.limit or asked.cursor:
        rest = sorted((each for each in learned if each.id > (asked.cursor or "")), key=lambda each: each.id)
        learned = rest[: asked.limit]
        following = learned[-1].id if len(rest) > len(learned) else None
    described = [await call.core.views.describe(call.workspace_id, each, with_notes=False) for each in learned]
    return {"capabilities": described} | ({"nextCursor": following} if following else {})


async def get_capability(call: ApiCall) -> Json:
    return await call.core.views.describe(call.workspace_id, await call.core.catalog.get(call.workspace_id, call.id))


async def look_up_capability(call: ApiCall) -> Json:
    return await get_capability(call)  # an operation of OpenAPI is named after its handler


async def forget(call: ApiCall) -> Json:
    return {"removed": await call.core.catalog.remove(call.workspace_id, call.id)}


async def export_harness(call: ApiCall) -> Response:
    return Response((await call.core.catalog.get(call.workspace_id, call.id)).yaml, media_type=YAML)


async def get_trace(call: ApiCall) -> Response:
    return Response(await call.core.learner.trace(call.workspace_id, call.id), media_type="application/json")


async def get_schema(call: ApiCall) -> Json:
    return harness_schema()


_LEARNING = Contract(
    "Learn from recordings",
    shapes.Capability,
    LearnRequest,
    headers=("Prefer",),
    status=201,
    also_gives=((202, shapes.Job),),
)
_ONE = shapes.Capability
ROUTES = [
    route("POST", "/learn", learn, _LEARNING),
    route("GET", "/learn/{id}", get_job, Contract("Follow a lesson", shapes.Job)),
    route("POST", "/learned", import_harness, Contract("Import a harness", _ONE, YAML, status=201)),
    route(
        "GET",
        "/learned",
        list_learned,
        Contract("List the workspace's own capabilities", shapes.Learned, query=_LearnedQuery),
    ),
    route("GET", "/learned/{id}", get_capability, Contract("Get a capability", _ONE)),
    route("GET", "/capabilities/{id}", look_up_capability, Contract("Get a capability, own or public", _ONE)),
    route("DELETE", "/learned/{id}", forget, Contract("Delete a capability", shapes.Removed)),
    route("GET", "/learned/{id}/harness.yaml", export_harness, Contract("Get a capability's harness", YAML)),
    route(
        "PUT",
        "/learned/{id}/harness.yaml",
        update,
        Contract("Replace a capability's harness", _ONE, YAML, query=_UpdateQuery),
    ),
    route("GET", "/learned/{id}/explanation", explain, Contract("Explain a capability", shapes.Explanation)),
    route(
        "PATCH",
        "/learned/{id}",
        rename,
        Contract("Rename a capability, or change its outputs or inputs", _ONE, _Change),
    ),
    route("POST", "/learned/{id}/rollback", roll_back, Contract("Bring an earlier revision back", _ONE, _Rollback)),
    route("POST", "/learned/{id}/relearn", relearn, Contract("Learn a capability again from its trace", _ONE)),
    route("GET", "/traces/{id}", get_trace, Contract("Get a stored trace", shapes.Object)),
    route("GET", "/harness.schema.json", get_schema, Contract("Get the JSON Schema of harnesses", shapes.Object)),
]
