"""The one way in for a memory, which takes the secrets out of each of its texts."""

from dataclasses import replace
from typing import Self

from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.memory.memory import Memory
from capabilities.web.text import whole_characters
from vault.free_text import without_credentials
from vault.redaction import MASK, Redactor


class MemoryIntake:
    def __init__(self, caller: Caller, redact: Redactor) -> None:
        # Neither a job's model nor a key that may not write gets to instruct the jobs of a key that may.
        self._always_marks = caller.job_id is not None or caller.is_restricted
        self._redact = redact

    @classmethod
    async def open(cls, vault: Vault, caller: Caller) -> Self:
        """This fails if the workspace has logins and the vault cannot be opened."""
        return cls(caller, Redactor.masking(await vault.hidden_values(caller.workspace_id)))

    def redacted(self, text: str) -> str:
        return without_credentials(self._redact(whole_characters(text).replace("\0", "\ufffd")))

    def admitted(self, memory: Memory) -> Memory:
        triple = self._redacted_triple(*memory.triple) if memory.triple else []
        return replace(
            memory,
            content=" ".join(triple) or self.redacted(memory.content),
            triple=triple,
            tags=list(dict.fromkeys(map(self.redacted, memory.tags))),
            wing=memory.wing and self.redacted(memory.wing),
            room=memory.room and self.redacted(memory.room),
            from_site=memory.from_site or self._always_marks,
        )

    def _redacted_triple(self, *triple: str) -> list[str]:
        """The object may be a secret by what the other two call it, as in (shop, password, …)."""
        subject, predicate, value = map(self.redacted, triple)
        readings = (f'{predicate}: "{value}"', f"{subject} {predicate} {value}")
        is_secret = any(not without_credentials(each).rstrip('"').endswith(value.rstrip('"')) for each in readings)
        return [subject, predicate, MASK if is_secret else value]
