"""A turn's input, as people paste it."""

import json
import random

import pytest

from tulips import Game
from tulips.arena import referee


def generate_positions():
    game, rng = Game(7, costs=(0, 2, 3, 4), gold=(500, 400)), random.Random(7)
    for _ in range(42):
        game.play(rng.choice(game.legal_moves()))
        yield game.copy()


*_, FIRST, OPPONENT_FIRST, LAST, OPPONENT_LAST = generate_positions()
WITH_HEADER, WITHOUT_HEADER = LAST.to_input(), LAST.to_input(opening=False)
EARLIER = FIRST.to_input()
HEADER, ROW = WITH_HEADER.removesuffix(WITHOUT_HEADER), LAST.rows[-1]


def wrap_in_console(turn):
    answer = "Standard Output Stream:\n3 4 tulips win 80%\nGame Summary:\nAda earned 7 gold\n"
    return f"Standard Error Stream:\n{turn}depth 3, 12 ms\n0.5\n{answer}39\n257\n"


def replace_rows(turn, rows):
    return turn.replace("\n".join(LAST.rows), rows)


PASTE_FORMATS = {
    "clean": lambda turn: turn,
    "console": wrap_in_console,
    "answer": lambda turn: f"{turn}3 4",
    "answer before": lambda turn: f"5 6\n{turn}",
    "code fence": lambda turn: f"Why did I lose here?\n```text\n{turn}```\nThanks",
    "tight fence": lambda turn: f"```{turn.strip()}```",
    "quoted": lambda turn: "> " + turn.replace("\n", "\n> "),
    "lower case": str.lower,
    "upper case": str.upper,
    "padded": lambda turn: "\ufeff" + turn.replace("\n", " \r\n\r\n\xa0 "),
    "carriage returns": lambda turn: turn.replace("\n", "\r"),
    "one line": lambda turn: turn.replace("\n", " "),
    "a word a line": lambda turn: turn.replace(" ", "\n"),
    "spaced tiles": lambda turn: replace_rows(turn, "\n".join(map(" ".join, LAST.rows))),
    "printed list": lambda turn: replace_rows(turn, str(list(LAST.rows))),
    "powershell": lambda turn: wrap_in_console(turn).replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda turn: f"\ufeff{turn}".encode("utf-16-be"),
    "byte-order mark": lambda turn: turn.encode("utf-8-sig"),
    "log in a code page": lambda turn: f"déjà vu\n{turn}".encode("cp1252"),
    "log with a stray byte": lambda turn: f"\udce9\n{turn}",
}


@pytest.mark.parametrize("name", PASTE_FORMATS)
def test_turn_parses_with_and_without_header(name):
    assert Game.from_input(PASTE_FORMATS[name](WITH_HEADER)) == LAST
    assert Game.from_input(PASTE_FORMATS[name](WITHOUT_HEADER), "daisies", costs=LAST.costs) == LAST


def test_last_of_several_turns_is_parsed():
    assert Game.from_input(wrap_in_console(EARLIER) + wrap_in_console(WITHOUT_HEADER)) == LAST
    assert Game.from_input(f"{EARLIER}3 4\n{WITHOUT_HEADER}5 6\n") == LAST
    assert Game.from_input(Game(1).to_input() + WITH_HEADER) == LAST
    assert (
        Game.from_input(
            wrap_in_console(EARLIER[-40:] + WITHOUT_HEADER), "daisies", costs=LAST.costs
        )
        == LAST
    )


def test_interleaved_logs_require_side():
    log = (
        wrap_in_console(EARLIER)
        + wrap_in_console(OPPONENT_FIRST.to_input())
        + wrap_in_console(WITHOUT_HEADER)
    )
    with pytest.raises(ValueError, match="both players"):
        Game.from_input(log)
    assert Game.from_input(log, "daisies") == LAST
    assert Game.from_input(log + OPPONENT_LAST.to_input(opening=False), "tulips") == OPPONENT_LAST


