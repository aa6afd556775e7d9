"""Choose or learn the tool that reads a fetched page. Pages of one kind share a tool, so that reads do not pile up.

A tool is returned only if it asks the site for that very address, or was seen to get the same answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.effects.links import reports_a_change
from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.model import Check, Harness, Items, Metadata, Operation
from capabilities.learning.indexing.explorer import FetchedPage, SiteExplorer
from capabilities.learning.indexing.url_match import inputs_for_url, is_same_address
from capabilities.learning.indexing.url_patterns import without_script_names
from capabilities.learning.indexing.url_shapes import UrlShape, shape_of
from capabilities.learning.proof.trials import TrialRunner
from capabilities.registry.capability import Capability, Revision
from capabilities.registry.discovery.summaries import is_page_reader
from capabilities.web.messages import Request, Response
from capabilities.web.names import identifier
from capabilities.web.text import excerpt
from capabilities.web.urls import site_of

# With fewer characters, a page is a shell for its scripts.
_LEAST_PAGE_TEXT = 20
# A menu's pages, such as /about, are of no one kind. A site with more of them has its content at the root.
_MOST_MENU_PAGES = 2
# The catalogue keeps one tool for one request with the same inputs, so the second tool of a kind names them otherwise.
_TEXT_INPUT_PREFIX = "page_"


async def tool_for_page(
    explorer: SiteExplorer, page: FetchedPage, site_tools: Sequence[Capability]
) -> tuple[Capability, Json]:
    _refuse_what_is_no_page(page)
    if not (shape := shape_of(page.response.url)):
        return await learn_page(explorer, page), {}
    drafts = await explorer.drafts(_without_redirects(page), {})
    test = _PageTest(explorer, page, shape, drafts[0].harness.answer.items)
    covering = [each for each in site_tools if test.inputs_of(each.harness) is not None]
    for reader in _readers(covering):
        if await test.passes(reader.harness):
            return reader, test.inputs_of(reader.harness) or {}
    proved = await explorer.prove(drafts, _describe_page(page))
    single_pages = sum(not each.harness.examples for each in _readers(site_tools))
    if not (shape.is_one_word and single_pages < _MOST_MENU_PAGES):
        # A tool that covers the address would be replaced by a new one with its requests, even if it was taught.
        ways = [_for_text] if covering else [_for_kind, _for_text]
        for harness in filter(None, (way(proved.harness, page, shape) for way in ways)):
            if not lint(harness) and await test.passes(harness):
                inputs = {name: as_text(value) for name, value in harness.examples.items()}
                reader = await explorer.keep(replace(proved, harness=harness), inputs)
                if await test.passes(reader.harness):  # it may be one that the workspace had
                    return reader, test.inputs_of(reader.harness) or {}
    return await _keep_for_one_page(explorer, page, proved), {}


async def learn_page(explorer: SiteExplorer, page: FetchedPage) -> Capability:
    _refuse_what_is_no_page(page)
    drafts = await explorer.drafts(_without_redirects(page), {})
    return await _keep_for_one_page(explorer, page, await explorer.prove(drafts, _describe_page(page)))


def describe_kind(page: FetchedPage, subject: str, template: str) -> Metadata:
    subject = identifier(without_script_names(subject), "page", longest=20)
    description = f"Reads a page at {excerpt(template, 80)}"
    if page.title:
        description += f", such as {excerpt(page.title, 60)}"
    title = f"Read {subject.replace('_', ' ')} on {page.site_name}"
    return Metadata(name=f"read_{subject}", title=title, site=site_of(page.response.url), description=description)


def _readers(tools: Sequence[Capability]) -> list[Capability]:
    return [each for each in tools if is_page_reader(each.id, each.notes) and not each.quarantine]


def _refuse_what_is_no_page(page: FetchedPage) -> None:
    response = page.response
    if reports_a_change(response):
        raise Problem("not_a_read", "The page reports a change, so it was opened only once. Look at the site.")
    if response.is_page and len(response.visible_text) < _LEAST_PAGE_TEXT:
        raise Problem("nothing_learned", "The page shows next to nothing without its scripts.")


def _without_redirects(page: FetchedPage) -> FetchedPage:
    """A tool asks for the address that the page's led to, so that a link which changes something is not repeated."""
    return replace(page, exchanges=page.exchanges[-1:])


def _describe_page(page: FetchedPage) -> Metadata:
    site, parts = site_of(page.response.url), urlsplit(page.response.url)
    place = parts.path.rstrip("/")
    if parts.query:
        place += f"?{parts.query}"
    return Metadata(
        name=f"read_{identifier(place, 'page', longest=20) if place else 'front_page'}",
        title=f"Read {site}{place}"[:200],
        site=site,
        description=f"Reads the page {excerpt(page.title or place or '/', 80)}.",
    )


async def _keep_for_one_page(explorer: SiteExplorer, page: FetchedPage, proved: Revision) -> Capability:
    reader = await explorer.keep(proved, {})
    if inputs_for_url(page.response.url, reader.harness) != {}:  # the compiler left a parameter out, or rewrote it
        answer = (await TrialRunner(explorer.send).run(reader.harness, {})).answer
        if not answer or answer.visible_text != page.response.visible_text:
            raise Problem("nothing_learned", "The tool that was learned reads another page than this one.")
    return reader


def _for_kind(harness: Harness, page: FetchedPage, shape: UrlShape) -> Harness | None:
    if len(harness.operations) > 1:
        return None
    return shape.applied_to(harness.model_copy(update={"metadata": describe_kind(page, shape.subject, shape.template)}))


def _for_text(harness: Harness, page: FetchedPage, shape: UrlShape) -> Harness | None:
    """Make a tool that expects no records, for pages that are laid out otherwise than the first of their kind."""
    shape = shape.with_prefix(_TEXT_INPUT_PREFIX)
    bare = Harness(
        api_version=harness.api_version,
        kind=harness.kind,
        metadata=describe_kind(page, f"{shape.subject} text", shape.template),
        operations=(Operation(id="page", effect="read", method="GET", url=page.response.url),),
        outcome=(Check(source="page", format="html"),),
    )
    return shape.applied_to(bare)


@dataclass(frozen=True)
class _PageTest:
    """Tries a tool on the page as it was fetched. A run that failed would count against the tool."""

    explorer: SiteExplorer
    page: FetchedPage
    shape: UrlShape
    own_records: Items | None

    def inputs_of(self, harness: Harness) -> Json | None:
        guesses = [self.shape.inputs, self.shape.with_prefix(_TEXT_INPUT_PREFIX).inputs]
        return inputs_for_url(self.page.response.url, harness, guesses)

    async def passes(self, harness: Harness) -> bool:
        # /staff/orders and /staff/hours are of one kind only if their records are in one place.
        is_other_kind = self.shape.has_only_words and self.own_records not in (None, harness.answer.items)
        if is_other_kind or (inputs := self.inputs_of(harness)) is None:
            return False
        trial = await TrialRunner(self._send).run(harness, inputs)
        return not trial.problem and bool(trial.result.get("items") or not harness.answer.items)

    async def _send(self, request: Request) -> Response:
        if is_same_address(request.url, self.page.response.url):
            return self.page.response
        return await self.explorer.send(request)
