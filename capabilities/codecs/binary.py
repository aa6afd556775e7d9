"""Bytes that no other codec reads."""

from capabilities.codecs.base import Codec
from capabilities.codecs.body import RawBody


class BinaryCodec(Codec):
    name = "binary"
    model = "binary"

    def read(self, body: RawBody) -> bytes:
        return body.content
