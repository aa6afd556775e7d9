import contextlib

import pytest
from patchright.sync_api import Error, sync_playwright

from tests.support.programs import chromium
from tests.support.servers import unbrowse


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """The owner is shown every workspace, and the shared server has hundreds."""
    with unbrowse(tmp_path_factory.mktemp("console") / "home") as server:
        yield server


@pytest.fixture
def server(own_server):
    return own_server.in_new_workspace()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(executable_path=chromium(), args=[only_loopback])


@contextlib.contextmanager
def watched_tab(browser):
    """Whatever a test does, no script fails, the policy blocks nothing, and no markup comes from a text."""
    with browser.new_context() as context:
        tab, faults = context.new_page(), []
        devtools = context.new_cdp_session(tab)
        devtools.on("Log.entryAdded", lambda event: event["entry"]["source"] != "security" or faults.append(event))
        devtools.on("Runtime.exceptionThrown", lambda event: faults.append(event["exceptionDetails"]))
        for domain in ("Log", "Runtime"):
            devtools.send(f"{domain}.enable")
        tab.on("request", lambda request: request.url.endswith("/x") and faults.append(request.url))
        tab.on("dialog", lambda dialog: dialog.accept())
        yield tab
        assert faults == []
        # A page with unsaved text asks before it closes, and closing a context has no time limit.
        for page in context.pages:
            with contextlib.suppress(Error):
                page.goto("about:blank")


@pytest.fixture
def tab(browser, server):
    with watched_tab(browser) as tab:
        yield tab


@pytest.fixture
def owner(tab, server):
    tab.goto(server.operator.rest("POST", "/console/links").json()["url"])
    tab.goto(server.console)
    return tab
