import json
import os
import pickle
import random
import subprocess
import sys
from itertools import product
from xml.etree import ElementTree

import pytest

from models import simulate_mowing
from tulips import Lawn, LawnError, _engine

NINE_STEPS = r"""
/-*  /-*  /-*  |-*  |-*  |_*  *_/  *_/  *\/
_|.  .|.  .|.  .|.  .-.  .-.  .-.  ./.  ./.
/\/  /\/  \\/  \./  \./  -./  -./  -./  /.\
"""
LAWN_8X8 = Lawn.example("8x8")
CLEAN = f"{LAWN_8X8}\n"
SPACED = "\n".join(map(" ".join, LAWN_8X8.rows))


def test_puzzle_examples():
    expected = list(zip(*(line.split() for line in NINE_STEPS.strip().splitlines()), strict=True))
    assert [step.lawn.rows for step in Lawn.example("3x3").steps()] == expected
    names = ("3x3", "5x5", "8x8", "15x15")
    assert [Lawn.example(name).mow().flowers for name in names] == [1, 3, 17, 83]
    assert Lawn.parse(".*.\n...\n.*.").mow().flowers == 0


@pytest.mark.parametrize("size", range(1, 15))
def test_steps_match_naive_model(size):
    lawn = Lawn.random(size, seed=size)
    assert (lawn.mow(0), lawn.step(0).mower) == (lawn, None)
    for step, (mower, rows) in zip(lawn.steps(), simulate_mowing(lawn.rows), strict=True):
        assert (step.mower, step.lawn.rows) == (mower, rows)
        assert step.direction == ("up" if mower[1] % 2 else "down")
        assert lawn.mow(step.number).flowers == "".join(rows).count("*")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [*range(1, 9), 31, 32, 33, 511, 1100])
def test_streaming_count_matches_grid(tmp_path, size, line_end):
    lawn = Lawn.random(size, seed=size)
    (tmp_path / "lawn").write_bytes(line_end.join(lawn.rows).encode())
    assert _engine.count_flowers(tmp_path / "lawn") == [("", "".join(lawn.mow().rows).count("*"))]
    assert Lawn.read(tmp_path / "lawn") == lawn


def test_lawn_has_value_semantics():
    duplicate = pickle.loads(pickle.dumps(LAWN_8X8))
    assert (duplicate, hash(duplicate)) == (LAWN_8X8, hash(LAWN_8X8))
    assert duplicate != LAWN_8X8.mow()
    stages = Lawn.parse("._\\-\n/|*.\n....\n....").to_numpy()
    assert stages[:2].tolist() == [[0, 1, 2, 3], [4, 5, 6, 0]]
    assert len(ElementTree.fromstring(LAWN_8X8.step(3)._repr_svg_()).findall("{*}use")) == 64
    with pytest.raises(ValueError, match="0 to 64"):
        LAWN_8X8.mow(65)


FILE_FORMATS = {
    "mixed line ends": CLEAN.replace("\n", "\r", 2).replace("\n", "\r\n", 2).encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "powershell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "blank lines": ("\n \n" + CLEAN.replace("\n", "\n\n")).encode(),
    "padding": ("\t" + CLEAN.replace("\n", " \xa0\n    ")).encode(),
    "fence": f"```text\n{CLEAN}```\n".encode(),
    "title and rule": f"8x8 Lawn: 17 flowers\n========\n{CLEAN}".encode(),
    "markdown": f"## Dawn's lawn\n\n**Input**\n~~~\n{CLEAN}~~~".encode(),
    "title in a code page": f"Pelouse d'été\n{CLEAN}".encode("cp1252"),
    "web table": ("Lawn\n|\n|\n" + "\n|\n|\n".join(LAWN_8X8.rows) + " |").encode(),
    "spaces between tiles": SPACED.encode(),
    "spreadsheet": SPACED.replace(" ", "\t").replace("\n", "\t\r\n").encode("utf-16"),
    "wide spaces": ("8 x 8\n  " + SPACED.replace(" ", " \xa0")).encode(),
    "spaced web table": (SPACED.replace("\n", "\n|\n") + " |").encode(),
    "sentence below": f"{CLEAN}How many flowers are left?\n\nThanks...".encode(),
    "all at once": f"Lawn:\n```\n{SPACED}\n```\n**Answer:** 17\n".encode(),
}


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_file_formats_give_same_lawn(tmp_path, name):
    (tmp_path / "lawn").write_bytes(FILE_FORMATS[name])
    ((_, flowers),) = _engine.count_flowers(tmp_path / "lawn")
    assert (flowers, Lawn.read(tmp_path / "lawn")) == (17, LAWN_8X8)


