"""The typed, frozen form of a harness. The docstrings of its fields are the descriptions in its JSON Schema."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from capabilities.codecs import registry
from capabilities.harness.steps import WorkflowStep
from capabilities.harness.values import Data, Name, Node, OneOf, Parameter, Scalar, SlotValue, Value, secrets_in
from capabilities.web.urls import as_origin

API_VERSION: Literal["unbrowse/v1alpha1"] = "unbrowse/v1alpha1"
WORKFLOW_SITE = "workflow"
"""In place of a site, for a workflow that names none."""
MOST_OUTPUTS = 50

OutputName = Annotated[str, Field(min_length=1, max_length=64)]
Origin = Annotated[str, AfterValidator(as_origin)]
ErrorKind = Literal["login_required", "challenge", "error_page"]
EndSign = Literal["no_next", "empty", "repeat", "error", "whole"]
FormatName = Annotated[str, OneOf(lambda: sorted(registry.response_codecs()))]


class Metadata(Node):
    name: Annotated[str, Field(pattern=r"^[a-z0-9]+(_[a-z0-9]+)*$", max_length=64)]
    """Lower-case words joined by `_`. The capability's id is `learned.<site>.<name>`."""
    title: str = Field(min_length=1, max_length=200)
    site: Annotated[str, Field(pattern=r"^[^\s/?#@]+$", max_length=260), AfterValidator(str.lower)]
    """The host without `www.`, with its port if that is not the default. A workflow's is by default `workflow`."""
    description: str = Field(default="", max_length=1000)
    webhook_trigger: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=100)] | None = None
    """`POST /webhook/skill/<this>` runs the tool."""


class Slot(Node):
    """An input. It is required unless it has a default or is optional."""

    type: Literal["string", "integer", "number", "boolean", "file"] = "string"
    """`37` and `"37"` are accepted for each other. A file is uploaded where it is a whole `multipart` value, and is its
    name anywhere else."""
    description: str = Field(default="", max_length=500)
    example: Scalar | None = None
    default: Scalar | None = None
    enum: tuple[Scalar, ...] = ()
    pattern: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    optional: bool = False
    """Without a value, its field is left out of the request."""
    unexplained: bool = False
    """A recorded value that the first run asks its owner about."""

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.optional


class FormRow(Node):
    """One of a form's numbered rows: the one whose `field` has this value, or for "" the first empty one."""

    prefix: str = Field(pattern=r"[0-9]")
    """How the names of the example's row begin, as `item-0-`. Its last number is the row's. The fields with this prefix
    move to the row that is picked."""
    field: str
    equals: Value


class Prefill(Node):
    """A form on an earlier page. Its own fields are sent along, as a browser would."""

    source: Name
    css: str
    """The form. Fields that `form` or `multipart` names take the place of its own, and `[]` leaves one out."""
    each: str | None = None
    """With `where`, picks the table row that has the form."""
    where: "Condition | None" = None
    row: FormRow | None = None
    """For a form with numbered rows."""


class Action(Node):
    """One thing to do in a browser. Its element is found by role and name, as in a snapshot."""

    action: Literal["goto", "click", "fill", "append", "prepend", "select", "check", "press", "hover", "scroll", "back"]
    """`goto` stays within the origin."""
    role: str = ""
    name: Value = ""
    partly: bool = False
    """The element's name need only contain `name`."""
    within: Value | None = None
    """Among several elements, the one whose row has this text."""
    nth: int = Field(default=0, ge=0)
    """Among several elements, the one at this position, from 0."""
    value: Value = ""
    """The action's text, key or address."""
    reply: Value | None = None
    """The answer to a prompt that the action opens. Every dialog is accepted."""


class Reading(Node):
    """A place in a response, or in one of its items."""

    json_path: str | None = None
    """A JSONPath (RFC 9535, without `match()` and `search()`)."""
    css: str | None = None
    """A selector. It reads the elements' text, or a field's value."""
    attribute: str | None = None
    """Read this attribute instead; links are made absolute. `label` is an input's caption, `#checked` is `true` or
    `false` for a box, and `#text` is an element's text without that of the elements inside it. In an output from data,
    `#key` is the row's own key, or the keys of the object at `json`."""
    header: str | None = None
    cookie: str | None = None
    part: Literal["text", "title", "url", "body"] | None = None
    """`text` is the main content, and `url` is the address after redirects."""
    pattern: str | None = None
    """An RE2 pattern's first group or whole match, within the place that the other keys name or else the body."""


