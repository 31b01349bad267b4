"""The replay model, its file format and its summary."""

import json
import pickle
import subprocess
import sys
import tracemalloc
from html.parser import HTMLParser

import numpy as np
import pytest

from models import VERSION_1, field
from tulips import Game, Replay, Termination
from tulips.arena import referee
from tulips.replay import REPLAY_FOOTER, Turn, forfeit_of
from tulips.replay.positions import parse_position
from tulips.replay.summary import read_row
from tulips.web.viewer import render_page

VERSION_1_TEXT = json.dumps(VERSION_1, indent=2)


def create_replay(reason, comment=None):
    """Return two moves and `reason` against tulips, with a last turn if there is a `comment`."""
    game = Game(rows=field("R"))
    game.play((0, 0))
    game.play((1, 1))
    game.forfeit(reason)
    replay = Replay.of(game, ("a", "b"))
    last_turns = () if comment is None else (Turn(None, 1.0, comment),)
    return replay._replace(turns=replay.turns + last_turns)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_round_trips(tmp_path, encoding):
    (tmp_path / "old.json").write_text(VERSION_1_TEXT, encoding)
    replay = Replay.load(tmp_path / "old.json")
    assert [replay.game(ply).gold[0] for ply in (0, 1)] == [100, 107]
    assert (replay.game(1).outcome, replay.game().outcome.reason) == (None, "timeout")
    replay.save(tmp_path / "new.json")
    assert json.loads((tmp_path / "new.json").read_text()) == VERSION_1


def test_refereed_game_round_trips(tmp_path, tulips):
    replay = referee("greedy", "greedy", 3)
    replay.save(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json") == pickle.loads(pickle.dumps(replay)) == replay
    assert Game.from_input(tulips("input", "game.json", "daisies").stdout) == replay.game(255)


@pytest.mark.parametrize("side", ["tulips", "daisies"])
def test_row_without_turns_equals_row_with_turns(tmp_path, side):
    replay, path = (
        referee("greedy", "miser", Game(3, side=side, turns_left=20)),
        tmp_path / "a.json",
    )
    replay.save(path)
    row = read_row(str(path))
    # A code fence makes the reader decode every turn.
    path.write_text(f"```\n{path.read_text()}```")
    assert read_row(str(path)) == row
    assert (row["termination"], row["plies"]) == (Termination.LAST_TURN, len(replay.turns))


def test_game_returns_independent_positions():
    replay = referee("greedy", "greedy", 3)
    replay.game(5).play((0, 0))
    games = [replay.game(ply) for ply in np.arange(257)]
    assert games == replay.positions()
    assert [len(game.history) for game in games] == list(range(257))
    assert replay.last_playable_ply == 255
    with pytest.raises(ValueError, match="0 to 256, not 257"):
        replay.game(257)


@pytest.mark.parametrize("ply_count", [0, 3])
def test_scripted_game_becomes_replay(ply_count):
    game = Game(rows=field())
    for col in range(ply_count):
        game.play((0, col))
    game.forfeit("resigned", "tulips")
    assert (Replay.of(game).game(), Replay.of(game).game(0)) == (game, Game(rows=field()))


@pytest.mark.parametrize(
    "reason",
    [*sorted(set(Termination) - {"last turn", "no tile is affordable"}), "cheating", "crash"],
)
def test_termination_reaches_file_forfeit_and_row(tmp_path, reason):
    replay = create_replay(reason, comment="free text")
    termination, path = replay.outcome.termination, str(tmp_path / "game.json")
    replay.save(path)
    assert Replay.load(path) == replay
    row, forfeit = read_row(path), forfeit_of(replay)
    assert (row["termination"], row["cause"]) == (termination, reason)
    assert (row["plies"], row["tulips_gold"]) == (2, 95)
    assert row["winner"] == (None if termination is Termination.UNFINISHED else "b")
    assert forfeit == (("tulips", reason, "free text", "") if termination.is_forfeit else None)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("no answer within 50 ms", Termination.NO_ANSWER),
        ("answered after 51.0 ms, with a limit of 50", Termination.LATE_ANSWER),
        ("the process ended (exit status: 0)", Termination.EARLY_EXIT),
        ("the process ended (exit code: 0)", Termination.EARLY_EXIT),
        ("the process ended (signal: 11 (SIGSEGV))", Termination.CRASH),
        ("the function raised KeyError", Termination.CRASH),
        ("the process closed its output", Termination.CLOSED_OUTPUT),
        ("10,000 bytes with no line end", Termination.ENDLESS_LINE),
        ("", Termination.TIMEOUT),
    ],
)
def test_old_timeout_comment_gives_termination(comment, expected):
    turns = [VERSION_1["turns"][0], {"move": None, "comment": comment}]
    assert Replay.parse(json.dumps(VERSION_1 | {"turns": turns})).outcome.termination is expected


