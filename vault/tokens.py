"""Bearer tokens: made at random, and kept only as digests."""

import hashlib
import hmac
import secrets

KEY_PREFIX = "ub_live_"
OPERATOR_PREFIX = "ub_operator_"


def mint(prefix: str) -> str:
    return prefix + secrets.token_hex(24)


def digest(token: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would only slow every request.
    return hashlib.sha256(token.encode()).hexdigest()


def proof_of(token: str, challenge: str) -> str:
    """Show that one holds a token without revealing it."""
    return hmac.new(token.encode(), challenge.encode(), "sha256").hexdigest()
