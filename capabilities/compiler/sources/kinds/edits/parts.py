"""A record and its parts, each with its value in every sample and the binding that reads it in a run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from capabilities.codecs.json import parse_json
from capabilities.codecs.tree import JsonPath, as_text
from capabilities.compiler.graph.step import Step
from capabilities.harness.model import Binding
from capabilities.harness.queries import to_json_path
from capabilities.web.names import plain_name
from vault.recognition import is_credential

_DEEPEST = 4  # anything deeper is another record's


@dataclass(frozen=True, eq=False)
class RecordPart:
    source: Step
    root: Binding
    """Reads the whole record."""
    values: tuple[Any, ...]
    """None where a sample's record lacks it."""
    path: JsonPath = ()
    picks: Mapping[str, Binding] = field(default_factory=dict)
    """The bindings that `root` uses."""
    after: Any = None
    """Its value after the demonstration's write, if a response showed that."""

    @property
    def name(self) -> str:
        return str(self.path[-1]) if self.path else ""

    @property
    def label(self) -> str:
        return ".".join(map(str, self.path)) or "content"

    @property
    def example(self) -> Any:
        return self.values[0]

    @property
    def identity(self) -> object:
        return self.source.number, self.root.json_path, self.root.decoded, self.path

    @property
    def json_path(self) -> str | None:
        return self.root.json_path and self.root.json_path + to_json_path(self.path)[1:]

    @property
    def is_secret(self) -> bool:
        return is_credential(self.name, as_text(self.example))

    def binding(self, **more: object) -> Binding:
        parts = {"json_path": self.json_path, "optional": True, "secret": self.is_secret}
        return self.root.model_copy(update=parts | more)

    def names(self) -> list[str]:
        """Those of any sample."""
        return list(dict.fromkeys(key for each in self.values if isinstance(each, dict) for key in each))

    def child(self, key: str) -> "RecordPart":
        *values, after = (each.get(key) if isinstance(each, dict) else None for each in (*self.values, self.after))
        return replace(self, values=tuple(values), path=(*self.path, key), after=after)

    def child_named(self, name: str) -> "RecordPart | None":
        """The member with this name, in any case style."""
        keys, wanted = self.names(), plain_name(name)
        alike = [name] if name in keys else [key for key in keys if wanted and plain_name(key) == wanted]
        return self.child(alike[0]) if alike else None

    def decoded(self) -> "RecordPart":
        """The object in it, if it is a text with JSON."""
        is_json = isinstance(self.example, str) and self.example.startswith("{")
        if not is_json or self.root.decoded or (self.root.each and not self.root.form):
            return self
        values = tuple(parse_json(as_text(each) or "{}") for each in self.values)
        if not all(isinstance(each, dict) for each in values):
            return self
        root = self.root.model_copy(update={"decoded": self.json_path, "json_path": "$"})
        return RecordPart(self.source, root, values, (), self.picks)

    def members(self) -> Iterator["RecordPart"]:
        """Every part inside, down to the lists."""
        opened = self.decoded()
        if opened is not self:
            yield opened
        for key in opened.names() if len(opened.path) < _DEEPEST else ():
            yield (child := opened.child(key))
            yield from child.members()
