"""The published JSON Schema of the language."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from capabilities.harness.model import API_VERSION, Harness
from capabilities.harness.values import Node


@cache
def _field_docstrings(module: str) -> dict[tuple[str, str], str]:
    """By class and field. Pydantic's `use_attribute_docstrings` would parse the source at every start."""
    found = {}
    for model in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(model, ast.ClassDef):
            for statements in pairwise(model.body):
                match statements:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                        found[model.name, name] = " ".join(text.split())
    return found


class _SchemaGenerator(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described, model = super().model_schema(schema), schema["cls"]
        for owner in reversed([base for base in model.__mro__ if issubclass(base, Node)]):
            docstrings = _field_docstrings(owner.__module__)
            for name, field in owner.model_fields.items():
                if text := docstrings.get((owner.__name__, name)):
                    described["properties"][field.alias or name]["description"] = text
        return described

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        # A node is also a plain object, so "exactly one of" would refuse it.
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def harness_schema() -> dict[str, Any]:
    schema = Harness.model_json_schema(schema_generator=_SchemaGenerator)
    return {"$schema": _SchemaGenerator.schema_dialect, **schema, "title": f"Harness ({API_VERSION})"}