class Condition(Reading):
    """Holds when something is found at the place and compares as asked. `absent` turns that around."""

    equals: Value | None = None
    """The text is this value, apart from case, accents, and spaces, `-` or `_` between words."""
    contains: Value | None = None
    """The text has this value's words, whole and in order."""
    mentions: Value | None = None
    """The text has the first four letters of any of this value's words."""
    at_least: Value | None = None
    """The text is a number or a date that is no less. It may have a unit and separators, as `€ 1,450` does. The page's
    `lang` says what `1.450`, `04/05/2031` and a month's name mean."""
    at_most: Value | None = None
    """As `atLeast`, from the other side."""
    absent: bool = False
    if_given: Name | None = None
    """It counts only in a run that is given this optional input."""

    @property
    def comparisons(self) -> dict[str, Value]:
        """Those that are given, by key. A sound harness has one at most."""
        given = {"equals": self.equals, "contains": self.contains, "mentions": self.mentions}
        given |= {"at_least": self.at_least, "at_most": self.at_most}
        return {key: value for key, value in given.items() if value is not None}


class Until(Condition):
    """What a read says once the job that it asks after is done."""

    all_of: tuple[Condition, ...] = ()
    """Several conditions that must all hold."""
    pending: tuple[int, ...] = ()
    """The HTTP statuses that mean "not yet"."""

    @property
    def conditions(self) -> tuple[Condition, ...]:
        is_one_itself = self.comparisons or any(getattr(self, name) for name in Reading.model_fields)
        return (self, *self.all_of) if is_one_itself else self.all_of


class Pages(Node):
    """How a list goes on."""

    by: Literal["link", "cursor", "number", "offset"]
    next: Reading | None = None
    """The place of the next link or cursor, or for `number` and `offset` of a sign that there is more. An input in the
    query that a link forgets is put back."""
    numbered: str | None = None
    """A pattern for the page's number in an address. Of the links at `next`, the one with the next number counts."""
    first: int | None = Field(default=None, ge=0)
    """The first page's number or offset, if it is not 1 or 0."""
    step: int = Field(default=1, ge=1)
    """How much the number that `numbered` finds goes up by."""
    field: tuple[int | str, ...] = ()
    """In a scan, the place in the request that takes the cursor, number or offset: `query`, `json`, `form`,
    `multipart`, `body` or `path`, and then the keys or the index."""


class ListEnd(Node):
    """How a site's lists were seen to end. Nothing else makes a list complete."""

    json_path: str | None = None
    """The place of the list in data, if there is no `paging`."""
    total: Reading | None = None
    """The list is complete when as many rows were read as the number at this place says, and never with fewer."""
    size: int | None = Field(default=None, ge=1)
    """The list is complete when a page has fewer rows than this, and than the request asked for."""
    signs: tuple[EndSign, ...] = ()
    """The list is complete when it stops in one of these ways: `no_next` (nothing is at `next`), `empty` (the next page
    has no rows, or is not found) or `repeat` (it has no new ones). With `error`, a next page that fails ends the list
    and not the run, but proves nothing. `whole` is for a list inside one record, such as a folder's files: it is
    complete unless its length is a round number."""


class ListSearch(Node):
    """The list's own request, or one to another address, with one more field."""

    url: str | None = None
    field: tuple[int | str, ...] = Field(min_length=2)
    value: SlotValue


class Scan(Node):
    """An operation gives one page of a list. Its bindings and checks see the rows of the further pages too."""

    each: str
    """The rows, as a JSONPath or a CSS selector. Up to 50 pages are read."""
    paging: Pages | None = None
    search: ListSearch | None = None
    """Sent unless the first page is enough. If the bindings find their rows there, the list's pages are not read."""
    end: ListEnd | None = None
    until: Literal["end", "match"] = "end"
    """With `match`, stop at the page where each binding has an exact match."""


