"""Take the secrets out of a text that is to be kept, or shown to a model."""

from dataclasses import dataclass
from typing import Self

from capabilities.accounts.vault import Vault
from capabilities.web.text import whole_characters
from vault.free_text import without_credentials
from vault.redaction import Redactor


@dataclass(frozen=True)
class SecretMask:
    """Masks the secrets of a workspace's logins, and whatever looks like a credential."""

    redact: Redactor

    @classmethod
    async def open(cls, vault: Vault, workspace_id: str) -> Self:
        """This fails if the workspace has logins and the vault cannot be opened."""
        return cls(Redactor.masking(await vault.hidden_values(workspace_id)))

    def __call__(self, text: str) -> str:
        return without_credentials(self.redact(whole_characters(text).replace("\0", "\ufffd")))
