"""Checksums that identify a file as unmodified output of tulips. Both forms are stored formats."""

from binascii import crc32
from codecs import BOM_UTF8
from typing import NamedTuple


def normalize_text(data: bytes) -> bytes:
    """Undo what Git or an editor changes on its own: a BOM, CRLF and trailing white space."""
    return data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").rstrip()


def compute_digest(data: bytes) -> str:
    """Return the checksum that a run records for an output whose format cannot hold a footer."""
    from hashlib import sha256

    return sha256(normalize_text(data)).hexdigest()[:16]


class ChecksumFooter(NamedTuple):
    """A CRC-32 at the end of a file. `prefix` and `suffix` make it a comment or a field."""

    prefix: bytes
    suffix: bytes = b""

    def append_to(self, data: bytes) -> bytes:
        return data + self.prefix + self._format_checksum(data) + b"\n"

    def verify(self, data: bytes) -> bool:
        """Return True if `data` ends with this footer, and its checksum matches the content."""
        content, prefix, checksum = normalize_text(data).rpartition(self.prefix)
        return bool(prefix) and checksum == self._format_checksum(content)

    def _format_checksum(self, content: bytes) -> bytes:
        return b"%08x" % crc32(normalize_text(content)) + self.suffix