class Operation(Node):
    """One request, or with `actions` one visit in a browser. Redirects are followed, and cookies are kept."""

    id: Name
    effect: Literal["read", "write"]
    """A read is a GET, HEAD or POST, and is sent once more if its connection breaks. A write is never sent twice, and
    its redirect is followed only as a GET."""
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
    url: Value
    """A written-out URL, or a binding for a link. A link is followed only to an origin that the harness names or the
    run has been redirected to."""
    path: tuple[Value, ...] = ()
    """Segments to add to `url`. End with an empty one for a trailing slash."""
    query: dict[str, Parameter] = Field(default_factory=dict)
    """A list repeats the name, and null sends it bare."""
    headers: dict[str, Value] = Field(default_factory=dict)
    """Those that Chrome would send are added. With `accept`, or a body that no form could send, the request goes as a
    script's, and otherwise as a navigation. A `referer` that is only an origin stands for the last page that the run
    has loaded."""
    cookies: dict[str, Value] = Field(default_factory=dict)
    """Choices, such as a currency. They take the place of the session's cookies of those names."""
    json_body: Data = None
    form: dict[str, Parameter] | None = None
    multipart: dict[str, Parameter] | None = None
    body: Value | None = None
    """Plain text. Give at most one of `json`, `form`, `multipart` and `body`."""
    charset: str | None = None
    """For `query` and `form`, if the site does not take UTF-8."""
    page_charset: str | None = None
    """For a page that declares none."""
    format: FormatName | None = None
    """The response may be in this format, besides JSON, HTML and text. An error or a redirect inside the format, such
    as a SOAP fault in a 200, counts as HTTP's own."""
    stream_end: str | None = Field(default=None, min_length=1, max_length=200)
    """The line that ends a stream of events. Reading stops there, and a stream without it fails."""
    server_action: str | None = Field(default=None, min_length=1, max_length=2000)
    """The name of a Next.js Server Action, or its prop with its form's fields, as in `action(body, title)`. The page at
    `url` is read first for the current build's id, since an old one would be refused."""
    tolerate: tuple[ErrorKind, ...] = ()
    """Built-in checks to skip for this response."""
    prefill: Prefill | None = None
    embedded: str | None = None
    """The response is the data that the page carries: in the script element with this id, in the variable of this name,
    as `ld+json`, or as the `props` of Inertia or of React's client components."""
    until: Until | None = None
    """The read is sent again until this holds, for a minute at most. A state such as `failed` or `cancelled` in the
    place of the awaited one ends the wait."""
    scan: Scan | None = None
    actions: tuple[Action, ...] = Field(default=(), max_length=50)
    """A browser opens `url` and does these. The response is what the page shows in the end."""
    permits: tuple[str, ...] = ()
    """What the page may send besides plain reads, such as `POST https://library.example/api/*/hits`. `SOCKET` in the
    place of a method lets it open any WebSocket. In a write, each permitted request leaves once."""
    additive: bool = False
    """This write only adds. A tool with any other write is annotated as destructive."""
    constants: tuple[str, ...] = ()
    """The fields of a write whose written-out values are meant for every record. `unbrowse doctor` names any other that
    may be the example's content."""
    fallback: bool = False
    """This read after the last write is tried if the others do not confirm the write, and confirms it by itself."""
    pace: float = Field(default=0, ge=0, le=30)
    """The site wants one request at a time, and this many seconds between two. It holds on top of UNBROWSE_SITE_RATE,
    and for an allowed host too."""

    @property
    def bodies(self) -> dict[str, Any]:
        """The request bodies that are given, by zone. A sound harness has one at most."""
        given = {"json": self.json_body, "form": self.form, "multipart": self.multipart, "body": self.body}
        return {zone: body for zone, body in given.items() if body is not None}

    @property
    def form_fields(self) -> dict[str, Parameter] | None:
        """The body, if it is a form of either kind."""
        return self.form if self.form is not None else self.multipart


class Binding(Reading):
    """One value from an earlier response."""

    source: Name | None = None
    """The operation whose response is read. A binding of only a `cookie` needs none."""
    each: str | None = None
    """A JSONPath or selector for a list of items, which `where` filters. No match fails the run as `not_found`, and
    several different ones make it ask which is meant. An exact match beats a near one."""
    where: Condition | None = None
    link: Value | None = None
    """Short for the address of the link with this text."""
    all: bool = False
    """The value is the list of all matches."""
    set: dict[str, Data] = Field(default_factory=dict)
    """The value is the response's `json` as a whole, with these fields changed in the one item that `each` and `where`
    pick."""
    form: str | None = None
    """`json` looks into the fields of the form that this selector finds."""
    embedded: str | None = None
    """`json` looks into the data that the page carries under this name."""
    decoded: str | None = None
    """The JSONPath of a text that holds JSON."""
    without: tuple[str, ...] = ()
    """Keys to leave out."""
    jumps: bool = False
    """If the operation was redirected to another path, the value is that address."""
    secret: bool = False
    """A token, whose value is kept out of events and approvals."""
    optional: bool = False
    """A value that is not there is null."""


