"""Write our export, and read ours, mem0's and Zep's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from capabilities.basics import Json, now_ms
from capabilities.codecs.json import as_json
from capabilities.errors import Problem, describe_invalid
from capabilities.memory.memory import (
    LONGEST_CONTENT,
    MOST_TAGS,
    Memory,
    MemoryKind,
    Sector,
    sector_for,
)

_LONGEST_TAG = 300
_FORMAT = "unbrowse-memory"
# A mask can be longer than the secret that it stands for, so what is stored may exceed what may be sent.
_Text = Annotated[str, Field(min_length=1, max_length=2 * LONGEST_CONTENT)]
_Label = Annotated[str, Field(max_length=600)]
_Time = Annotated[int, Field(gt=0, lt=1 << 53)]
# Where the other products keep their records, and the fields that hold a record's text.
_LISTS = ("results", "memories", "edges", "facts", "relevant_facts", "nodes", "episodes", "messages", "summaries")
_TEXTS = ("memory", "fact", "content", "summary")
_UNKNOWN = (
    "This is not an export of Unbrowse, mem0 or Zep. Send mem0's `results` or `memories`, "
    "or Zep's `edges`, `nodes`, `episodes` or `messages`."
)


class _ExportedMemory(BaseModel, defer_build=True):
    id: str
    kind: MemoryKind = "memory"
    content: _Text
    from_site: bool = True
    sector: Sector = "semantic"
    tags: list[_Label] = Field(default_factory=list, max_length=MOST_TAGS)
    wing: _Label | None = None
    room: _Label | None = None
    pinned: bool = False
    salience: float = Field(default=1.0, ge=0, le=1)
    created_at: _Time = Field(default_factory=now_ms)
    used_at: _Time = Field(default_factory=now_ms)
    triple: list[_Text] = Field(default_factory=list)
    valid_to: _Time | None = None

    @model_validator(mode="after")
    def _only_a_fact_has_a_triple(self) -> Self:
        if len(self.triple) != (3 if self.kind == "fact" else 0):
            raise ValueError("a fact, and nothing else, has a `triple` of subject, predicate and object")
        return self


class _MemoryExport(BaseModel, defer_build=True):
    version: Literal[1]
    memories: list[_ExportedMemory]
    tunnels: list[tuple[str, str]] = Field(default_factory=list)


@dataclass
class MemoryImport:
    memories: list[Memory] = field(default_factory=list)
    tunnels: list[tuple[str, str]] = field(default_factory=list)
    """By the ids that `memories` have here, which are new ones."""
    skipped: int = 0
    """Records that have no text, or that their product had deleted."""


def write_export(stored: Sequence[Memory], tunnels: Sequence[Sequence[str]]) -> Json:
    exported = [{name: getattr(each, name) for name in _ExportedMemory.model_fields} for each in stored]
    return {"format": _FORMAT, "version": 1, "memories": exported, "tunnels": [list(each) for each in tunnels]}


def read_export(document: Any, *, is_trusted: bool) -> MemoryImport:
    """Another product does not say where a text came from, so it is marked unless the caller vouches for it."""
    if isinstance(document, dict) and document.get("format") == _FORMAT:
        return _read_ours(document)
    found = MemoryImport()
    for record in _foreign_records(document):
        if memory := _foreign_memory(record, from_site=not is_trusted):
            found.memories.append(memory)
        else:
            found.skipped += 1
    if found.skipped and not found.memories:
        raise Problem("invalid_request", f"No record has a text. {_UNKNOWN}")
    found.memories.sort(key=lambda each: each.created_at)
    return found


def _read_ours(document: Json) -> MemoryImport:
    try:
        export = _MemoryExport.model_validate(document)
    except ValidationError as error:
        raise Problem("invalid_request", f"Nothing was imported. {describe_invalid(error)}") from None
    memories = [Memory(**each.model_dump(exclude={"id"})) for each in export.memories]
    new_ids = {old.id: new.id for old, new in zip(export.memories, memories, strict=True)}
    if not new_ids.keys() >= {end for tunnel in export.tunnels for end in tunnel}:
        raise Problem("invalid_request", "Nothing was imported. A tunnel leads to a memory that the export lacks.")
    return MemoryImport(memories, [(new_ids[one], new_ids[other]) for one, other in export.tunnels])


def _foreign_records(document: Any) -> Iterator[Any]:
    if isinstance(document, list):
        yield from document
        return
    lists = [document[name] for name in _LISTS if isinstance(document, dict) and isinstance(document.get(name), list)]
    if not lists:
        raise Problem("invalid_request", _UNKNOWN)
    for records in lists:
        yield from records
    if document.get("summary"):  # of a Zep session
        yield document["summary"]


def _labels_of(record: Json) -> list[str]:
    labels = [record.get(name) for name in ("user_id", "agent_id", "run_id")]
    labels += [each for name in ("categories", "labels") if isinstance(record.get(name), list) for each in record[name]]
    if isinstance(metadata := record.get("metadata"), dict):
        labels += [f"{name}: {each if isinstance(each, str) else as_json(each)}" for name, each in metadata.items()]
    return list(dict.fromkeys(each for each in labels if each and isinstance(each, str)))


def _foreign_memory(record: Any, *, from_site: bool) -> Memory | None:
    record = {"fact": record} if isinstance(record, str) else record
    if not isinstance(record, dict) or record.get("state") == "deleted":
        return None
    text = next((record[name].strip() for name in _TEXTS if isinstance(record.get(name), str)), "")
    if not text:
        return None
    role = record.get("role") or record.get("role_type")
    if isinstance(speaker := role or ("summary" in record and record.get("name")), str):
        text = f"{speaker}: {text}"
    if ended := record.get("invalid_at") or record.get("expired_at"):
        text = f"No longer true since {str(ended)[:10]}: {text}"
    # In the text, since a job is shown no tags, and two people may have the same said of them.
    if isinstance(owner := record.get("user_id") or record.get("agent_id"), str | int):
        text = f"{owner}: {text}"
    labels = _labels_of(record)
    tags = [each for each in labels if len(each) <= _LONGEST_TAG][:MOST_TAGS]
    text = "\n".join([text, *(each for each in labels if each not in tags)])
    memory = Memory(content=text, from_site=from_site, tags=tags, sector="episodic" if role else sector_for(text))
    with suppress(TypeError, ValueError, OverflowError):
        made = datetime.fromisoformat(record.get("created_at"))  # type: ignore[arg-type]
        made_ms = int((made if made.tzinfo else made.replace(tzinfo=UTC)).timestamp() * 1000)
        memory = replace(memory, created_at=min(max(made_ms, 1), memory.created_at))
    return replace(memory, kind="drawer") if len(text) > LONGEST_CONTENT else memory