@pytest.mark.parametrize("rows", [*product(["**", "*|", "|*", "||"], repeat=2), ("|",), ("*",)])
def test_bar_in_small_spaced_lawn_is_tile(rows):
    assert Lawn.parse("\n".join(map(" ".join, rows)) + "\nThe end").rows == rows


def test_rows_that_resemble_markdown_are_rows():
    assert Lawn.parse("---\n***\n___").rows == ("---", "***", "___")
    assert Lawn.parse("|").rows == Lawn.parse("| |").rows == ("|",)
    assert Lawn.parse("* |") == Lawn.parse("*")


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("***\n *x*\n***", 2, 3, "unknown character 'x'"),
        ("x**\n***\n***\n***", 1, 1, "unknown character 'x'"),
        ("ab*\n***\n***\n***", 1, 1, "unknown character 'a'"),
        ("abc\n***\n***", 1, 1, "unknown character 'a'"),
        ("***\n* *\n***", 2, 2, "unknown character ' '"),
        ("** |\n** |", 1, 3, "unknown character ' '"),
        ("***\n===\n***\n***", 2, 1, "unknown character '='"),
        ("***\n***\nthe end", 3, 1, "unknown character 't'.*2 of its 3 rows"),
        ("**\n**\n*x", 3, 2, "unknown character 'x'"),
        ("**\n**\nthe end\n**", 4, 1, "not square"),
        ("* * *\n*  x *\n* * *", 2, 4, "unknown character 'x'"),
        ("a b c\n* * *\n* * *", 1, 1, "unknown character 'a'"),
        ("* * *\n *  *\n* * *", 2, 6, "ragged row: it has 2 tiles"),
        ("* * *\n* * * *\n* * *", 2, 7, "ragged row: it has 4 tiles"),
        ("* * *\n* **\n* * *", 2, 2, "between all of its tiles"),
        ("* * *\n***\n***", 1, 2, "the next has none"),
        ("***\n***\n- - -", 3, 2, "between all of its tiles"),
        ("***\r\n**\r\n***", 2, 3, "ragged row.*raw string"),
        ("***\n***", 2, 1, "not square"),
        ("---\n***\n***\n***", 4, 1, "not square"),
        ("**\n**\n\n**\n**", 4, 1, "second lawn without a title"),
        ("First\n**\n**\nSecond\n***\n***\n***", 5, 1, "second lawn: use Lawn.read_all"),
        ("", 1, 1, "empty"),
        ("|\n|", 1, 1, "no lawn"),
        ("PK\x03\x04\x00", 1, 5, "binary"),
        ("*" * 50_001, 1, 50_001, "too large"),
        ("*" * 10**6, 1, 50_001, "too large"),
        ("\n" * (10**6 + 1), 10**6 + 1, 1, "too large"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_syntax_error_has_line_and_column(text, line, column, cause):
    with pytest.raises(LawnError, match=cause) as caught:
        Lawn.parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_every_byte_is_validated_in_every_lane():
    for byte in set(range(128)) - set(b"._\\-/|*"):
        rows = [bytearray(b"*" * 70) for _ in range(70)]
        rows[9][byte % 70] = byte
        with pytest.raises(LawnError):
            Lawn.parse(b"\n".join(rows).decode())


def test_command_reads_files_and_pipes(tulips, tmp_path):
    (tmp_path / "good").write_text(CLEAN)
    (tmp_path / "bad").write_text("*?")
    assert tulips("good", module="tulips.lawn").stdout == "17\n"
    assert tulips("lawn", stdin=CLEAN).stdout == tulips("lawn", "-", stdin=CLEAN).stdout == "17\n"
    result = tulips("lawn", "bad", "missing", "good", status=1)
    assert result.stdout == "good: 17\n"
    assert [line.split()[1] for line in result.stderr.splitlines()] == ["bad:1:2:", "missing:"]
    lines = tulips("lawn", "good", "bad", "--json", status=1).stdout.splitlines()
    assert json.loads(lines[0]) == {"file": "good", "flowers": 17}
    assert "flowers" not in json.loads(lines[1])


def test_command_expands_patterns(tulips, tmp_path):
    (tmp_path / "[old]").mkdir()
    for name in ("b.txt", "a.txt", "c.md"):
        (tmp_path / "[old]" / name).write_text(CLEAN)
    lines = tulips("lawn", os.path.join("[old]", "*.txt")).stdout.splitlines()
    assert lines == [os.path.join("[old]", f"{name}.txt: 17") for name in "ab"]
    assert "*.lawn" in tulips("lawn", "*.lawn", status=1).stderr


def test_redirected_output_encodes_any_file_name(tulips, tmp_path, monkeypatch):
    (tmp_path / "луг").write_text(CLEAN)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert tulips("lawn", "луг", "луг").stdout.splitlines() == [r"\u043b\u0443\u0433: 17"] * 2
    monkeypatch.delenv("PYTHONIOENCODING")
    # Standard output as Windows sets it up for a pipe.
    program = "import sys, tulips.cli; sys.stdout.reconfigure(encoding='cp1252'); tulips.cli.main()"
    command = [sys.executable, "-c", program, "lawn", "луг", "луг"]
    assert subprocess.check_output(command, cwd=tmp_path).decode().splitlines() == ["луг: 17"] * 2


def test_command_shows_steps(tulips, monkeypatch):
    assert tulips("lawn", "--show", stdin=CLEAN).stdout == f"{LAWN_8X8.mow()}\n"
    assert tulips("lawn", "--step", 0, stdin=CLEAN).stdout == CLEAN
    monkeypatch.setenv("COLUMNS", "30")
    trace = tulips("lawn", "--trace", "--example", "3x3").stdout
    assert (trace.count("↓"), trace.count("↑")) == (6, 3)
    assert max(map(len, trace.splitlines())) <= 30
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "step 1 of 1, flowers: 0" in tulips("lawn", "--animate", stdin="*").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_terminal_gets_usage_and_closed_pipe_is_silent():
    command = [sys.executable, "-m", "tulips.lawn"]
    controller, terminal = os.openpty()
    assert (
        b"usage" in subprocess.run(command, stdin=terminal, capture_output=True, timeout=60).stderr
    )
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [*command, "--example", "15x15", "--trace"], stdout=writer, stderr=subprocess.PIPE
    )
    for descriptor in (controller, terminal, writer):
        os.close(descriptor)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("size", [1, 2, 7, 40])
