"""Run the tool whose harness declares a trigger. No model has a part in it."""

import hashlib

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.slots import fit
from capabilities.registry.capability import Capability
from capabilities.runs.request import RunRequest
from mcp_server.daemon.common import root_route
from mcp_server.errors import sanitised
from mcp_server.rest.endpoints import ApiCall, always

_DEADLINE_MS = 5000  # senders give up after about ten seconds, and then send it again


async def _tool_for(call: ApiCall) -> Capability:
    found = await call.core.directory.with_trigger(call.workspace_id, call.id) if call.id == sanitised(call.id) else []
    if not (found := [each for each in found if call.caller.site in (None, each.site)]):
        advice = "A harness declares one as metadata.webhookTrigger."
        raise Problem("not_found", f"No tool has the trigger {sanitised(call.id)}. {advice}")
    if len(found) > 1:
        raise Problem(
            "stale_revision", f"{' and '.join(each.id for each in found)} have that trigger. Leave it on one."
        )
    return found[0]


def _inputs_for(tool: Capability, body: Json) -> Json:
    """Take the tool's inputs from the body, which has fields of the sender's own too."""
    for name, slot in tool.harness.inputs.items():
        if body.get(name) is None and slot.is_required:
            raise Problem("invalid_request", f"The body lacks {name}, which {tool.id} needs.")
        try:
            if body.get(name) is not None:
                fit(slot, body[name])
        except ValueError as error:
            raise Problem("invalid_request", f"{name} {str(error).partition(', not ')[0]}.") from None
    return {name: value for name, value in body.items() if name in tool.harness.inputs}


async def trigger(call: ApiCall) -> Json:
    """Run the tool that has this `webhookTrigger`."""
    tool = await _tool_for(call)
    body = await call.json()
    if not isinstance(body, dict):
        raise Problem("invalid_request", "The body must be a JSON object of the tool's inputs.")
    inputs = _inputs_for(tool, body)
    key = delivery = call.request.headers.get("idempotency-key") or call.request.headers.get("webhook-id")
    if delivery:
        key = "webhook." + hashlib.sha256(f"{call.id} {delivery}".encode()).hexdigest()
    options = {"idempotency_key": key, "deadline_ms": _DEADLINE_MS, "interaction_mode": "unattended"}
    run = await call.core.runner.start(
        call.caller, RunRequest.parse({"capability": tool.id, "input": inputs, **options})
    )
    return {
        "triggered": True,
        "skill": tool.name,
        "body_length": len(await call.request.body()),
        "ignored": [sanitised(name) for name in body if name not in inputs][:100],
        "run": run.describe(call.caller, with_events=False),
    }


ROUTES = [root_route("POST", "/webhook/skill/{id}", trigger, site_key=always, read_key=True)]
