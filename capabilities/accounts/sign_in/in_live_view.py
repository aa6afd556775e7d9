"""Keep the sign-in that a person has made in the console's live view."""

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.accounts.requests import NewLogin
from capabilities.accounts.sign_in.forms import shows_login_form
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.browser.live.view import SignInPurpose
from capabilities.browser.session import BrowserSession
from capabilities.browser.storage_state import session_of
from capabilities.errors import Problem
from capabilities.web.urls import is_web_url, origin_of, site_of
from vault.login import Login


async def keep_sign_in(
    vault: Vault, caller: Caller, browser: BrowserSession[BrowserAccount], purpose: SignInPurpose
) -> Login:
    """Save the session, and the password if one was typed. Returns the login that the session belongs to."""
    origin, url = purpose.origin, browser.page.url
    if browser.has_dialog or await shows_login_form(browser.context):
        raise _not_yet("The page still shows a login form")
    if not (is_web_url(url) and site_of(origin_of(url)) == site_of(origin)):
        raise _not_yet(f"The browser is not back at {site_of(origin)}")
    session = await session_of(browser.context, await browser.capture.exchanges())
    if not (session.cookies or session.tokens or session.storage):
        raise _not_yet("The site has given no cookie or token")
    typed = await browser.account.typed_login()
    accounts = await vault.accounts_for(caller.workspace_id, origin, [purpose.login_ref] if purpose.login_ref else [])
    login = browser.account.login or (accounts[0] if purpose.login_ref and accounts else None)
    if typed and login and login.names and login.names.isdisjoint(typed.names):
        raise Problem("invalid_request", f"This is for {login.caption}, and you have signed in under another name.")
    if typed:
        saved, _ = await vault.save(caller, typed.given, announce=False)
        if saved in await vault.accounts_for(caller.workspace_id, origin):  # not so at a provider that is new to it
            login = saved
    if login is None:
        return (await vault.save(caller, NewLogin.parse({"origin": origin, "session": session})))[0]
    await vault.keep_session(login, origin, session, caller.principal_id)
    return login


def _not_yet(cause: str) -> Problem:
    return Problem("login_required", f"{cause}, so nothing was saved. Finish signing in first.")
