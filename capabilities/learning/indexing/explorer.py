"""Fetch a site's pages signed out, and learn tools from them through the same pipeline as a teacher's."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from capabilities import lexicon
from capabilities.basics import Caller
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.matching.search_forms import SiteSearch, searches_on
from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness, Metadata
from capabilities.learning.indexing.crawl_policy import ends_the_crawl
from capabilities.learning.indexing.site_search import opensearch_searches, opensearch_url
from capabilities.learning.indexing.url_patterns import without_script_names
from capabilities.learning.pipeline import LearnedTool, LearningPipeline, LearningTask
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.model import Exchange, Recording
from capabilities.registry.capability import Capability, Revision
from capabilities.registry.discovery.summaries import UNTAUGHT_NOTE
from capabilities.replay.error_responses import detect_error
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.replay.trials import Trial
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.names import identifier
from capabilities.web.text import contains, excerpt
from capabilities.web.urls import site_of, without_query

QUERY = "query"
"""The name of a search tool's input."""
_MOST_TRIAL_WORDS = 8
# A shorter part of a path names no subject.
_SHORTEST_SUBJECT = 3
_GENERAL_SEARCH_WORDS = lexicon.word_set("indexing.general_search_words")
_GENERAL_SEARCH_PATHS = lexicon.word_set("indexing.general_search_paths")
_SAME_FOR_ANY_WORD = ("robots_disallowed", "login_required", "not_a_read")
_TITLE_SEPARATOR = re.compile(r" [-|\u2013\u2014·] ")
_FEW_PLAIN_WORDS = re.compile(r"\w{2,20}( \w{1,15}){0,2}")


@dataclass(frozen=True)
class FetchedPage:
    exchanges: Sequence[Exchange]
    """All that led to the page."""
    response: Response
    session_secrets: SessionSecrets
    was_redirected: bool
    """To another path, as a link that changes something often is."""

    @property
    def title(self) -> str:
        return self.response.page.title if self.response.is_page else ""

    @property
    def site_name(self) -> str:
        """The end of the site's titles, or its front page's title, if that is a few plain words. Else its host."""
        for exchange in reversed(self.exchanges):
            response = exchange.response
            if not (response and response.is_page and response.body):
                continue
            parts = _TITLE_SEPARATOR.split(response.page.title)
            is_front_page = urlsplit(response.url).path in ("", "/")
            if (len(parts) > 1 or is_front_page) and _FEW_PLAIN_WORDS.fullmatch(parts[-1]):
                return parts[-1]
        return site_of(self.response.url)


@dataclass(kw_only=True)
class _IndexTask(LearningTask):
    anonymous_transport: Transport
    metadata: Metadata
    inputs: dict[str, str]
    must_list: bool = False
    other_inputs: dict[str, str] | None = None

    async def review(self, revision: Revision) -> Revision:
        if revision.lifecycle != "validated":
            raise Problem("proof_failed", revision.notes[0])
        harness = revision.harness.model_copy(update={"metadata": self.metadata})
        if self.other_inputs or self.must_list:
            example = await self._run(harness, self.inputs)
            if self.must_list and example.is_empty:
                raise Problem("nothing_learned", f"{_quoted(self.inputs)} found nothing.")
            if self.other_inputs and (await self._run(harness, self.other_inputs)).outcome == example.outcome:
                raise Problem("proof_failed", "Two of its pages say the same.")
        return replace(revision, harness=harness, notes=[UNTAUGHT_NOTE, *revision.notes])

    async def merge(self, old: Harness, new: Harness) -> Harness | None:
        """Leave a tool that the workspace has already as it is, while it works."""
        trial = await TrialRunner(self.anonymous_transport).run(old, self.inputs)
        return new.model_copy(update={"metadata": old.metadata}) if trial.problem else None

    async def _run(self, harness: Harness, inputs: dict[str, str]) -> Trial:
        trial = await TrialRunner(self.anonymous_transport).run(harness, inputs)
        if trial.problem:
            raise trial.problem
        return trial