def test_unfinished_game_is_stored_in_version_1_form():
    replay = Replay.of(Game(1))
    stored = json.loads(replay.to_bytes())["outcome"]
    assert stored == {"winner": "daisies", "reason": "interrupted", "scores": [-1, 100]}
    assert Replay.parse(replay.to_bytes()).outcome.winner is None


def test_only_unedited_sealed_replay_has_valid_footer():
    replay = create_replay("resigned")._replace(players=("caf\udce9", "é"))
    sealed = replay.to_bytes(sealed=True)
    assert Replay.parse(sealed) == replay
    files = sealed, sealed.replace(b"caf", b"tea"), replay.to_bytes()
    assert list(map(REPLAY_FOOTER.verify, files)) == [True, False, False]


@pytest.mark.parametrize(
    "template",
    [
        "```json\n{}\n```\n",
        "\r\n``` JSON\r\n{}\r\n```",
        "~~~\n{}\n~~~",
        "`{}`",
        "'{}'",
        "Why did I lose this?\n\n```json\n{}\n```\nThanks",
    ],
)
def test_pasted_replay_opens(tmp_path, template):
    path, expected = tmp_path / "pasted.json", Replay.parse(VERSION_1_TEXT)
    path.write_text(template.format(VERSION_1_TEXT))
    assert Replay.load(path) == parse_position(path.read_bytes(), "pasted") == expected
    assert read_row(str(path))["plies"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        (VERSION_1_TEXT[:90], "damaged"),
        ("[" * 100_000, "damaged"),
        ("[1]", "not a tulips-replay"),
        (json.dumps(VERSION_1 | {"version": 2}), "needs a newer tulips"),
        (json.dumps(VERSION_1 | {"turns": [{"move": [9, 9]}]}), "off the field"),
        (json.dumps(VERSION_1 | {"turns": [{"move": [1, 1]}]}), "do not lead to its outcome"),
        (json.dumps(VERSION_1 | {"turns": [{"move": None}] * 2}), "before the last has no move"),
        (json.dumps(VERSION_1 | {"turns": [{}]}), "missing required field `move`"),
        (json.dumps(VERSION_1 | {"players": [1, 2]}), r"at `\$.players"),
    ],
    ids=range(10),
)
def test_invalid_replay_reports_cause(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    for read in (Replay.load, read_row):
        with pytest.raises(ValueError, match=f"bad.json: .*{cause}"):
            read(str(tmp_path / "bad.json"))


@pytest.mark.parametrize(
    ("prefix", "item"),
    [
        (b'{"refereeInput":"seed=1","frames":[', b'{"agentId":0},'),
        (b'{"scores":{},"outputs":{"0":[', b"null,"),
        (b'{"format":"tulips-replay","version":1,"turns":[', b'{"move":[0,0]},'),
    ],
    ids=["site", "runner", "tulips"],
)
def test_two_million_frames_are_refused_without_decoding(prefix, item):
    data = prefix + item * 2_000_000
    tracemalloc.start()
    with pytest.raises(ValueError, match="too large"):
        Replay.parse(data)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 3 * len(data)


def test_large_stderr_is_within_limits():
    replay = referee("greedy", "greedy", 3)
    turns = tuple(turn._replace(stderr='",' * 2048) for turn in replay.turns)
    assert Replay.parse(replay._replace(turns=turns).to_bytes()).turns == turns


def test_replay_import_loads_no_codec():
    program = "import sys; from tulips import Replay; sys.exit('msgspec' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_notebook_gets_sandboxed_viewer_and_short_repr():
    markup = '"></iframe><script>alert(1)</script>&amp;' * 50
    replay = referee("greedy", "greedy", 3)._replace(players=(markup, "b"))
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(replay._repr_html_())
    ((tag, attributes),) = tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert attributes["srcdoc"] == render_page(replay)
    assert len(repr(replay)) < 150
