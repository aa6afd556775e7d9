"""Print the TypeScript SDK's shapes.ts, from the shapes that the server's OpenAPI document is made of."""

import json
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from typing_extensions import is_typeddict

from unbrowse_client import shapes

_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Any: "any"}
# JavaScript has these names already.
_RENAMED = {"Error": "ErrorAnswer", "Event": "RunEvent", "File": "StoredFile", "Option": "Choice"}


def typescript(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " | ".join(map(json.dumps, parts))
    if origin in (Union, UnionType):
        return " | ".join(map(typescript, parts))
    if origin is list:
        return f"{typescript(parts[0])}[]"
    if origin is dict:
        return f"Record<string, {typescript(parts[1])}>"
    return _PLAIN.get(kind) or _RENAMED.get(kind.__name__, kind.__name__)


print("// Made by scripts/sdk_types.py. Times are Unix milliseconds.")
for shape in filter(is_typeddict, vars(shapes).values()):
    bases = [base for base in shape.__orig_bases__ if is_typeddict(base)]
    inherited = {name for base in bases for name in base.__annotations__}
    print(f"\nexport interface {typescript(shape)}{''.join(f' extends {typescript(base)}' for base in bases)} {{")
    for name, kind in get_type_hints(shape).items():
        if name not in inherited:
            optional = "?" if name in shape.__optional_keys__ else ""
            print(f"  {name}{optional}: {typescript(kind)};")
    print("}")
