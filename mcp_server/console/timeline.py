"""A run's events, in words."""

import json
from collections.abc import Mapping

from capabilities.basics import Json
from capabilities.runs.run import Event, Run
from capabilities.web.text import excerpt
from mcp_server.console.responses import duration


def _describe(event: Event, names: Mapping[str, str]) -> str:
    payload, actor = event.payload, names.get(event.actor, event.actor)
    match event.type:
        case "RunAccepted":
            return f"Begun by {actor}"
        case "PackagePinned":
            tool = names.get(payload["capabilityId"], payload["capabilityId"])
            return f"Uses revision {payload['harnessRevision']} of {tool}"
        case "DispatchStarted":
            return f"{payload['method']} {payload['url']}"
        case "ObservationRecorded":
            return f"The site answered {payload['status']}, with {payload['bytes']:,} bytes"
        case "BindingResolved":
            return f"Found {payload['binding']}" + (
                f": {excerpt(str(payload['value']), 100)}" if "value" in payload else ""
            )
        case "OperationIntentRecorded":
            return f"Stored the intent to write ({payload['operation']})"
        case "RequirementIssued":
            return f"Waits for {payload['kind']}"
        case "RequirementAnswered":
            return f"The question was {payload['state']} by {actor}"
        case "OutcomeVerified":
            return f"Checked the outcome ({payload['checks']} held)"
        case "CaptureRecorded":
            return f"Spent {duration(payload['browserMs'])} in a browser"
        case "RunFinalized":
            return f"Ended as {payload['status']}" + (f" ({payload['code']})" if "code" in payload else "")
    return str(payload.get("reason") or f"{event.type}: {json.dumps(payload, ensure_ascii=False)}")


def timeline_of(run: Run, names: Mapping[str, str]) -> list[Json]:
    """List the events, with `names` for ids. A value is listed once, though each request works it out anew."""
    lines: list[Json] = []
    for event in run.events:
        text = _describe(event, names)
        if event.type != "BindingResolved" or all(line["text"] != text for line in lines):
            lines.append({"after": duration(event.at - run.created_at), "text": text})
    return lines
