"""JSON files with `format` and `version` keys, validated against a msgspec schema."""

import json
import re

import msgspec

# Python's json module writes these and msgspec refuses them: a surrogate escape, which is unpaired
# in a file name that is not UTF-8 or in a truncated emoji, and an infinite limit.
_NONSTANDARD_JSON = re.compile(r"\\u[dD][89a-fA-F]|Infinity")


class _Header(msgspec.Struct):
    format: object = None
    version: object = None


def decode_json[T](data: bytes | str, schema: type[T], *, name: str, format_name: str) -> T:
    """Decode `data` as `schema`, or raise a `ValueError` that starts with `name`."""
    try:
        text = data.decode(json.detect_encoding(data)) if isinstance(data, bytes) else data
        try:
            return msgspec.json.decode(text, type=schema)
        except msgspec.DecodeError as error:
            if isinstance(error, msgspec.ValidationError) or not _NONSTANDARD_JSON.search(text):
                raise
            return msgspec.convert(json.loads(text), schema)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name}: damaged, or not a {format_name} file: {error}") from None


def decode_versioned[T](
    data: bytes | str, schema: type[T], *, name: str, format_name: str, version: int
) -> T:
    """As `decode_json`, after checking that the file has `format_name` and `version`."""
    header = decode_json(data, _Header, name=name, format_name=format_name)
    if header.format != format_name:
        raise ValueError(f"{name}: not a {format_name} file")
    if header.version != version:
        is_newer = isinstance(header.version, int) and header.version > version
        cause = "needs a newer tulips" if is_newer else "is unknown"
        raise ValueError(f"{name}: {format_name} version {header.version!r} {cause}")
    return decode_json(data, schema, name=name, format_name=format_name)
