"""What the teacher does on a site, and the calls that the tool then gets."""

from dataclasses import dataclass, field

from benchmarks.generated.features import EDITS, REMOVALS
from benchmarks.generated.store import Store

TITLES = {
    "search": "Search the orders",
    "open": "Open an order",
    "part": "Read an order with its comments",
    "job": "Get a report",
    "create": "Create an order",
    "edit": "Change the location of an order",
    "add_line": "Add a line to the notes of an order",
    "add_tag": "Add a label to an order",
    "delete": "Delete an order",
    "cancel": "Cancel an order",
}
NEW_VALUES = {"edit": "location", "add_line": "line", "add_tag": "label"}


@dataclass(frozen=True)
class Step:
    action: str  # fill, select, click or autofill
    label: str = ""
    value: str = ""
    input: str = ""
    nth: int = 0


@dataclass(frozen=True)
class Lesson:
    steps: list[Step]
    inputs: dict[str, str]
    last_text: str  # what the page shows when the task is done
    options: dict[str, object]


@dataclass(frozen=True)
class Call:
    label: str
    inputs: dict[str, str]
    options: dict[str, int] = field(default_factory=dict)  # inputs that the tool has of itself
    is_refused: bool = False


def _write_inputs(store: Store, name: str, category: int = 1) -> dict[str, str]:
    match store.features.task:
        case "create":
            return {"name": name, "location": store.word(), "category": list(store.categories.values())[category]}
        case "edit":
            return {"name": name, "location": store.word()}
        case "add_line":
            return {"name": name, "line": store.sentence()}
        case "add_tag":
            return {"name": name, "label": store.word().lower()}
    return {"name": name}


def _change(store: Store, value: str) -> Step:
    features, record = store.features, store.example
    if features.task == "edit":
        return Step("fill", features.text("place"), value, "location")
    if features.task == "add_line":
        return Step("fill", features.text("notes"), f"{record['notes']}\n{value}")
    if features.format == "html":
        return Step("fill", features.text("tags"), ", ".join([*record["tags"], value]))
    return Step("fill", features.text("new_tag"), value, "label")


def _record_steps(store: Store, inputs: dict[str, str]) -> list[Step]:
    features, text, name = store.features, store.features.text, inputs["name"]
    steps, row = [], store.ordered().index(store.example)
    if features.reach == "search":
        steps, row = [Step("fill", text("query"), name, "name"), Step("click", text("find"))], 0
    is_in_row = features.task in REMOVALS and features.removal_in_row
    if not is_in_row:
        steps.append(Step("click", name))
    if features.task in EDITS:
        change = _change(store, inputs[NEW_VALUES[features.task]])
        steps += [Step("click", text("edit")), change, Step("click", text("save"))]
    if features.task in REMOVALS:
        steps.append(Step("click", text(features.removal_verb), nth=row if is_in_row else 0))
        if features.removal == "confirm_page":
            steps.append(Step("click", text("confirm")))
    return steps


def lesson(store: Store) -> Lesson:
    features, text, task = store.features, store.features.text, store.features.task
    if task in ("search", "job"):
        term = store.terms["two_pages" if features.lesson_has_pages else "few"]
        box, button = ("query", "find") if task == "search" else ("subject", "report")
        inputs, last_text = {"query": term}, store.hits(term)[2]["code"]
        steps = [Step("fill", text(box), term, "query"), Step("click", text(button))]
    elif task == "create":
        inputs = _write_inputs(store, store.new_name("few"))
        steps = [
            Step("click", text("new")),
            Step("fill", text("name"), inputs["name"], "name"),
            Step("fill", text("place"), inputs["location"], "location"),
            Step("select", text("category"), inputs["category"], "category"),
            Step("click", text("save")),
        ]
    else:
        inputs = _write_inputs(store, store.example["name"])
        steps = _record_steps(store, inputs)
        last_text = store.example["comments"][-1] if task == "part" else store.example["serial"]
    if features.is_write:
        last_text = text("saved").format(inputs["name"])
    if features.sign_in != "none":
        steps = [Step("autofill"), Step("click", text("sign_in")), *steps]
    options: dict[str, object] = {"title": TITLES[task], "inputs": inputs}
    if features.effect_given:
        options["effect"] = "write" if features.is_write else "read"
    return Lesson(steps, inputs, last_text, options)


def calls(store: Store) -> list[Call]:
    """The call that the site refuses comes last, since it may leave a write in doubt."""
    features, terms = store.features, store.terms
    if features.task in ("search", "job"):
        found = [Call(f"{role} term", {"query": terms[role]}) for role in ("other", "one", "many")]
        if features.task == "search" and features.paging not in ("none", "capped"):
            found += [Call(f"all pages, {role}", {"query": terms[role]}, {"pages": 50}) for role in ("many", "even")]
        found.append(Call("no hits", {"query": store.word()}))
        return [*found, Call("refused", {"query": terms["refused"]}, is_refused=True)]
    if features.task == "create":
        first, *_, last = sorted(terms, key=terms.get)
        return [
            Call("first by name", _write_inputs(store, store.new_name(first), 2)),
            Call("last by name", _write_inputs(store, store.new_name(last), 3)),
            Call("refused", _write_inputs(store, store.refused_name, 0), is_refused=True),
        ]
    names = {
        "other record": store.other["name"],
        "record with blanks": store.sparse["name"],
        "later page": store.later["name"],
        "name within another": store.with_namesake["name"],
        "no such record": store.new_name(),
    }
    if features.task not in REMOVALS:
        names["example again"] = store.example["name"]
    found = [Call(label, _write_inputs(store, name)) for label, name in names.items()]
    return [*found, Call("refused", _write_inputs(store, store.refused["name"]), is_refused=True)]
