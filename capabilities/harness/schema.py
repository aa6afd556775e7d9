"""The published JSON Schema of the language."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from capabilities.harness.model import API_VERSION, Harness


class _SchemaGenerator(GenerateJsonSchema):
    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        # A node is also a plain object, so "exactly one of" would refuse it.
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def harness_schema() -> dict[str, Any]:
    schema = Harness.model_json_schema(schema_generator=_SchemaGenerator)
    return {"$schema": _SchemaGenerator.schema_dialect, **schema, "title": f"Harness ({API_VERSION})"}