def test_flower_count_is_right_in_any_step_order(size):
    lawn, rng = Lawn.random(size, seed=size), random.Random(0)
    steps = list(range(size * size + 1))
    expected = [str(lawn.mow(step)).count("*") for step in steps]
    for order in (steps, steps[::-1], steps[::3], rng.choices(steps, k=200)):
        assert [lawn.step(step).lawn.flowers for step in order] == [
            expected[step] for step in order
        ]


def test_rows_and_step_lawn_are_built_once():
    step = LAWN_8X8.step(5)
    assert step.lawn.rows is step.lawn.rows
    assert step.lawn.mow(3) == Lawn.parse(str(step.lawn)).mow(3)


EXAMPLES = {name: Lawn.example(name) for name in ("3x3", "5x5", "8x8", "15x15")}
LISTING_FORMATS = {
    "plain": lambda title, lawn: f"{title}\n{lawn}\n",
    "blank lines": lambda title, lawn: f"{title}:\r\n\r\n{lawn}\r\n\r\n",
    "markdown": lambda title, lawn: f"## {title}\n```\n{lawn}\n```\nThe answer is above.\n",
    "web table": lambda title, lawn: f"{title}\n|\n|\n" + "\n|\n|\n".join(lawn.rows) + " |\n",
    "some spaced": lambda title, lawn: (
        f"{title}\n{' '.join(str(lawn)) if lawn.size % 2 else lawn}\n"
    ),
}


@pytest.mark.parametrize("name", LISTING_FORMATS)
def test_titled_lawns_are_read_separately(tmp_path, name):
    text = "".join(LISTING_FORMATS[name](title, lawn) for title, lawn in EXAMPLES.items())
    (tmp_path / "lawns").write_text(text)
    assert Lawn.parse_all(text) == Lawn.read_all(tmp_path / "lawns") == list(EXAMPLES.items())
    assert dict(_engine.count_flowers(tmp_path / "lawns")) == {
        "3x3": 1,
        "5x5": 3,
        "8x8": 17,
        "15x15": 83,
    }


def test_command_prints_one_result_per_titled_lawn(tulips, tmp_path):
    (tmp_path / "both").write_text(f"{CLEAN}Test \x1b2\n{EXAMPLES['5x5']}")
    (tmp_path / "one").write_text(f"Title\n{CLEAN}")
    assert tulips("lawn", "both").stdout == "lawn 1: 17\nTest \\x1b2: 3\n"
    assert tulips("lawn", "one", "both").stdout.splitlines()[:2] == ["one: 17", "both: lawn 1: 17"]
    assert tulips("lawn", "both", "--step", 0).stdout.startswith(f"lawn 1:\n{CLEAN}Test")
    lines = tulips("lawn", "both", "--json").stdout.splitlines()
    assert json.loads(lines[1]) == {"file": "both", "title": "Test \x1b2", "flowers": 3}


def test_incomplete_lawn_before_title_is_error():
    with pytest.raises(LawnError, match=r"line 4.*2 of its 3 rows"):
        Lawn.parse_all("First\n***\n***\nSecond\n***\n***\n***")
