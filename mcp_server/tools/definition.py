"""What a built-in tool is, and how it is listed."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.errors import only_reads

# A refusal names the limit, so the list need not.
_OMITTED_KEYWORDS = (
    "title",
    "$ref",
    "$defs",
    "maxLength",
    "minLength",
    "maxItems",
    "maxProperties",
    "minItems",
    "minimum",
    "maximum",
    "exclusiveMaximum",
    "additionalProperties",
    "pattern",
)


@dataclass(frozen=True)
class BuiltInTool:
    name: str
    """Dotted, as in the specification."""
    description: str
    arguments: type[Arguments]
    handler: Callable[[Core, Caller, Any], Awaitable[Json]]
    read_only: bool = False
    destructive: bool = False
    read_key: bool | Callable[[Any], bool] = False
    """Whether a key that only reads may call it, or with which arguments. It may change only that key's own runs."""
    unlisted: tuple[str, ...] = ()
    """Arguments that are accepted, but not worth a model's attention."""
    undescribed: tuple[str, ...] = ()
    """Arguments that another tool's description explains."""
    hosted: tuple[str, ...] = ()
    """Arguments that calls written for the hosted Unbrowse send. They are listed only with ?tools=all."""
    summary: str = ""
    """For the manual, where the description's first sentence would not tell a person what the tool does."""

    def admit(self, caller: Caller, arguments: Arguments) -> None:
        if caller.only_reads and not (self.read_key(arguments) if callable(self.read_key) else self.read_key):
            raise only_reads()

    @cached_property
    def input_schema(self) -> Json:
        return self._schema_without((*self.unlisted, *self.hosted))

    @cached_property
    def hosted_input_schema(self) -> Json:
        return self._schema_without(self.unlisted)

    def _schema_without(self, unlisted: tuple[str, ...]) -> Json:
        schema = schema_of(self.arguments, unlisted)
        for name in self.undescribed:
            del schema["properties"][name]["description"]
        return schema


def schema_of(arguments: type[Arguments], unlisted: tuple[str, ...] = ()) -> Json:
    schema = arguments.model_json_schema()
    flat = _flattened(schema, schema.get("$defs", {}))
    flat.pop("description", None)
    return flat | {"properties": {name: each for name, each in flat["properties"].items() if name not in unlisted}}


def _flattened(schema: Json, definitions: Json) -> Json:
    """Drop references, nullable unions and generated titles, which some clients refuse and all pay for."""
    choices = [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]
    if len(choices) == 1:
        schema = {key: value for key, value in schema.items() if key != "anyOf"} | choices[0]
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    flat = {key: value for key, value in schema.items() if key not in _OMITTED_KEYWORDS and value is not None}
    if not flat.get("default"):  # none, 0 and false go without saying
        flat.pop("default", None)
    if "items" in flat:
        flat["items"] = _flattened(flat["items"], definitions)
    if "properties" in flat:
        flat["properties"] = {name: _flattened(each, definitions) for name, each in flat["properties"].items()}
    return flat