LINE_COUNT = LAST.height + 2
GOLD = "{1} {0}\n".format(*LAST.gold)
DAMAGED = {
    "a typo in the last row": (WITHOUT_HEADER[:-2] + "x", "unknown letter 'X'"),
    "a short last row": (WITHOUT_HEADER[:-6], f"line {LINE_COUNT}: expected a row"),
    "a log that was cut": (
        WITHOUT_HEADER.replace(f"{ROW}\n", "..."),
        f"line {LINE_COUNT}: expected a row",
    ),
    "a missing row": (
        WITH_HEADER.removesuffix(f"{ROW}\n"),
        f"line {LINE_COUNT + 2}: the field ends after",
    ),
    "shorter than an earlier field": (
        WITHOUT_HEADER + WITHOUT_HEADER.removesuffix(f"{ROW}\n"),
        "the field ends",
    ),
    "a row too many": (WITH_HEADER + ROW, f"line {LINE_COUNT + 4}: a row too many"),
    "text among the rows": (
        WITHOUT_HEADER.replace(ROW, f"hello\n{ROW}"),
        "expected the turns left",
    ),
    "an answer in place of the turns": (
        "3 4\n" + WITHOUT_HEADER.split("\n", 1)[1],
        "line 3: expected",
    ),
    "an answer, and no gold": ("3 4\n" + WITHOUT_HEADER.replace(GOLD, ""), "line 3: expected"),
    "a number too many": (WITHOUT_HEADER.replace(GOLD, f"1 {GOLD}"), "line 3: expected"),
    "a last turn with no field": (f"{EARLIER}{LAST.turns_left}\n{GOLD}", "has no field"),
    "a new game with no field": (WITH_HEADER + HEADER, "has no field"),
    "no sides": (WITH_HEADER.replace("tulips", "tulisp"), "line 2: expected the two sides"),
    "no size": (WITH_HEADER.split("\n", 1)[1], "line 2: in the header lines"),
    "another side": (OPPONENT_FIRST.to_input(), "sent to tulips"),
    "nothing": (" \n", "empty"),
    "prose": ("Standard Error Stream:\n3 4", "no turn here"),
    "no byte-order mark": (WITH_HEADER.encode("utf-16-le"), "UTF-16"),
    "endless numbers": ("1 " * 2_000_000, "too large"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damaged_input_reports_cause(name):
    text, cause = DAMAGED[name]
    with pytest.raises(ValueError, match=cause):
        Game.from_input(text, "daisies")


def test_turn_without_header_requires_side():
    with pytest.raises(ValueError, match="side"):
        Game.from_input(WITHOUT_HEADER)


def test_analyse_reads_turns_and_replays_from_files_and_pipes(tulips, tmp_path):
    def run_analyse(*arguments, stdin=b""):
        stdout = tulips("analyse", *arguments, "--nodes", 10, "--json", stdin=stdin).stdout
        return Game.from_notation(json.loads(stdout)["notation"])

    saved = PASTE_FORMATS["powershell"](WITH_HEADER)
    (tmp_path / "my turn.txt").write_bytes(saved)
    assert (
        run_analyse("my turn.txt")
        == run_analyse("-", stdin=saved)
        == run_analyse(stdin=saved)
        == LAST
    )
    assert run_analyse("--side", "daisies", stdin=wrap_in_console(WITHOUT_HEADER)).rows == LAST.rows
    replay = referee("greedy", "greedy", 5)
    replay.save(tmp_path / "g.json")
    piped = (tmp_path / "g.json").read_text().encode("utf-16")
    assert run_analyse("--ply", 9, stdin=piped) == replay.game(9)
    (tmp_path / "cut.txt").write_text(WITH_HEADER[:-6])
    assert f"cut.txt: line {LINE_COUNT + 3}:" in tulips("analyse", "cut.txt", status=1).stderr
