"""A capability as a tool: the same words and arguments over MCP and REST."""

from capabilities.basics import Json
from capabilities.harness.slots import input_schema
from capabilities.registry.capability import Capability
from capabilities.registry.discovery.ranking import is_same_site
from capabilities.runs.request import RunRequest
from capabilities.web.text import excerpt
from capabilities.web.urls import site_of

_TEXTS: Json = {"type": "array", "items": {"type": "string"}}
_OPTIONS: dict[str, Json] = {
    "select": _TEXTS | {"description": 'Keep only these parts of the result, e.g. ["items[].{name,price}"].'},
    "accountRefs": _TEXTS
    | {"description": "Which login to use, by its vault:// ref or its label, if there are several."},
    "idempotencyKey": {"type": "string", "description": "Any new text. A call that repeats it gets the first run."},
    "authorizationRef": {"type": "string", "description": "A grant from the operator, which stands for approval."},
}


def run_request(capability: Capability, arguments: Json, **more: object) -> RunRequest:
    inputs = dict(arguments)
    options = {name: inputs.pop(name, None) for name in _OPTIONS if name not in capability.harness.slots}
    return RunRequest.parse({"capability": capability.id, "input": inputs, **options, **more})


def description_of(capability: Capability) -> str:
    """What another workspace wrote is marked as theirs, and where the inputs go is said whatever they wrote."""
    harness, own_words = capability.harness, capability.description.rstrip(".")
    others = sorted({site_of(url) for url in harness.urls if not is_same_site(site_of(url), capability.site)})
    said = (
        f"Its publisher says: {excerpt(own_words, 400)}"
        if capability.is_public and not capability.source
        else own_words
    )
    said += f". {'Writes to' if harness.writes else 'Reads'} {capability.site}"
    said += f", through {', '.join(others)}" * bool(others) + ", signed in" * bool(harness.sign_in) + "."
    said += " It runs in a browser, which takes seconds." * harness.is_rendered
    if capability.quarantine:
        said += (
            f" It is quarantined{' until it works again' if capability.is_public else ', and has to be taught again'}."
        )
    outline = capability.result_outline
    return said + f" The result has, in the site's own names: {outline}." * bool(outline)


def input_schema_of(capability: Capability) -> Json:
    harness = capability.harness
    schema = input_schema(harness.inputs)
    of_writes = ["idempotencyKey", "authorizationRef"] if harness.writes else []
    for name in ("select", *of_writes, *(["accountRefs"] if harness.sign_in else ())):
        schema["properties"].setdefault(name, _OPTIONS[name])
    return schema


def output_schema_of(capability: Capability) -> Json:
    """It holds for every status, and for a refused call."""
    text = {"type": "string"}
    properties = {
        "runId": text,
        "status": text,
        "verified": {"type": "boolean"},
        "result": {"type": ["object", "null"], **capability.result_schema},
        "error": {"type": ["object", "null"], "properties": {"code": text, "message": text}},
    }
    return {"type": "object", "properties": properties}
