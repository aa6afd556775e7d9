"""Visit a page as a stranger, and make a tool of what was seen. The compiler and the proof are a teacher's."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from capabilities.compiler.lesson import Lesson
from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness, Metadata
from capabilities.learning.indexing.crawl_policy import BudgetExceeded
from capabilities.learning.indexing.site_search import SiteSearch, description_of, searches_described, searches_on
from capabilities.learning.indexing.url_patterns import without_scripts
from capabilities.learning.learner import Learner
from capabilities.learning.proof import prove
from capabilities.recording.model import Exchange, Recording
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.replay.error_responses import detect_error
from capabilities.replay.execution import Execution
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.replay.trials import NOT_ASKED, Trial, run_trial
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.names import identifier
from capabilities.web.text import contains, excerpt
from capabilities.web.urls import site_of, without_query
from vault.site_session import SiteSession

QUERY = "query"
_NOTE = "Found without a teacher, signed out."
_MOST_WORDS = 8


def ends_the_visit(problem: Problem) -> bool:
    return isinstance(problem, BudgetExceeded) or problem.code in NOT_ASKED - {"destination_refused"}


@dataclass(frozen=True)
class FetchedPage:
    exchanges: Sequence[Exchange]
    """All that led to the page."""
    response: Response
    session_secrets: SessionSecrets
    was_moved: bool
    """It was redirected to another path, as a link that changes something often is."""


@dataclass
class SiteExplorer:
    learner: Learner
    catalog: Catalog
    workspace_id: str
    send: Transport
    made: set[str] = field(default_factory=set)
    """The capabilities that it has saved, unlike those that were there."""

    async def open(self, url: str, after: FetchedPage | None = None, inputs: Sequence[str] = ()) -> FetchedPage:
        exchanges, session_secrets = list(after.exchanges if after else ()), SessionSecrets()
        session_secrets.jar.add(after.session_secrets.jar.all() if after else ())

        async def recorded(request: Request) -> Response:
            exchanges.append(Exchange(time.time(), "document", request, response := await self.send(request)))
            return response

        response = await RedirectFollower(recorded, session_secrets).fetch(Request("GET", url))
        if symptom := detect_error(response, inputs):
            raise symptom
        was_moved = urlsplit(response.url).path.rstrip("/") != urlsplit(url).path.rstrip("/")
        return FetchedPage(exchanges, response, session_secrets, was_moved)

    async def searches_from(self, seen: FetchedPage) -> list[SiteSearch]:
        found = searches_on(seen.response) if seen.response.format == "html" else []
        if seen.response.format == "html" and (address := description_of(seen.response)):
            try:
                found += searches_described((await self.open(address)).response)
            except Problem as problem:
                if ends_the_visit(problem):
                    raise
        return list({each.place: each for each in reversed(found)}.values())[::-1]

    async def learn_search(self, start: FetchedPage, search: SiteSearch, trial_words: Sequence[str]) -> Capability:
        """With the first of the words that finds something."""
        failure = Problem("nothing_learned", "None of the words that were tried found anything.")
        for word in trial_words[:_MOST_WORDS]:
            try:
                seen = await self.open(search.url_for(word), start, [word])
                if seen.was_moved and not contains(unquote(urlsplit(seen.response.url).query), word):
                    continue  # it went straight to the one match
                return await self.learn_results(seen, word, search.url_for(""))
            except Problem as problem:
                if ends_the_visit(problem) or problem.code in ("robots_disallowed", "login_required", "not_a_read"):
                    raise
                failure = problem
        raise failure

    async def learn_results(self, seen: FetchedPage, word: str, address: str) -> Capability:
        site, path = site_of(seen.response.url), urlsplit(address).path
        subject = identifier(without_scripts(path), "in", longest=16).removeprefix("in_")
        called = name_of_site(seen)
        is_general = (
            len(subject) < 3 or subject == "results" or not {"search", "find", "index"}.isdisjoint(subject.split("_"))
        )
        about = Metadata(
            name="search" if is_general else f"search_{subject}",
            title=f"Search {called}" if is_general else f"Search {subject.replace('_', ' ')} on {called}",
            site=site,
            description=f"Finds pages or records with the site's own search, at {excerpt(path or '/', 80)}.",
        )
        return await self.learn(seen, {QUERY: word}, about, must_list=True)

    async def learn(
        self,
        seen: FetchedPage,
        inputs: dict[str, str],
        about: Metadata,
        *,
        must_list: bool = False,
        other: dict[str, str] | None = None,
    ) -> Capability:
        """One that the workspace has already is kept while it works. `other` inputs must give another answer."""
        recording, lesson = Recording(tuple(seen.exchanges)), Lesson(inputs, effect="read")
        drafts = [each.in_form(signed_in=False) for each in await self.learner.drafts_of(recording, lesson)]
        drafts = [each for each in drafts if not lint(each.harness) and each.harness.examples.keys() == inputs.keys()]
        if not drafts or (must_list and not _has_hits(drafts[0].harness, seen.response, inputs[QUERY])):
            raise Problem("nothing_learned", f"{excerpt(' '.join(inputs.values()))} found no list of anything.")
        revision = await prove(drafts, self.send, None, SiteSession())
        if revision.lifecycle != "validated":
            raise Problem("proof_failed", revision.notes[0])
        harness = revision.harness.model_copy(update={"metadata": about})
        if other or must_list:
            own = await self._tried(harness, inputs)
            if own.is_empty and must_list:
                raise Problem("nothing_learned", f"{excerpt(' '.join(inputs.values()))} found nothing.")
            if other and (await self._tried(harness, other)).outcome == own.outcome:
                raise Problem("proof_failed", "Two of its pages say the same.")
        old = await self.catalog.same_task(self.workspace_id, harness, is_titled=True)
        if old and not (await run_trial(Execution(old.harness, inputs, self.send))).problem:
            return old
        harness = harness.model_copy(update={"metadata": old.harness.metadata}) if old else harness
        revision = replace(revision, harness=harness, notes=[_NOTE, *revision.notes])
        saved = await self.catalog.save(self.workspace_id, revision, replace=old.id if old else None)
        self.made.add(saved.id)
        return saved

    async def _tried(self, harness: Harness, inputs: dict[str, str]) -> Trial:
        if (trial := await run_trial(Execution(harness, inputs, self.send))).problem:
            raise trial.problem
        return trial


def name_of_site(seen: FetchedPage) -> str:
    """What its pages' titles end in, or its front page's is, if that is a few plain words. Otherwise its host."""
    pages = [e.response for e in seen.exchanges if e.response and e.response.format == "html" and e.response.body]
    parts = [(page, re.split(r" [-|\u2013\u2014·] ", page.page.title)) for page in reversed(pages)]
    names = (each[-1] for page, each in parts if len(each) > 1 or urlsplit(page.url).path in ("", "/"))
    return next((n for n in names if re.fullmatch(r"\w{2,20}( \w{1,15}){0,2}", n)), site_of(seen.response.url))


def _has_hits(harness: Harness, response: Response, word: str) -> bool:
    items = harness.answer.items
    if response.format == "json" or (items is not None and not items.pairs):
        return True
    onward = (link for link in response.page.links if without_query(link["href"]) != without_query(response.url))
    return any(contains(link["text"], word) for link in onward)