@dataclass
class SiteExplorer:
    pipeline: LearningPipeline
    workspace_id: str
    send: Transport
    has_login: bool = False
    """The workspace has a login for the site, which the explorer does not use."""
    made: set[str] = field(default_factory=set)
    """The ids of the capabilities that it has saved, unlike those that were there."""

    async def fetch(self, url: str, after: FetchedPage | None = None, inputs: Sequence[str] = ()) -> FetchedPage:
        """Fetch a page, with the cookies of `after`. An error page is raised as a Problem."""
        exchanges: list[Exchange] = []
        secrets = SessionSecrets()
        if after:
            exchanges += after.exchanges
            secrets.jar.add(after.session_secrets.jar.all())

        async def send_and_record(request: Request) -> Response:
            started = time.time()
            response = await self.send(request)
            exchanges.append(Exchange(started, "document", request, response))
            return response

        response = await RedirectFollower(send_and_record, secrets).fetch(Request("GET", url))
        if error := detect_error(response, inputs):
            raise error
        was_redirected = urlsplit(response.url).path.rstrip("/") != urlsplit(url).path.rstrip("/")
        return FetchedPage(exchanges, response, secrets, was_redirected)

    async def find_searches(self, page: FetchedPage) -> list[SiteSearch]:
        """List the searches that the page offers itself or through OpenSearch, each once."""
        if not page.response.is_page:
            return []
        found = searches_on(page.response)
        if url := opensearch_url(page.response):
            try:
                found += opensearch_searches((await self.fetch(url)).response)
            except Problem as problem:
                if ends_the_crawl(problem):
                    raise
        # Of two alike, the first stays, in the place of the last.
        by_key = {search.key: search for search in reversed(found)}
        return list(reversed(by_key.values()))

    async def learn_search(self, start: FetchedPage, search: SiteSearch, trial_words: Sequence[str]) -> Capability:
        """Learn the search with the first of the words that finds something."""
        failure = Problem("nothing_learned", "None of the words that were tried found anything.")
        for word in trial_words[:_MOST_TRIAL_WORDS]:
            try:
                results = await self.fetch(search.url_for(word), start, [word])
                if results.was_redirected and not contains(unquote(urlsplit(results.response.url).query), word):
                    continue  # it went straight to the one match
                return await self.learn_results(results, word, search.url_for(""))
            except Problem as problem:
                if ends_the_crawl(problem) or problem.code in _SAME_FOR_ANY_WORD:
                    raise
                failure = problem
        raise failure

    async def learn_results(self, results: FetchedPage, word: str, search_url: str) -> Capability:
        """Learn a search from the page that it gave for `word`."""
        path = urlsplit(search_url).path
        subject = identifier(without_script_names(path), "in", longest=16).removeprefix("in_")
        if _is_general_search(subject):
            name, title = "search", f"Search {results.site_name}"
        else:
            name, title = f"search_{subject}", f"Search {subject.replace('_', ' ')} on {results.site_name}"
        description = f"Finds pages or records with the site's own search, at {excerpt(path or '/', 80)}."
        metadata = Metadata(name=name, title=title, site=site_of(results.response.url), description=description)
        return await self.learn(results, {QUERY: word}, metadata, must_list=True)

    async def learn(
        self,
        page: FetchedPage,
        inputs: dict[str, str],
        metadata: Metadata,
        *,
        must_list: bool = False,
        other_inputs: dict[str, str] | None = None,
    ) -> Capability:
        """Learn the tool that fetches this page for these inputs. `other_inputs` must give another answer."""
        drafts = await self.drafts(page, inputs)
        if must_list and not _has_hits(drafts[0].harness, page.response, inputs[QUERY]):
            raise _no_list(inputs)
        task = replace(self._task(drafts, metadata, inputs), must_list=must_list, other_inputs=other_inputs)
        task.matches_by_title = True
        return self._noting_if_made(await self.pipeline.learn(task))

    async def drafts(self, page: FetchedPage, inputs: dict[str, str]) -> list[Draft]:
        compiled = await self.pipeline.compile(Recording(tuple(page.exchanges)), Lesson(inputs, effect="read"))
        public = [draft.in_form(signed_in=False) for draft in compiled]
        drafts = [each for each in public if not lint(each.harness) and each.harness.examples.keys() == inputs.keys()]
        if not drafts:
            raise _no_list(inputs)
        return drafts

    async def prove(self, drafts: list[Draft], metadata: Metadata) -> Revision:
        """Prove a tool that has no inputs, and do not save it."""
        return await self.pipeline.prove(self._task(drafts, metadata, {}))

    async def keep(self, revision: Revision, inputs: dict[str, str]) -> Capability:
        """Save a tool, unless one with its requests works for these inputs."""
        task = self._task([], revision.harness.metadata, inputs)
        return self._noting_if_made(await self.pipeline.keep(task, revision))

    def _task(self, drafts: list[Draft], metadata: Metadata, inputs: dict[str, str]) -> _IndexTask:
        caller = Caller(self.workspace_id, "indexing")
        return _IndexTask(caller=caller, drafts=drafts, anonymous_transport=self.send, metadata=metadata, inputs=inputs)

    def _noting_if_made(self, learned: LearnedTool) -> Capability:
        if learned.was_saved:
            self.made.add(learned.capability.id)
        return learned.capability


def _no_list(inputs: dict[str, str]) -> Problem:
    return Problem("nothing_learned", f"{_quoted(inputs)} found no list of anything.")


def _quoted(inputs: dict[str, str]) -> str:
    return excerpt(" ".join(inputs.values()))


def _is_general_search(subject: str) -> bool:
    if len(subject) < _SHORTEST_SUBJECT or subject in _GENERAL_SEARCH_PATHS:
        return True
    return not _GENERAL_SEARCH_WORDS.isdisjoint(subject.split("_"))


def _has_hits(harness: Harness, response: Response, word: str) -> bool:
    items = harness.answer.items
    if response.has_data or (items is not None and not items.pairs):
        return True
    onward = (link for link in response.page.links if without_query(link["href"]) != without_query(response.url))
    return any(contains(link["text"], word) for link in onward)
