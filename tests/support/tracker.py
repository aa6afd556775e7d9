"""An issue tracker whose fields have no labels, and whose record's page is its form, with notes and a history."""

import contextlib
from dataclasses import dataclass, field
from html import escape

from starlette.responses import RedirectResponse

from tests.support.small_sites import page, small_site

STATUSES = ("unread", "chatting", "resolved")
SIGNING = """entry.onsubmit = () => { entry.elements.signature.value = [...entry.elements.title.value]
  .reduce((sum, each) => (sum * 131n + BigInt(each.codePointAt(0))) % 2n ** 127n, 7n ** 44n).toString(16) }"""


def issue(title, status="unread", notes=()):
    return {"title": title, "status": status, "owner": "Ada Quill", "notes": list(notes), "history": []}


def table(name, texts):
    return f"<table class={name}>{''.join(f'<tr><td>Ada<td>{escape(each)}' for each in texts)}</table>"


@dataclass
class Tracker:
    url: str = ""
    issues: list = field(
        default_factory=lambda: [issue("Printer jams daily"), issue("Router drops packets"), issue("Door sticks")]
    )
    writes: int = 0
    is_signed: bool = False
    gains_a_field: bool = False
    """After the first write, one more field stands before the note's."""

    def form(self, shown):
        options = "".join(
            f"<option value={code} {'selected' * (each == shown['status'])}>{each}"
            for code, each in enumerate(STATUSES, 1)
        )
        more = "<input form=elsewhere>" * (self.gains_a_field and self.writes > 0)
        return f"""<form id=entry method=post><input name=title value="{escape(shown["title"])}">
          <select name=status>{options}</select><input name=owner value="{shown["owner"]}">{more}
          <textarea name=note></textarea>{"<input type=hidden name=signature>" * self.is_signed}
          <input type=submit value=Save></form>"""

    def page(self, body):
        bar = "<nav><input><select><option>Newest<option>Oldest</select><button>Save</button></nav>"
        return page(
            f"{bar}<a href=/new>New issue</a><main>{body}</main>", SIGNING * (self.is_signed and "entry" in body)
        )

    def save(self, saved, sent):
        """It overrules the status of a resolved issue that gets a note, and of a new one that is a reply."""
        self.writes += 1
        title, status = sent["title"], STATUSES[int(sent["status"]) - 1]
        if saved["title"] not in ("", title):
            saved["history"].append(f"title: {saved['title']} -> {title}")
        if sent["note"]:
            saved["notes"].append(sent["note"])
            status = "chatting" if status == saved["status"] == "resolved" else status
        if not saved["title"] and title.startswith("Re:"):
            status = "unread"
        saved.update(title=title, status=status, owner=sent["owner"])

    def answer(self, asked):
        if asked.path == "/":
            rows = (f"<li><a href=/issue/{n}>{escape(each['title'])}</a>" for n, each in enumerate(self.issues, 1))
            return self.page(f"<ul>{''.join(rows)}</ul>")
        if asked.path == "/new" and asked.method == "GET":
            return self.page(self.form(issue("")))
        if asked.path == "/new":
            self.issues.append(issue(""))
        number = len(self.issues) if asked.path == "/new" else asked.path.removeprefix("/issue/")
        if not (str(number).isdecimal() and 0 < int(number) <= len(self.issues)):
            return None
        shown = self.issues[int(number) - 1]
        if asked.method == "POST":
            self.save(shown, asked.form)
            return RedirectResponse(f"/issue/{number}", 303)
        lists = table("notes", shown["notes"]) + table("history", shown["history"])
        return self.page(f"<h1>Issue {number}</h1>{self.form(shown)}{lists}")


@contextlib.contextmanager
def open_tracker():
    tracker = Tracker()
    with small_site(tracker.answer) as tracker.url:
        yield tracker
