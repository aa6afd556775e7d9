"""A list of tasks on a German page, whose dates are written as a test says. Its lines stand where the kiosk's do."""

import contextlib
from dataclasses import dataclass, field
from html import escape

from tests.support.kiosk import lines, page
from tests.support.small_sites import small_site


@dataclass
class Diary:
    url: str = ""
    tasks: dict = field(default_factory=dict)
    """When each is due, by its title."""

    def html(self, query):
        hits = {title: due for title, due in self.tasks.items() if query and query.lower() in title.lower()}
        rows = "".join(f"<tr><td>{title}<td>{due}" for title, due in hits.items())
        table = f"<table><thead><tr><th>Task<th>Due<tbody>{rows}</table>" if hits else "<p>No tasks.</p>"
        box = f'<input name=q aria-label=Query value="{escape(query)}">'
        return page("Tasks", f"<form>{lines(box, table)}</form>").body.decode().replace("lang=en", "lang=de")


@contextlib.contextmanager
def open_diary(tasks):
    diary = Diary(tasks=dict(tasks))
    with small_site(lambda asked: diary.html(asked.query.get("q", "")) if asked.path == "/" else None) as diary.url:
        yield diary
