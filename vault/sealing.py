"""Envelope encryption. Each secret has a key of its own, wrapped by the master key, and opens only in its place."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from vault.private_files import write_private

SHORTEST_MASTER_KEY = 32
_NONCE_BYTES = 12


class VaultError(Exception):
    """The vault cannot be opened. That is never the same as an empty vault."""


@dataclass(frozen=True)
class Sealed:
    key_id: str
    wrapped_key: bytes
    ciphertext: bytes


def _encrypt(key: bytes, plain: bytes, place: str) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, plain, place.encode())


def _decrypt(key: bytes, sealed: bytes, place: str) -> bytes:
    return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], place.encode())


class MasterKey:
    def __init__(self, text: str) -> None:
        derived = HKDF(SHA256(), length=40, salt=None, info=b"unbrowse vault v1").derive(text.strip().encode())
        self._key, self.id = derived[:32], derived[32:].hex()

    def seal(self, plain: bytes, place: str) -> Sealed:
        """`place` names the workspace and the entry, so that a row that is copied elsewhere will not open."""
        own_key = AESGCM.generate_key(256)
        return Sealed(self.id, _encrypt(self._key, own_key, place), _encrypt(own_key, plain, place))

    def open(self, sealed: Sealed, place: str) -> bytes:
        try:
            return _decrypt(_decrypt(self._key, sealed.wrapped_key, place), sealed.ciphertext, place)
        except (InvalidTag, ValueError):
            raise VaultError(
                "A saved login does not open: its row was changed. Remove it, and save it again."
            ) from None


def load_master_key(configured: str | None, key_file: Path, ids_in_use: set[str]) -> MasterKey:
    """A key is made only while nothing is sealed, so a lost key is never papered over with a new one."""
    if not (configured or key_file.exists() or ids_in_use):
        write_private(key_file, secrets.token_urlsafe(32))
    text = configured or (key_file.read_text(errors="replace") if key_file.exists() else "")
    if len(text.strip()) < SHORTEST_MASTER_KEY or not ids_in_use <= {MasterKey(text).id}:
        source = "UNBROWSE_VAULT_KEY" if configured else key_file
        raise VaultError(f"{source} is missing, or is not the key that the vault was sealed with. Restore that key.")
    return MasterKey(text)
