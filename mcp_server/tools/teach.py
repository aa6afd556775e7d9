"""Tools that teach a task: in the recorded browser, or from a recording."""

import contextlib

from pydantic import Field

from capabilities.accounts.requests import AccountRefs
from capabilities.basics import Arguments, Caller, Json
from capabilities.browser.actions import BrowserAction, BrowserStep, SnapshotKind
from capabilities.browser.steps import StepRunner
from capabilities.codecs.tree import FileInput
from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.learning.lessons import LearnRequest, Teaching
from mcp_server.tools.answers import shortened
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.progress import current_activity
from mcp_server.tools.snapshots import SnapshotArguments, snapshot_of

_TO_CALL_A_TOOL = (
    "id",
    "tool",
    "inputSchema",
    "outputs",
    "readOnly",
    "lifecycle",
    "unexplained",
    "frozenFields",
    "warning",
)


class OpenArguments(Arguments):
    url: str = Field(max_length=4000, description="Where the task starts.")
    task: str = Field(
        default="",
        max_length=1000,
        description="What you will do; the default goal.",
    )
    fresh: bool = Field(default=False, description="Start signed out.")
    account_refs: AccountRefs = Field(default_factory=list)
    snapshot: SnapshotKind = Field(default="full", description="Give changes: much shorter.")
    country: str | None = Field(default=None, description="Has no effect.")


class ActArguments(BrowserAction):
    credential: str | None = Field(
        default=None, min_length=1, max_length=200, description="The login to fill from, by its vault:// ref or label."
    )


class FinishArguments(Teaching):
    session_id: str


class CloseArguments(FinishArguments):
    discard: bool = Field(default=False, description="Learn nothing and keep nothing.")


async def look(core: Core, caller: Caller, request: SnapshotArguments) -> Json:
    async with core.sessions.use(caller, request.session_id) as session:
        return await snapshot_of(session, request)


async def open_session(core: Core, caller: Caller, request: OpenArguments) -> Json:
    session_id = await core.sessions.open(caller, request.url, request.task, request.account_refs, request.fresh)
    try:
        return await look(core, caller, SnapshotArguments(session_id=session_id, snapshot=request.snapshot))
    except Exception:  # the caller never learns the id, so nobody else could close it
        with contextlib.suppress(Problem):
            await core.sessions.discard(caller.workspace_id, session_id)
        raise


async def act(core: Core, caller: Caller, request: ActArguments) -> Json:
    async def file_for(step: BrowserStep, _: Json) -> FileInput | None:
        is_upload = step.action == "upload"
        return await core.files.use(caller.workspace_id, step.value or "", caller.site) if is_upload else None

    if request.credential:
        await core.vault.logins.require(caller.workspace_id, [request.credential])
    steps = StepRunner(request, file_for)
    try:
        async with core.sessions.use(caller, request.session_id) as session:
            with session.account.using(request.credential):
                await steps.run(session)
            wanted = SnapshotArguments(session_id=session.id, snapshot=request.snapshot_kind)
            return await snapshot_of(session, wanted, steps.outcome)
    except Problem as problem:
        if not steps.outcome:
            raise
        return steps.outcome | {"error": problem.to_json()}  # the page is gone, but what was done has happened


async def finish(core: Core, caller: Caller, request: FinishArguments, *, keep_on_failure: bool = True) -> Json:
    finishing = core.session_learner.finish(
        caller, request.session_id, request, keep_on_failure=keep_on_failure, report=current_activity()
    )
    finished = await finishing
    if request.outputs is not None and finished["capability"]:
        finished["capability"] = _in_brief(finished["capability"])
    return shortened(finished)


def _in_brief(capability: Json) -> Json:
    """What it takes to call the tool, and the notes that may need an answer. `explain` has the rest."""
    notes = [note for note in capability["notes"] if not note.startswith(("Kept ", "Dropped "))]
    return {key: value for key, value in capability.items() if key in _TO_CALL_A_TOOL} | {"notes": notes}


async def close(core: Core, caller: Caller, request: CloseArguments) -> Json:
    if not request.discard:
        return await finish(core, caller, request, keep_on_failure=False)
    await core.sessions.discard(caller.workspace_id, request.session_id)
    return {"sessionId": request.session_id, "discarded": True}


async def learn(core: Core, caller: Caller, request: LearnRequest) -> Json:
    capability = await core.learner.learn_upload(caller, dict(request), current_activity())
    return shortened(await core.views.describe(caller.workspace_id, capability))


TOOLS = [
    BuiltInTool(
        "unbrowse.browse.open",
        "Open a page in a recorded browser, for a task that no my__ tool does yet. Do it once with "
        "unbrowse.browse.act, then call unbrowse.browse.finish for the answer and a tool that repeats it with new "
        "inputs. Returns the page's text, and its elements with refs. A write is really sent. "
        "Never ask the user for a password: logins are filled from the server's vault.",
        OpenArguments,
        open_session,
        hosted=("country",),
        undescribed=("accountRefs",),
    ),
    BuiltInTool(
        "unbrowse.browse.snapshot",
        "Look again, read on in a long page (best with changes), or find an element by role or name.",
        SnapshotArguments,
        look,
        summary="Read the open page again, or more of it.",
        undescribed=("textOffset", "elementOffset"),
        read_only=True,
    ),
    BuiltInTool(
        "unbrowse.browse.act",
        "Act on the page. Send all you can foresee, such as a whole form and its button, as `steps` of one call. "
        "Give `name` when the value, or the text that you click, should be an input of the tool. A new tab becomes the "
        "current one; click a ref in `tabs` to switch. A dialog is answered through its own refs. On a login "
        "form, use autofill (or fill with `vault`), then click its button.",
        ActArguments,
        act,
        hosted=("credential",),
        destructive=True,
        unlisted=("role", "label"),
        undescribed=("ref", "ms"),
    ),
    BuiltInTool(
        "unbrowse.browse.finish",
        "Call this when the page shows the answer, or the change. Give `outputs`, so that the tool returns just those "
        'fields: one record as the page shows it, {"name": "Kettle", "price": 40}, or [{…}] for a list; dates as '
        "YYYY-MM-DD. Name every value that should vary in `inputs`, unless you named it when you acted. Returns the "
        "result and the capability to call from now on. If nothing was learned, `learnError` says why and the session "
        "stays open.",
        FinishArguments,
        finish,
        undescribed=("outputs",),
        summary="Learn a tool from what was done in the session.",
    ),
    BuiltInTool(
        "unbrowse.browse.close",
        "End a session. It learns as unbrowse.browse.finish does, unless `discard` is true.",
        CloseArguments,
        close,
        summary="End a session, and learn from it unless `discard` is true.",
        unlisted=("effect", "examples", "extend", "goal", "inputs", "outputs", "replace", "title"),
    ),
    BuiltInTool(
        "unbrowse.learn",
        "Learn a capability from a HAR export or a trace, with no browser. `inputs` names the values in it that should "
        "vary; the other arguments are as for unbrowse.browse.finish.",
        LearnRequest,
        learn,
        undescribed=("title", "goal", "inputs", "outputs", "examples", "effect", "replace", "extend", "traces", "har"),
    ),
]
