"""A run's events, in words."""

import json

from capabilities.basics import Json
from capabilities.runs.run import Event, Run
from capabilities.web.text import excerpt
from mcp_server.console.responses import duration


def _said(event: Event) -> str:
    said = event.payload
    match event.type:
        case "RunAccepted":
            return f"Begun by {event.actor}"
        case "PackagePinned":
            return f"Uses revision {said['harnessRevision']} of {said['capabilityId']}"
        case "DispatchStarted":
            return f"{said['method']} {said['url']}"
        case "ObservationRecorded":
            return f"The site answered {said['status']}, with {said['bytes']:,} bytes"
        case "BindingResolved":
            return f"Found {said['binding']}" + (f": {excerpt(str(said['value']), 100)}" if "value" in said else "")
        case "OperationIntentRecorded":
            return f"Stored the intent to write ({said['operation']})"
        case "RequirementIssued":
            return f"Waits for {said['kind']}"
        case "RequirementAnswered":
            return f"The question was {said['state']} by {event.actor}"
        case "OutcomeVerified":
            return f"Checked the outcome ({said['checks']} held)"
        case "CaptureRecorded":
            return f"Spent {duration(said['browserMs'])} in a browser"
        case "RunFinalized":
            return f"Ended as {said['status']}" + (f" ({said['code']})" if "code" in said else "")
    return str(said.get("reason") or f"{event.type}: {json.dumps(said, ensure_ascii=False)}")


def timeline_of(run: Run) -> list[Json]:
    """A value is worked out for each request that takes it, and is listed once."""
    lines: list[Json] = []
    for event in run.events:
        text = _said(event)
        if event.type != "BindingResolved" or all(line["text"] != text for line in lines):
            lines.append({"after": duration(event.at - run.created_at), "text": text})
    return lines
