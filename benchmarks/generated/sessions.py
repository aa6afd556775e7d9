"""A visitor's session: who is signed in, and which tokens a write may carry."""

import secrets
from dataclasses import dataclass, field

USERNAME, PASSWORD = "mara.quill", "Tr7-heron-Plume-92"


@dataclass
class Session:
    token_kind: str
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    lasting_token: str = field(default_factory=lambda: secrets.token_hex(20))
    unused_tokens: set[str] = field(default_factory=set)
    is_signed_in: bool = False
    flash: str = ""

    def issue_token(self) -> str:
        if self.token_kind != "one_time":
            return self.lasting_token
        self.unused_tokens.add(token := secrets.token_hex(20))
        return token

    def accepts(self, token: str) -> bool:
        if self.token_kind != "one_time":
            return self.token_kind == "none" or token == self.lasting_token
        is_unused = token in self.unused_tokens
        self.unused_tokens.discard(token)
        return is_unused

    def sign_in(self, username: object, password: object) -> bool:
        self.is_signed_in = (username, password) == (USERNAME, PASSWORD)
        return self.is_signed_in
