"""Values: literals and small data nodes. No value is ever evaluated as an expression."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    JsonValue,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    Tag,
    ValidationInfo,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError, PydanticKnownError, core_schema
from typing_extensions import TypeAliasType

from capabilities.codecs import registry

SESSION = "session."
AUTHORED = {"authored": True}
_KEYS_THAT_PYTHON_RESERVES = {"source": "from", "json_path": "json", "json_body": "json", "json_schema": "schema"}
NODE_KEYS = ("slot", "binding", "concat", "sum", "encode", "generate", "literal", "secret")

NamedTransform = Literal[
    "lower", "upper", "title", "slug", "dashes", "underscores", "pluses",
    "urlencode", "urldecode", "querydecode", "base64", "quoted", "single_quoted", "regex",
    "text", "number", "seconds", "segments",
    "crlf", "trim_end", "unicode_slug", "xml", "html", "cdata", "react", "decimal_comma", "decimal_point",
    "file_base64", "file_type", "file_size",
]  # fmt: skip
NAME_PATTERN = r"^[A-Za-z_][A-Za-z0-9_]{0,63}$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Scalar = StrictStr | StrictBool | StrictInt | StrictFloat


@dataclass(frozen=True)
class OneOf:
    """Makes a string field behave as a Literal whose choices come from a registry."""

    choices: Callable[[], Iterable[str]]

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> core_schema.CoreSchema:
        return core_schema.no_info_before_validator_function(self._validate, core_schema.str_schema())

    def __get_pydantic_json_schema__(self, schema: object, handler: object) -> dict[str, Any]:
        return {"enum": list(self.choices()), "type": "string"}

    def _validate(self, given: object) -> object:
        choices = list(self.choices())
        if given not in choices:
            *others, last = map(repr, choices)
            raise PydanticKnownError("literal_error", {"expected": f"{', '.join(others)} or {last}"})
        return given


class Node(BaseModel):
    """Any mapping of the language."""

    model_config = ConfigDict(
        alias_generator=lambda name: _KEYS_THAT_PYTHON_RESERVES.get(name) or to_camel(name),
        validate_by_name=True,
        coerce_numbers_to_str=True,
        extra="forbid",
        frozen=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if info.context is AUTHORED and isinstance(data, dict):
            choices = [field.alias or name for name, field in cls.model_fields.items()]
            if unknown := [key for key in data if key not in choices]:
                raise PydanticCustomError("unknown_keys", "unknown key", {"keys": unknown, "choices": choices})
        return data

    def to_document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class DateFormat(Node):
    """A date, written another way. It is read as `given`, or as YYYY-MM-DD."""

    date: str = Field(min_length=1, max_length=60)
    """A format such as `DD.MM.YYYY`, or `unix_seconds` or `unix_ms`."""
    given: str | None = Field(default=None, max_length=60)
    """The format that the value has, which may include `HH:mm:ss`."""


class Arithmetic(Node):
    """A number, multiplied and then added to: a page as an offset, or a price in cents."""

    times: int = 1
    plus: int = 0
    over: int = Field(default=1, ge=1)
    """What the sum is then divided by. Only that may leave decimals."""


class Lookup(Node):
    """What is sent for each value that a caller may give. For null, the field is left out."""

    lookup: dict[str, str | None] = Field(min_length=1, max_length=300)
    """Its keys are text, so quote `"true"`."""


class IfBlank(Node):
    """What is sent for null or an empty text. The transforms after it are then skipped."""

    if_blank: JsonValue


class Pick(Node):
    """A part of an object, or of each in a list: one JSONPath's value, or a new object with a path for each key."""

    pick: str | dict[str, str]


class Join(Node):
    """A list's items as one text."""

    join: str


class EndWith(Node):
    """A text with this at its end, unless it is empty or ends so already."""

    end_with: str = Field(min_length=1, max_length=100)


class Entry(Node):
    """A list with one entry added or removed. With `separator`, the list is a text."""

    add: "Value | None" = None
    remove: "Value | None" = None
    by: str = "$"
    """The JSONPath of what is compared in each entry."""
    separator: str = Field(default="", max_length=100)
    first: bool = False
    """Add at the front."""
    unique: bool = False
    """An entry that is there already is not added again."""


_TRANSFORM_KEYS = {
    "ifBlank": IfBlank, "if_blank": IfBlank, "pick": Pick, "join": Join, "endWith": EndWith, "end_with": EndWith,
    "add": Entry, "remove": Entry,
}  # fmt: skip


def _transform_kind(value: Any) -> str:
    for key, kind in _TRANSFORM_KEYS.items():
        if isinstance(value, kind) or (isinstance(value, dict) and key in value):
            return f"<{kind.__name__}>"
    if isinstance(value, Lookup) or (isinstance(value, dict) and "lookup" in value):
        return "<lookup>"
    if isinstance(value, DateFormat) or (isinstance(value, dict) and value.keys() & {"date", "given"}):
        return "<date>"
    return "<arithmetic>" if isinstance(value, Arithmetic | dict) else "<name>"


Transform = Annotated[
    Annotated[NamedTransform, Tag("<name>")]
    | Annotated[DateFormat, Tag("<date>")]
    | Annotated[Lookup, Tag("<lookup>")]
    | Annotated[Arithmetic, Tag("<arithmetic>")]
    | Annotated[IfBlank, Tag("<IfBlank>")]
    | Annotated[Pick, Tag("<Pick>")]
    | Annotated[Join, Tag("<Join>")]
    | Annotated[EndWith, Tag("<EndWith>")]
    | Annotated[Entry, Tag("<Entry>")],
    Discriminator(_transform_kind),
]


