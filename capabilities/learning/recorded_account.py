"""The account behind a recording that the server made, or kept, for a tool that it already has."""

from capabilities.accounts.vault import Vault
from capabilities.compiler.lesson import SignedInWith
from capabilities.harness.model import Harness
from vault.login import Login
from vault.site_session import ACCOUNT_ID


async def signed_in_with(login: Login | None, harness: Harness, vault: Vault) -> SignedInWith:
    """What a browser has from the vault when it does this tool's task as this login."""
    if not (login and harness.sign_in):
        return SignedInWith()
    fields = {name: login.secrets[name] for name in ("username", "email") if name in login.secrets}
    hidden = set(login.hidden_values)
    if kept := await vault.sessions.get(login, harness.sign_in.origin):
        hidden.update(kept.session.hidden_values)
        if kept.session.account_id:
            fields[ACCOUNT_ID] = kept.session.account_id
    return SignedInWith(fields, frozenset(hidden), harness.sign_in.origin)