class Guard(Node):
    """A demand on a value that must hold before an operation is sent."""

    before: Name
    """The operation that is not sent unless `value` meets whichever of `pattern`, `oneOf` and `blank` are given."""
    value: Value
    pattern: str | None = None
    one_of: tuple[Value, ...] = ()
    blank: bool = False
    message: str = Field(default="", max_length=500)
    """What the failed run says."""


class Unchanged(Node):
    """A record's fields are after the write as they were before it."""

    apart_from: tuple[str, ...] = ()
    """The fields that may differ. A field inside another is `outer.inner`."""
    added_to: tuple[str, ...] = ()
    """These may gain something, and lose nothing."""
    set_by: dict[str, Name] = Field(default_factory=dict)
    """For each field, the optional input with which it may differ."""


class Check(Condition):
    """Part of the outcome. A run succeeds only if every check holds."""

    source: Name
    format: FormatName | None = None
    """The response is in this format."""
    file_type: str | None = None
    """The response's content, whatever its headers say, is of this media type. `text/plain` stands for any text."""
    each: str | None = None
    """A list of items, of which one must meet the condition."""
    where: Condition | None = None
    every: bool = False
    """All the items of `each` must meet it."""
    any_of: tuple[Condition, ...] = ()
    """One of these must hold."""
    all_of: tuple[Condition, ...] = ()
    """All of these must hold; with `each`, for one and the same item."""
    appears: Literal["new", "changed", "gone"] | None = None
    """Confirms a write. The read is also sent before the write, where a 404 counts as no match. `new`: afterwards every
    such check must match, and one of them more often than before. `changed`: the same for the state of one thing. If
    that holds beforehand the run fails as `already_done`, as it does for a `new` with neither `each` nor `contains`.
    `gone`: it must match less often, and with no match beforehand the run fails as `not_found`. With `part: text`,
    alerts and flash messages are left out, since they repeat an input whether or not it was stored."""
    unchanged: Unchanged | None = None
    """On a read before the first write, which is sent again once the write is confirmed. If the record differs, the run
    fails as `other_fields_changed`. `json`, `css`, or `each` with `where`, names the record: an object, a form,
    labelled values or a table's row."""
    receipt: bool = False
    """On the last write: its response is proof enough, and no read is needed."""
    unlike: str | None = None
    """The result's fingerprint is not this one: the default listing that the site was seen to give for nonsense."""
    unlike_items: str | None = None
    """The fingerprint of the items of `each` is not this one: the list that the site gave without the input."""
    fields: tuple[str, ...] = ()
    """Names, such as `author.name`. If there are records, one at least has each. The records are the data at `each`, or
    else a page's `items`."""
    filled: tuple[str, ...] = ()
    """As `fields`, and with a value in it."""
    forbids: Literal["errors", "notices"] | None = None
    """Nothing of this kind stands outside the records at `each`. `errors`: a filled field, or a visible block, that is
    named for an error. `notices`: any sentence in data, or a page's alerts and warnings."""
    allows: tuple[str, ...] = ()
    """Exceptions to `forbids`: a place (`meta.note`, or `div.alert.alert-info` with the classes in order), or
    lower-case words that the text must all have."""
    control: dict[str, Scalar] = Field(default_factory=dict)
    """If the check fails, run the tool with these inputs, usually nonsense. The answer passes if that run passes the
    check or finds nothing: the site heeds the input, and matched on what it does not show. All of a check's second
    opinions must bear the answer out."""
    baseline: dict[str, Scalar | None] = Field(default_factory=dict)
    """If the check fails, run the tool with these inputs, where null leaves one out. The answer passes if the items of
    `each` are then others. An input such as `all` passes at once."""
    recheck_example: bool = False
    """If the check fails, run the tool with the slots' examples. The answer passes if that one does not fail in the
    same way: the field is optional, or the notice is about these inputs."""
    code: Literal["unexpected_response", "wrong_answer", "not_found", "rejected"] = "unexpected_response"
    """What a failure is called. `rejected`, on a write's response, says that the site has turned the write down, unless
    a read shows otherwise."""
    message: str = Field(default="", max_length=500)
    """What the failed run says."""

    @property
    def has_second_opinion(self) -> bool:
        return bool(self.control or self.baseline or self.recheck_example)

    @property
    def expects_page(self) -> bool:
        return self.format is not None and registry.response_codecs()[self.format].model == "page"

    @property
    def expects_data(self) -> bool:
        return self.format is not None and registry.response_codecs()[self.format].model == "data"


