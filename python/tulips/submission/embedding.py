"""Binary data as text that costs few of CodinGame's characters."""

from itertools import batched

# Unicode normalization changes none of the 2**14 CJK ideographs from U+4E00.
FIRST_CODE_POINT, BITS_PER_CHARACTER = 0x4E00, 14


def encode_binary(data: bytes) -> str:
    """Return `data` as big-endian groups of `BITS_PER_CHARACTER` bits, padded with zeros."""
    bits = "".join(f"{byte:08b}" for byte in data)
    groups = ("".join(group) for group in batched(bits, BITS_PER_CHARACTER, strict=False))
    return "".join(
        chr(FIRST_CODE_POINT + int(group.ljust(BITS_PER_CHARACTER, "0"), 2)) for group in groups
    )
