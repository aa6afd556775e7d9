"""Take the secrets out of a text that is to be kept, or shown to a model."""

from dataclasses import dataclass
from typing import Self

from capabilities.accounts.vault import Vault
from capabilities.errors import Problem
from capabilities.web.text import whole_characters
from vault.free_text import without_credentials
from vault.redaction import Redactor

SHUT_VAULT = (
    "While the vault is shut, its secrets cannot be masked. So memory and goals take no new text, and no goal is "
    "planned, started or recapped."
)
IF_THE_KEY_IS_LOST = "If the key is lost, remove each login with `unbrowse vault remove ORIGIN`."


@dataclass(frozen=True)
class SecretMask:
    """Masks the secrets of a workspace's logins, and whatever looks like a credential."""

    redact: Redactor
    is_complete: bool = True
    """False if the vault is shut, so that the logins' secrets are not known."""

    @classmethod
    async def open(cls, vault: Vault, workspace_id: str) -> Self:
        """For new text. This fails if the workspace has logins and the vault cannot be opened."""
        try:
            return cls(Redactor.masking(await vault.hidden_values(workspace_id)))
        except Problem as problem:
            if problem.code != "vault_unavailable":
                raise
            raise Problem(problem.code, f"{SHUT_VAULT} {problem.message} {IF_THE_KEY_IS_LOST}") from None

    @classmethod
    async def for_stored_text(cls, vault: Vault, workspace_id: str) -> Self:
        """Such text was masked on its way in, so a shut vault does not keep it from being shown."""
        try:
            return await cls.open(vault, workspace_id)
        except Problem as problem:
            if problem.code != "vault_unavailable":
                raise
            return cls(Redactor.masking([]), is_complete=False)

    def __call__(self, text: str) -> str:
        return without_credentials(self.redact(whole_characters(text).replace("\0", "\ufffd")))
