"""What a seed decides: the task, how it is taught, and how the site is built."""

import random
from dataclasses import asdict, dataclass
from pathlib import Path

import yaml

WORDS = yaml.safe_load(Path(__file__).with_name("words.yaml").read_text(encoding="utf-8"))

READS = ("search", "open", "part", "job")
EDITS = ("edit", "add_line", "add_tag")
REMOVALS = ("delete", "cancel")
TASKS = ("search", "search", *READS, "create", "edit", *EDITS, *REMOVALS)

REFUSALS = ("4xx", "message", "empty")
WRITE_REFUSALS = (*REFUSALS, "dropped", "lands_4xx", "lands_5xx")


@dataclass(frozen=True)
class Features:
    seed: int
    task: str
    taught: str
    format: str
    layout: str  # of a page's rows, or the envelope around JSON
    language: str
    ids: str
    token: str
    sign_in: str
    paging: str
    blanks: str  # what the example has where other records have values
    refusal: str
    body: str  # of an edit
    removal: str
    after_write: str  # what the page shows next
    reach: str  # how the teacher gets to the record
    total: bool
    second_id: bool
    version: bool
    local_names: bool
    removal_in_row: bool
    lesson_has_pages: bool
    names_first_page: bool
    search_by_post: bool
    rows_with_status: bool  # a job's rows come with its status, and not from an address of their own
    effect_given: bool
    past_end: str
    order: str
    page_size: int
    first_page: int
    collection: str  # the records' address, where it is a word that could be taken for a read or a sign-in

    @property
    def is_write(self) -> bool:
        return self.task not in READS

    @property
    def removal_verb(self) -> str:
        return "cancel" if self.task == "cancel" else "delete"

    def text(self, key: str) -> str:
        return WORDS["text"][key][WORDS["languages"].index(self.language)]

    def name(self, key: str) -> str:
        if key == "items" and self.collection:
            return self.collection
        name = WORDS["names"][key][WORDS["languages"].index(self.language) if self.local_names else 0]
        return name if name.isascii() or self.format == "html" else WORDS["names"][key][0]

    def main(self) -> dict[str, str]:
        """The features that bear on this task, for the report."""
        keys = ["task", "taught", "format", "layout", "language", "ids", "token", "sign_in", "paging", "refusal"]
        flags = ["total", "effect_given"]
        if self.task not in ("search", "job", "create"):
            keys += ["reach", "blanks"]
            flags += ["second_id"]
        if self.task in EDITS:
            keys += ["body"]
            flags += ["version"]
        if self.task in REMOVALS:
            keys += ["removal"]
        if self.is_write:
            keys += ["after_write"]
        if self.task == "search":
            flags += ["lesson_has_pages"]
        values = asdict(self)
        return {key: values[key] for key in keys} | {key: "yes" if values[key] else "no" for key in flags}


def _refusals(task: str, format: str) -> tuple[str, ...]:
    if task == "search":
        return (*REFUSALS, "beside_rows", "filter_ignored")
    if task == "job":
        return (*REFUSALS, "beside_rows")
    if task == "part" and format == "html":  # an empty fragment is also what a record with no comments gives
        return tuple("message" if each == "empty" else each for each in REFUSALS)
    if task in READS:
        return REFUSALS
    return (*WRITE_REFUSALS, "redrawn") if format == "html" and task not in REMOVALS else WRITE_REFUSALS


def draw(seed: int) -> Features:
    rng = random.Random(f"features {seed}")

    def one(*options):
        return rng.choice(options)

    def chance(share):
        return rng.random() < share

    task, format = one(*TASKS), one("html", "html", "html", "json", "json", "graphql")
    by_format = {
        "html": {
            "layout": one("table", "cards"),
            "token": one("none", "hidden", "cookie", "one_time"),
            "sign_in": one("none", "none", "cookie"),
            "paging": one("none", "capped", "page", "page", "offset", "cursor", "link"),
            "body": one("form", "form", "multipart"),
            "removal": one("post", "get_link", "confirm_page"),
        },
        "json": {
            "layout": one("bare", "data", "results", "coded"),
            "token": one("none", "meta", "cookie", "one_time"),
            "sign_in": one("none", "none", "none", "none", "cookie", "bearer"),
            "paging": one("none", "capped", "page", "page", "offset", "cursor", "link"),
            "body": one("put_record", "put_fields", "patch"),
            "removal": one("post", "rest"),
        },
        "graphql": {
            "layout": one("edges", "nodes"),
            "token": one("none", "meta", "cookie", "one_time"),
            "sign_in": one("none", "none", "none", "none", "cookie", "bearer"),
            "paging": one("none", "page", "offset", "cursor", "cursor"),
            "body": one("put_fields", "patch"),
            "removal": "mutation",
        },
    }[format]
    paging = by_format["paging"]
    # A list that is cut off with no total and no pager would be a trap that no client could see.
    total = chance(0.6) or paging == "capped"
    search_by_post = chance(0.2) and format == "json" and paging != "link"
    # These reads are POSTs, so the teacher has to say what they do.
    needs_effect = task == "job" or search_by_post
    return Features(
        seed=seed,
        task=task,
        taught=one("browser", "har", "har"),
        format=format,
        language=one("en", *WORDS["languages"]),
        ids=one("serial", "uuid", "slug"),
        blanks=one("none", "empty", "empty", "omitted"),
        refusal=one(*_refusals(task, format)),
        after_write=one("record", "record", "list", "receipt"),
        reach=one("search", "search", "list"),
        total=total,
        second_id=chance(0.3),
        version=chance(0.3),
        local_names=chance(0.6),
        removal_in_row=chance(0.5),
        lesson_has_pages=chance(0.5),
        names_first_page=chance(0.6),
        search_by_post=search_by_post,
        rows_with_status=chance(0.4) and format != "html",
        effect_given=chance(0.7) or needs_effect,
        past_end=one("empty", "last_page", "404") if total or format == "html" else "empty",
        order=one("name", "newest", "oldest"),
        page_size=one(5, 8, 10),
        first_page=one(1, 1, 1, 0),
        collection=one("sessions", "tracking", "searches", "views") if chance(0.15) else "",
        **by_format,
    )
