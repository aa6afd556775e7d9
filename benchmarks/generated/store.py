"""A site's records, and what can be done with them, whatever the format."""

import copy
import random
import uuid
from dataclasses import dataclass

from benchmarks.generated.features import Features

BLANK = {"phone": "", "quantity": 0, "urgent": False, "tags": [], "notes": "", "owner": None}
EDITABLE = ("name", "place", "category", *BLANK)


class Refusal(Exception):
    """The site says no. `style` is how: one of the features' refusals, or `4xx` for an ordinary error."""

    def __init__(self, style: str, message: str = "refused", status: int = 422):
        self.style, self.message, self.status = style, message, status


@dataclass
class Page:
    rows: list[dict]
    total: int
    start: int = 0
    next_start: int | None = None
    is_partial: bool = False  # the site shows an error beside these rows


@dataclass
class Job:
    term: str
    polls_needed: int
    polls: int = 0


class Store:
    def __init__(self, features: Features):
        self.features = features
        self.rng = random.Random(f"store {features.seed}")
        self.used: set[object] = set()
        self.last_serial = self.rng.choice([0, 100, 48200])
        self.categories = dict(enumerate(features.text("categories").split(), self.rng.choice([1, 31])))
        self.owners = {number: self.word() for number in (7, 12, 19)}
        self.tags = [self.word().lower() for _ in range(5)]
        self.jobs: dict[str, Job] = {}

        size, nouns = features.page_size, self.rng.sample(features.text("nouns").split(), 7)
        hits = {"few": 3, "two_pages": size + 2, "other": 4, "one": 1, "many": 2 * size + 3, "even": 2 * size}
        hits["refused"] = 4
        self.terms = dict(zip(hits, nouns, strict=True))
        names = [f"{self.terms[role]} {self.word()}" for role, count in hits.items() for _ in range(count)]
        self.rng.shuffle(names)
        self.records = [self._new(self._filled() | {"name": name}) for name in names]
        self._choose_records()

    def _choose_records(self) -> None:
        """The first page has the example, and the records that are like it."""
        self.with_namesake = next(each for each in self.ordered()[9:] if self.terms["many"] in each["name"])
        namesake = self._new(self._filled() | {"name": f"{self.with_namesake['name']} {self.word()}"})
        self.records.insert(self.records.index(self.with_namesake), namesake)
        self.records.remove(next(each for each in self.ordered()[::-1] if self._is_spare(each, namesake)))
        others = [each for each in self.ordered() if each not in (self.with_namesake, namesake)]
        self.refused, self.other, self.example, self.sparse = others[:4]
        self.later = others[-3]
        if self.features.ids == "slug":
            self.later["id"] += "-2"
        self.sparse.update(copy.deepcopy(BLANK))
        if self.features.blanks != "none":
            # Typing into an empty box does not show whether the task adds or replaces.
            typed_again = {"add_line": "notes", "add_tag": "tags" if self.features.format == "html" else None}
            kept = typed_again.get(self.features.task)
            self.example.update({key: copy.copy(value) for key, value in BLANK.items() if key != kept})
        self.refused_name = self.new_name()

    def _is_spare(self, record: dict, namesake: dict) -> bool:
        return self.terms["many"] in record["name"] and record not in (self.with_namesake, namesake)

    def _unused(self, make):
        while (value := make()) in self.used:
            pass
        self.used.add(value)
        return value

    def word(self) -> str:
        syllables = self.features.text("syllables").split()
        length = 5 if self.features.language == "ja" else 3
        return self._unused(lambda: "".join(self.rng.choices(syllables, k=length)).capitalize())

    def sentence(self) -> str:
        return f"{self.word()} {self.word().lower()} {self.word().lower()}"

    def new_name(self, term: str = "other") -> str:
        return f"{self.terms[term]} {self.word()}"

    def _digits(self, length: int) -> int:
        return self._unused(lambda: self.rng.randrange(10 ** (length - 1), 10**length))

    def _filled(self) -> dict:
        return {
            "place": self.word(),
            "category": self.rng.choice(list(self.categories)),
            "phone": f"+44 20 {self._digits(4)} {self._digits(4)}",
            "quantity": self.rng.randrange(2, 90),
            "urgent": True,
            "tags": sorted(self.rng.sample(self.tags, self.rng.randint(1, 3)), key=self.tags.index),
            "notes": "\n".join(self.sentence() for _ in range(self.rng.randint(1, 2))),
            "owner": self.rng.choice(list(self.owners)),
        }

    def _new(self, fields: dict) -> dict:
        self.last_serial += 1
        ids = {
            "serial": self.last_serial,
            "uuid": str(uuid.UUID(int=self.rng.getrandbits(128), version=4)),
            "slug": fields["name"].lower().replace(" ", "-"),
        }
        return fields | {
            "id": ids[self.features.ids],
            "ref": self._digits(6),
            "version": self.rng.randint(1, 9),
            "code": f"KX-{self._digits(5)}",
            "serial": f"SN{self._digits(8)}",
            "status": "active",
            "comments": [self.sentence() for _ in range(self.rng.randint(1, 3))],
        }

    def move_on(self) -> None:
        """Other people use the site between the lesson and the calls, so whatever a tool has frozen is stale."""
        for record in self.records:
            record["version"] += self.rng.randint(1, 3)
            record["serial"] = f"SN{self._digits(8)}"
            record["comments"].append(self.sentence())
        self.example.update(self._filled())

    def snapshot(self) -> dict[str, dict]:
        return {record["code"]: copy.deepcopy(record) for record in self.records}

    def ordered(self) -> list[dict]:
        if self.features.order == "name":
            return sorted(self.records, key=lambda record: record["name"])
        return self.records[::-1] if self.features.order == "newest" else list(self.records)

    def hits(self, term: str) -> list[dict]:
        return [record for record in self.ordered() if term.strip().lower() in record["name"].lower()]

    def _is_refused_term(self, task: str, term: str) -> bool:
        return self.features.task == task and term.lower() == self.terms["refused"].lower()

    def search(self, term: str, start: int, size: int) -> Page:
        features, hits, is_partial = self.features, self.hits(term), False
        if self._is_refused_term("search", term):
            if features.refusal == "filter_ignored":
                hits = self.ordered()
            elif features.refusal == "beside_rows":
                hits, is_partial = hits[:2], True
            else:
                raise Refusal(features.refusal, status=400)
        if features.paging == "none":
            return Page(hits, len(hits), is_partial=is_partial)
        if features.paging == "capped":
            return Page(hits[: features.page_size], len(hits), is_partial=is_partial)
        if start >= max(len(hits), 1):
            if features.past_end == "404":
                raise Refusal("4xx", "missing", 404)
            if features.past_end == "last_page" and features.paging == "page":
                start = max(len(hits) - 1, 0) // size * size
        end = start + size
        return Page(hits[start:end], len(hits), start, end if end < len(hits) else None, is_partial)

    def find(self, value: object, key: str = "id") -> dict:
        for record in self.records:
            if str(record[key]) == str(value):
                return record
        raise Refusal("4xx", "missing", 404)

    def find_by_second_id(self, value: object) -> dict:
        return self.find(value, "ref" if self.features.second_id else "id")

    def read(self, record: dict, task: str) -> dict:
        if self.features.task == task and record is self.refused:
            raise Refusal(self.features.refusal, status=403)
        return record

    def start_job(self, term: str) -> str:
        if self._is_refused_term("job", term) and self.features.refusal != "beside_rows":
            raise Refusal(self.features.refusal, status=400)
        job_id = uuid.uuid4().hex[:12] if self.features.ids != "serial" else str(7001 + len(self.jobs))
        self.jobs[job_id] = Job(term, polls_needed=4 if term == self.terms["many"] else 3)
        return job_id

    def job(self, job_id: str, is_poll: bool) -> tuple[str, list[dict]]:
        """A job's state and its rows so far. Polls are its clock, so that the machine's load does not matter."""
        if not (job := self.jobs.get(job_id)):
            raise Refusal("4xx", "missing", 404)
        job.polls += is_poll
        rows = self.hits(job.term)
        if job.polls < job.polls_needed:
            return "running", rows[: len(rows) * (job.polls + 1) // (job.polls_needed + 1)]
        return ("failed", rows[:2]) if self._is_refused_term("job", job.term) else ("done", rows)

    def _commit(self, change, is_refused: bool) -> None:
        style = self.features.refusal if is_refused and self.features.is_write else None
        if style in (None, "lands_4xx", "lands_5xx"):
            change()
        if style in ("lands_4xx", "lands_5xx"):
            raise Refusal("4xx", "unsent", 400 if style == "lands_4xx" else 500)
        if style not in (None, "dropped"):
            raise Refusal(style)

    def _check(self, fields: dict) -> None:
        if not fields["name"]:
            raise Refusal("4xx", "required")
        if fields["category"] not in self.categories or fields["owner"] not in (None, *self.owners):
            raise Refusal("4xx")

    def defaults(self) -> dict:
        return {"name": "", "place": "", "category": next(iter(self.categories)), **copy.deepcopy(BLANK)}

    def create(self, fields: dict) -> dict:
        record = self._new(self.defaults() | fields) | {"comments": [], "version": 1}
        self._check(record)
        self._commit(lambda: self.records.append(record), record["name"] == self.refused_name)
        return record

    def update(self, record: dict, fields: dict, version: object) -> dict:
        """Returns the record as the site's answer shows it, which is with the change even if that is dropped."""
        if self.features.version and str(version) != str(record["version"]):
            raise Refusal("4xx", "stale", 409)
        changed = record | fields | {"version": record["version"] + 1}
        self._check(changed)
        self._commit(lambda: record.update(changed), record is self.refused)
        return changed

    def remove(self, record: dict) -> dict:
        if self.features.removal_verb == "cancel":
            return self.update(record, {"status": "cancelled"}, record["version"])
        self._commit(lambda: self.records.remove(record), record is self.refused)
        return record