class Items(Node):
    """A page's records: the rows of a table, labelled values, or elements with a place for each field."""

    table: str | None = None
    """A table's selector. Its fields are named after the headings."""
    pairs: str | None = None
    """The selector of a definition list, a form or a table with headings at the side."""
    each: str | None = None
    fields: dict[str, Reading] = Field(default_factory=dict)


class Output(Reading):
    """One field of a record: where it is, and how to read what stands there."""

    type: Literal["string", "number", "boolean", "date", "datetime"] = "string"
    source: Name | None = None
    """Read the whole of this operation's response, and not the row."""
    each: str | None = None
    """Read the item of this list that meets `where`, or whose `key` is what the row has at `keyInRow`."""
    where: Condition | None = None
    key: Reading | None = None
    key_in_row: Reading | None = None
    """The place in the row whose value the item must have at `key`."""
    column: str | None = None
    """The cell under this heading. `css` and `pattern` look inside it."""
    label: str | None = None
    """What stands beside this label. `css` and `pattern` look inside it."""
    element: str | None = None
    """A selector that what stands beside the label must match. Anything else there is not the field."""
    all: bool = False
    """A list of all that is at the place."""
    separator: str | None = Field(default=None, min_length=1, max_length=10)
    """A list of the text's parts."""
    one_line: bool = False
    """Line breaks become spaces."""
    over: int = Field(default=1, ge=1)
    """What a number is divided by."""
    decimal_sign: Literal[".", ","] | None = None
    """For a page whose language does not say."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year."""
    language: str | None = Field(default=None, max_length=20)
    """The language of a month's name."""
    means: dict[str, bool] = Field(default_factory=dict, max_length=20)
    """Which text is true and which is false. With one of them given, any other is its opposite."""
    optional: bool = False
    """Some records were seen to lack it."""
    example: Scalar | tuple[Scalar, ...] | None = None
    """The lesson's value, by which a repair finds the field again."""

    @property
    def is_list(self) -> bool:
        return self.all or self.separator is not None


class Outputs(Node):
    """The whole of a result: one record, or with `each` a list of them."""

    each: str | None = None
    with_siblings: bool = False
    """A row goes on through the elements that follow it, up to the next row."""
    fields: dict[OutputName, Output] = Field(min_length=1, max_length=MOST_OUTPUTS)
    """Each is a place in the row. On a page, what is hidden is left out."""

    @property
    def sources(self) -> set[str]:
        """The operations that fields name. The others read the result's own."""
        return {each.source for each in self.fields.values() if each.source}


class Paging(Pages):
    """How a result's list goes on, and the inputs that ask for its pages."""

    json_path: str | None = None
    """The place of the list in data."""
    size: Value | None = None
    """How many rows the request asks for."""
    start: SlotValue | None = None
    """The slot that says where to begin."""
    count: SlotValue
    """The slot that says how many pages to read."""
    skip: int = Field(default=0, ge=0, le=50)
    """How many pages a run passes over if it is given neither `start` nor `count`."""


class Part(Node):
    source: Name
    json_path: str | None = None
    """The part of a JSON response. A list is returned as `items`, and a lone value as `value`."""
    items: Items | None = None
    hidden: tuple[str, ...] = Field(default=(), max_length=50)
    """Selectors for what a stylesheet hides, which is left out of a page."""


class Result(Part):
    file: bool = False
    """Return the response as a download."""
    whole: bool = False
    """Give all of a page's `text`, with what is hidden or stands around the main content."""
    jumps: bool = False
    """A search that is redirected to a page whose heading is the input gives that page, as its one item. The list's
    checks are then skipped."""
    also: dict[Name, Part] = Field(default_factory=dict)
    """More responses, by name. One that the site does not have is null."""
    paging: Paging | None = None
    end: ListEnd | None = None
    empty_when: tuple[Condition, ...] = ()
    """When all hold, the page's records are only suggestions: `items` is empty, and `every` checks hold."""
    json_schema: dict[str, Any] | None = None
    """For JSON and tables, the `properties` of the tool's output schema. Clients enforce it, so keep it loose: name a
    type as the `description`, and it widens with the results."""
    outputs: Outputs | None = None
    """Return just these fields. The other keys then only say where the list is and how it goes on."""
    record: bool = False
    """In a write, give the record that the confirming read shows, in place of its whole page."""

    def unnarrowed(self) -> "Result":
        """This result without its path and items, for another response than the one that they describe."""
        return self.model_copy(update={"json_path": None, "items": None})


