"""A run's events, in words."""

import json

from capabilities.basics import Json
from capabilities.runs.run import Event, Run
from capabilities.web.text import excerpt
from mcp_server.console.responses import duration


def _describe(event: Event) -> str:
    payload = event.payload
    match event.type:
        case "RunAccepted":
            return f"Begun by {event.actor}"
        case "PackagePinned":
            return f"Uses revision {payload['harnessRevision']} of {payload['capabilityId']}"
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
            return f"The question was {payload['state']} by {event.actor}"
        case "OutcomeVerified":
            return f"Checked the outcome ({payload['checks']} held)"
        case "CaptureRecorded":
            return f"Spent {duration(payload['browserMs'])} in a browser"
        case "RunFinalized":
            return f"Ended as {payload['status']}" + (f" ({payload['code']})" if "code" in payload else "")
    return str(payload.get("reason") or f"{event.type}: {json.dumps(payload, ensure_ascii=False)}")


def timeline_of(run: Run) -> list[Json]:
    """List the events. A value is listed once, though it is worked out for each request that takes it."""
    lines: list[Json] = []
    for event in run.events:
        text = _describe(event)
        if event.type != "BindingResolved" or all(line["text"] != text for line in lines):
            lines.append({"after": duration(event.at - run.created_at), "text": text})
    return lines
