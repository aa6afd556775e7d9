"""Envelope encryption. Each secret has a key of its own, wrapped by the master key, and is bound to its own row."""

import secrets
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

SHORTEST_MASTER_KEY = 32
_NONCE_BYTES = 12


class VaultError(Exception):
    """The vault cannot be opened. That is never the same as an empty vault."""


@dataclass(frozen=True)
class Sealed:
    key_id: str
    wrapped_key: bytes
    ciphertext: bytes


def _encrypt(key: bytes, plain: bytes, context: str) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, plain, context.encode())


def _decrypt(key: bytes, sealed: bytes, context: str) -> bytes:
    try:
        return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], context.encode())
    except (InvalidTag, ValueError):
        advice = "Remove that site's login, and save it again."
        raise VaultError(f"The vault entry {context} does not open: its row was changed. {advice}") from None


class MasterKey:
    def __init__(self, text: str) -> None:
        derived = HKDF(SHA256(), length=40, salt=None, info=b"unbrowse vault v1").derive(text.strip().encode())
        self._key, self.id = derived[:32], derived[32:].hex()

    def seal(self, plain: bytes, context: str) -> Sealed:
        """Encrypt a secret. `context` names its workspace and entry, so that a copied row will not open."""
        own_key = AESGCM.generate_key(256)
        return Sealed(self.id, _encrypt(self._key, own_key, context), _encrypt(own_key, plain, context))

    def open(self, sealed: Sealed, context: str) -> bytes:
        return _decrypt(_decrypt(self._key, sealed.wrapped_key, context), sealed.ciphertext, context)

    def rewrap(self, sealed: Sealed, context: str, successor: "MasterKey") -> Sealed:
        """The same secret under another master key. The secret itself is not decrypted."""
        own_key = _decrypt(self._key, sealed.wrapped_key, context)
        return Sealed(successor.id, _encrypt(successor._key, own_key, context), sealed.ciphertext)
