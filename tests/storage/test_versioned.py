import json

import msgspec
import pytest

from tulips._storage.versioned import decode_versioned


class Document(msgspec.Struct):
    name: str
    limit: float = 0


def decode_document(data):
    return decode_versioned(data, Document, name="a.json", format_name="document", version=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["é🌷", "\udcff", "cut \ud83c", "\ud83c🌷\udf37", "\\ud83c"])
def test_any_stored_string_decodes_unchanged(name, encoding):
    text = json.dumps({"format": "document", "version": 1, "name": name})
    assert decode_document(text.encode(encoding)).name == name


def test_infinite_limit_decodes():
    text = json.dumps({"format": "document", "version": 1, "name": "", "limit": float("inf")})
    assert decode_document(text).limit == float("inf")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "other"}', "not a document file"),
        ('{"format": "document", "version": 2}', "version 2 needs a newer tulips"),
        ('{"format": "document", "version": 1, "name": 5}', r"Expected `str`, got `int`.*name"),
        ('{"format": "doc', "damaged"),
        ('{"key": ' + "[" * 1_000_000, "damaged"),
    ],
    ids=["format", "version", "type", "truncated", "nested"],
)
def test_invalid_file_is_named_with_the_cause(text, message):
    with pytest.raises(ValueError, match=f"^a.json: .*{message}"):
        decode_document(text.encode())