class SlotValue(Node):
    """One of the caller's inputs."""

    slot: str
    via: tuple[Transform, ...] = ()


class BindingValue(Node):
    """Something read from an earlier response."""

    binding: str
    via: tuple[Transform, ...] = ()
    spread: bool = False
    """Its items or members stand in its place, in the list or the mapping around it."""
    omit_blank: bool = False
    """If it is blank, its field is left out."""


class SecretValue(Node):
    """Something from the vault: a field of the login, or `session.NAME` for a token that the sign-in gave."""

    secret: str
    """`session.NAME` is what the site's pages sent to this origin in the header or field NAME, scheme and all. A
    session without it sends no such header, and a login with only an API token sends that, in `authorization` after
    `Bearer`."""
    via: tuple[Transform, ...] = ()


class Concat(Node):
    """Several values joined as text."""

    concat: tuple["Value", ...] = Field(min_length=1)
    via: tuple[Transform, ...] = ()


class Sum(Node):
    """Several numbers added up."""

    sum: tuple["Value", ...] = Field(min_length=1)
    via: tuple[Transform, ...] = ()


class Encode(Node):
    """Structured data written out as text, to stand inside another value."""

    encode: Annotated[str, OneOf(registry.text_codecs)]
    """The format. `bytes` takes base64."""
    value: "Data"
    via: tuple[Transform, ...] = ()


class Generate(Node):
    """A value made afresh for each request."""

    generate: Literal["unix_seconds", "unix_ms", "iso_utc", "today", "uuid", "token"]
    """`today` goes by the server's clock."""
    offset: int = Field(default=0, ge=-(10**10), le=10**10)
    """Seconds to add to the clock."""
    like: str = Field(default="", max_length=100)
    """A token is as long as this one, and hexadecimal if it is."""
    shared: str | None = None
    """Values with the same name here are made once for the run."""
    via: tuple[Transform, ...] = ()


class LiteralKeys(Node):
    """An object whose keys are the site's own, though one of them is a word of this language."""

    literal: dict[str, "Data"]


def _value_kind(value: Any) -> str | None:
    if isinstance(value, Node):
        return f"<{next(iter(type(value).model_fields))}>"
    if isinstance(value, dict):
        return next((f"<{key}>" for key in NODE_KEYS if key in value), "<object>")
    if isinstance(value, list):
        return "<list>"
    return "<null>" if value is None else "<scalar>"


def _by_kind(expected: str) -> Discriminator:
    return Discriminator(_value_kind, custom_error_type="not_a_value", custom_error_message=f"expected {expected}")


_A_VALUE = "text, a number, a boolean, or a mapping with one of: slot, binding, secret, concat, sum, encode, generate"
_Values = (
    Annotated[Scalar, Tag("<scalar>")]
    | Annotated[SlotValue, Tag("<slot>")]
    | Annotated[BindingValue, Tag("<binding>")]
    | Annotated[SecretValue, Tag("<secret>")]
    | Annotated[Concat, Tag("<concat>")]
    | Annotated[Sum, Tag("<sum>")]
    | Annotated[Encode, Tag("<encode>")]
    | Annotated[Generate, Tag("<generate>")]
)
Value = TypeAliasType("Value", Annotated[_Values, _by_kind(_A_VALUE)])
Parameter = TypeAliasType(
    "Parameter",
    Annotated[
        _Values | Annotated[list[Value], Tag("<list>")] | Annotated[None, Tag("<null>")],
        _by_kind(f"a list of values, or {_A_VALUE}"),
    ],
)
if TYPE_CHECKING:  # mypy cannot follow a recursive TypeAliasType
    Data: TypeAlias = Value | LiteralKeys | list["Data"] | dict[str, "Data"] | None
else:
    Data = TypeAliasType(
        "Data",
        Annotated[
            _Values
            | Annotated[LiteralKeys, Tag("<literal>")]
            | Annotated[list["Data"], Tag("<list>")]
            | Annotated[dict[str, "Data"], Tag("<object>")]
            | Annotated[None, Tag("<null>")],
            _by_kind("JSON data"),
        ],
    )
for _model in (Entry, SlotValue, BindingValue, SecretValue, Concat, Sum, Encode, Generate, LiteralKeys):
    _model.model_rebuild()

KeyPath = tuple[str | int, ...]
LintError = tuple[KeyPath, str]
"""A place in a harness, and what is wrong there."""


def walk(thing: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node]]:
    """Every node in a part of a harness, with the keys that lead to it."""
    if isinstance(thing, Node):
        yield path, thing
        for name, field in type(thing).model_fields.items():
            yield from walk(getattr(thing, name), (*path, field.alias or name))
    elif isinstance(thing, dict):
        for key, value in thing.items():
            yield from walk(value, (*path, key))
    elif isinstance(thing, list | tuple):
        for index, value in enumerate(thing):
            yield from walk(value, (*path, index))


def _nodes_in(thing: object) -> Iterator[Node]:
    """Like `walk`, without the paths, which cost most of its time. Each signed-in run asks for its secrets."""
    pending = [thing]
    while pending:
        if isinstance(thing := pending.pop(), dict):
            pending += thing.values()
        elif isinstance(thing, list | tuple):
            pending += thing
        elif isinstance(thing, Node):
            yield thing
            pending += vars(thing).values()


def slots_in(thing: object) -> set[str]:
    return {node.slot for node in _nodes_in(thing) if isinstance(node, SlotValue)}


def secrets_in(thing: object) -> set[str]:
    return {node.secret for node in _nodes_in(thing) if isinstance(node, SecretValue)}


def bindings_in(thing: object) -> set[str]:
    return {node.binding for node in _nodes_in(thing) if isinstance(node, BindingValue)}