class SignIn(Node):
    """The tool runs as an account of this site."""

    origin: Origin
    """The site whose login is used."""
    page: str | None = None
    """A page that needs the login. A browser sign-in opens it, to find the form and to see which tokens it sends."""
    shows: Condition | None = None
    """A condition that the answer meets only when signed in."""
    anonymous_view: bool = False
    """The site answers strangers too, so each answer is compared with a stranger's."""
    only_for: str | None = None
    """A digest of the one username that the tool may run as, since its requests hold that account's id."""
    witness: Operation | None = None
    """An operation that strangers get another answer to. It settles whether the session is alive when theirs and the
    tool's match. This or `page` is also read before a write that has no read before it."""
    in_browser: bool = False
    """Sign in in the browser, so that the page finds what it keeps in its own storage."""


class Harness(Node):
    """A capability: what it takes, the requests that it makes, and how its outcome is checked.

    A workflow makes no request of its own, and has `steps` that run other capabilities.
    """

    api_version: Literal["unbrowse/v1alpha1"]
    kind: Literal["Capability", "Workflow"]
    metadata: Metadata
    sign_in: SignIn | None = None
    slots: dict[Name, Slot] = Field(default_factory=dict, max_length=50)
    operations: tuple[Operation, ...] = Field(default=(), min_length=1, max_length=50)
    bindings: dict[Name, Binding] = Field(default_factory=dict)
    guards: tuple[Guard, ...] = ()
    outcome: tuple[Check, ...] = ()
    result: Result | None = None
    """By default the whole of the last response, or for a write what confirmed it."""
    repair: Operation | None = None
    """In a read, the task as it was shown, as an operation with `actions`. It is done again when the site changes."""
    steps: tuple[WorkflowStep, ...] = Field(default=(), max_length=30)

    @model_validator(mode="before")
    @classmethod
    def _gives_a_workflow_a_site(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("kind") == "Workflow" and isinstance(data.get("metadata"), dict):
            return data | {"metadata": {"site": WORKFLOW_SITE} | data["metadata"]}
        return data

    @property
    def is_workflow(self) -> bool:
        return self.kind == "Workflow"

    @property
    def writing_steps(self) -> list[WorkflowStep]:
        return [step for step in self.steps if step.effect == "write"]

    @property
    def changes_a_site(self) -> bool:
        """Whether it writes, by its own requests or by its steps."""
        return bool(self.writes or self.writing_steps)

    @property
    def answer(self) -> Result:
        """What is returned: by default, the whole of the last response."""
        return self.result or Result(source=(self.operations or self.steps)[-1].id)

    @property
    def writes(self) -> list[Operation]:
        return [operation for operation in self.operations if operation.effect == "write"]

    @property
    def is_rendered(self) -> bool:
        return any(operation.actions for operation in self.operations)

    @property
    def defaults(self) -> dict[str, Scalar]:
        return {name: slot.default for name, slot in self.slots.items() if slot.default is not None}

    @property
    def inputs(self) -> dict[str, Slot]:
        """The slots that a caller fills."""
        return {name: slot for name, slot in self.slots.items() if not slot.unexplained}

    @property
    def unexplained(self) -> dict[str, Slot]:
        """Recorded values that may be constants or inputs. The tool does not run until its owner has said which."""
        return {name: slot for name, slot in self.slots.items() if slot.unexplained}

    @property
    def urls(self) -> list[str]:
        """The addresses that are written out. A link from a response is followed only within their origins."""
        return [operation.url for operation in self.operations if isinstance(operation.url, str)]

    @property
    def secrets(self) -> set[str]:
        """What it takes from the vault."""
        return secrets_in(self.operations)

    @property
    def examples(self) -> dict[str, Scalar]:
        return {name: slot.example for name, slot in self.slots.items() if slot.example is not None}

    def of_witness(self) -> "Harness | None":
        """Make the witness a tool of its own, which takes any answer."""
        if not (self.sign_in and (witness := self.sign_in.witness)):
            return None
        return Harness(
            api_version=self.api_version,
            kind=self.kind,
            metadata=self.metadata,
            sign_in=SignIn(origin=self.sign_in.origin, anonymous_view=True),
            operations=(witness,),
            outcome=(Check(source=witness.id, part="url"),),
        )
