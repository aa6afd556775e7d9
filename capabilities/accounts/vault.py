"""The stores of logins, sessions and flows, and the operations that span several of them."""

import asyncio
import time
from collections.abc import Sequence

from capabilities.accounts.audit import Audit
from capabilities.accounts.flows import FlowStore
from capabilities.accounts.kept_sessions import KeptSession, KeptSessions
from capabilities.accounts.keyring import Keyring
from capabilities.accounts.logins import LoginStore
from capabilities.accounts.requests import NewLogin, Removal
from capabilities.accounts.sign_in.answers import SignInAnswers
from capabilities.basics import Caller
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from vault.key_file import KeySource
from vault.login import Login, totp_generator
from vault.site_session import SiteSession

_SECONDS_TO_SEND = 1  # a code must still be valid when it arrives


class Vault:
    def __init__(self, node: ClusterNode, source: KeySource) -> None:
        self.keyring, self.audit, self.flows = Keyring(node, source), Audit(node.database), FlowStore(node)
        self.logins = LoginStore(node, self.keyring, self.audit)
        self.sessions = KeptSessions(node, self.keyring)
        self.answers = SignInAnswers(node)

    async def save(self, caller: Caller, given: NewLogin, *, announce: bool = True) -> tuple[Login, bool]:
        """Save a login or its session. Returns the login, and whether it was there before."""
        has_credentials = bool(given.secrets.keys() - {"username", "email"})
        if given.session and not (has_credentials or given.other_origins or given.label):
            names = {name.casefold() for name in given.secrets.values()}
            accounts = await self.accounts_for(caller.workspace_id, given.origin)
            own = [login for login in accounts if not names or login.names & names]
            if len(own) == 1:
                await self.keep_session(own[0], given.origin, given.session, caller.principal_id)
                return own[0], True
            if own:
                raise Problem("invalid_request", f"{given.origin} has several logins. Give this session's username.")
        login, before = await self.logins.save(caller, given)
        if before and ((not before.names and login.names) or set(before.origins) - set(login.origins)):
            await self.sessions.drop(login.id)  # it may be someone else's, or hold tokens for an origin that is gone
        if given.session:
            await self.keep_session(login, given.origin, given.session, caller.principal_id)
        elif announce and has_credentials:
            await self.logins.announce(login)
        return login, before is not None

    async def remove(self, caller: Caller, removal: Removal) -> int:
        removed = await self.logins.remove(caller, removal)
        for login_id in removed:
            await self.sessions.drop(login_id)
        return len(removed)

    async def keep_session(self, login: Login, origin: str, session: SiteSession, actor: str) -> KeptSession:
        """Store a session that someone made by hand. Runs that were waiting for one go on."""
        kept = await self.sessions.keep(login, origin, session)
        self.audit.record(login, "session_kept", origin, actor)
        await self.logins.announce(login)
        return kept

    async def hidden_values(self, workspace_id: str) -> list[str]:
        """Every secret of the workspace's logins and kept sessions, for redaction."""
        values = []
        for login in await self.logins.of_workspace(workspace_id):
            values += login.hidden_values
            for kept in await self.sessions.of_login(login):
                values += kept.session.hidden_values
        return values

    async def login_origin(self, workspace_id: str, origin: str) -> str:
        flow = await self.flows.get(workspace_id, origin)
        return flow.login_origin if flow else origin

    async def accounts_for(self, workspace_id: str, origin: str, refs: Sequence[str] = ()) -> list[Login]:
        """The logins that can sign in to a site. With single sign-on, a password for the site itself is of no use."""
        provider = await self.login_origin(workspace_id, origin)
        at_site = await self.logins.at(workspace_id, origin)
        at_provider = await self.logins.at(workspace_id, provider)
        if refs:
            at_site = [login for login in at_site if login.is_among(refs)]
            at_provider = [login for login in at_provider if login.is_among(refs)]
        if at_provider:
            at_site = [login for login in at_site if login not in at_provider and "password" not in login.secrets]
        return [*at_provider, *at_site]

    async def totp_code(self, login: Login) -> str:
        """A fresh code. It waits for the next period if this one's code has been used, or is about to run out."""
        generator = totp_generator(login.secrets["totp"])
        interval = generator.interval
        step = max(int(time.time() + _SECONDS_TO_SEND) // interval, self.logins.status(login).code_step + 1)
        await self.logins.note(login, code_step=step)
        await asyncio.sleep(step * interval - time.time())
        return generator.generate_otp(step)
