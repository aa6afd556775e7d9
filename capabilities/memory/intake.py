"""The one way in for a memory, which takes the secrets out of each of its texts."""

from dataclasses import replace
from typing import Self

from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.memory.masking import SecretMask
from capabilities.memory.memory import Memory
from vault.free_text import without_credentials
from vault.redaction import MASK


def speaks_for_the_workspace(caller: Caller) -> bool:
    """Neither a job's model nor a key that may not write gets to instruct the jobs of a key that may."""
    return caller.job_id is None and not caller.is_restricted


class MemoryIntake:
    def __init__(self, caller: Caller, mask: SecretMask) -> None:
        self._always_marks = not speaks_for_the_workspace(caller)
        self.redacted = mask

    @classmethod
    async def open(cls, vault: Vault, caller: Caller) -> Self:
        return cls(caller, await SecretMask.open(vault, caller.workspace_id))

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
        # Any one word that is given as the password is taken for it. A longer text is judged as prose.
        for lead in (f"{predicate}: " if " " in value else f"{predicate}=", f"{subject} {predicate} "):
            masked_lead, masked = without_credentials(lead), without_credentials(lead + value)
            if not masked.endswith(value):
                value = masked.removeprefix(masked_lead) if masked.startswith(masked_lead) else MASK
        return [subject, predicate, value]
