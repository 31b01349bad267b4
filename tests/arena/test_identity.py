"""Two versions of a player never share a rating, and nothing else stops a match."""

import functools
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bots import (
    CHEAPEST_TILE_LOOP,
    LONG_TIMEOUTS,
    create_commenting_script,
    create_script,
    require_program,
    write_files,
)
from saved_games import edit_json, interrupt_after, read_games
from tulips import Bot, _engine
from tulips.arena import Match, Rating, Replay, Rules, list_games, verifier
from tulips.players.identity.manifest import PlayerChangedError, PlayerManifest
from tulips.players.spec import resolve_player

PYTHON = f'"{sys.executable}"'
BOT = create_script(CHEAPEST_TILE_LOOP)
RULES = Rules(**LONG_TIMEOUTS)
UNRELATED = dict.fromkeys(("notes.txt", "other.py", "fast.py", "lib/other.py"), "")
NODE_MOVES = "console.log('0 0\\n0 1\\n0 2'); process.stdin.resume()"
NODE_BOT = f"require('./lib/moves'); {NODE_MOVES}"
WRAPPER = f'#!/bin/sh\n# see notes.txt\ncd "$(dirname "$0")"\n{PYTHON} "$PWD/bot.py" 2>>err.txt'

pytestmark = pytest.mark.usefixtures("_work_in_tmp_path")


@pytest.fixture
def _work_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def append_newline(name):
    with open(name, "a") as file:
        file.write("\n")


def create_case(command, files, program=None):
    return pytest.param(
        command, files, marks=require_program(program) if program else (), id=command[-30:]
    )


@pytest.mark.parametrize(
    ("command", "files"),
    [
        create_case(f"{PYTHON} bot.py fast", {"bot.py": "import lib.core", "lib/core.py": BOT}),
        create_case(f"{PYTHON} a", {"a/__main__.py": "import helper", "a/helper.py": BOT}),
        create_case(
            f"{PYTHON} -m a",
            {"a/__main__.py": "from . import b", "a/b.py": BOT, "a/__init__.py": ""},
        ),
        create_case(f"{PYTHON} -c 'import bot; fast = 1'", {"bot.py": BOT}),
        create_case(
            f"{PYTHON} b.py",
            {"b.py": "import sys; sys.path.append('x'); __import__('c')", "x/c.py": BOT},
        ),
        create_case(
            f"{PYTHON} c.py",
            {"c.py": "open('x/' + 'net'); open('err.txt', 'a')" + BOT, "x/net": ""},
        ),
        create_case(f"{PYTHON} bot.py --net=net.bin run.log", {"bot.py": BOT, "net.bin": ""}),
        create_case(f"sh -c 'cd a && {PYTHON} \"my bot.py\"'", {"a/my bot.py": BOT}, "sh"),
        create_case(
            f"env PYTHONPATH=x {PYTHON} bot.py", {"bot.py": "import b", "x/b.py": BOT}, "env"
        ),
        create_case("a/run", {"a/run": WRAPPER, "a/bot.py": "import b", "a/b.py": BOT}, "sh"),
        create_case(
            "sh run",
            {"run": "./inner; true", "inner": f"#!/bin/sh\n{PYTHON} b.py; true", "b.py": BOT},
            "sh",
        ),
        create_case("node bot.js fast", {"bot.js": NODE_BOT, "lib/moves.js": ""}, "node"),
        create_case(
            "node bot.mjs", {"bot.mjs": f"import './a/b.mjs'; {NODE_MOVES}", "a/b.mjs": ""}, "node"
        ),
        create_case(
            "node a", {"a/index.js": f"require('../b'); {NODE_MOVES}", "b/index.js": ""}, "node"
        ),
        create_case(
            f"{PYTHON} d.py",
            {"d.py": "import os; os.system('./bot -v')", "bot": f"#!{sys.executable}\n{BOT}"},
            "sh",
        ),
    ],
)
def test_manifest_lists_exactly_the_files_that_a_command_used(command, files, tmp_path):
    write_files(UNRELATED | files | {"run.log": ""})
    manifest = PlayerManifest.observe(resolve_player(command))
    assert set(manifest.file_digests) == {str(tmp_path / name) for name in files}


@require_program("javac")
def test_manifest_of_a_java_command_lists_the_loaded_classes():
    body = "new Tree.Node(); Tree.print(); System.in.readAllBytes();"
    write_files(
        {
            "Player.java": "class Player { public static void main(String[] a) throws Exception { "
            f"{body} }} }} class Unused {{}} class Tree {{ static class Node {{}} "
            'static void print() { System.out.println("0 0\\n0 1\\n0 2"); } }'
        }
    )
    subprocess.run(["javac", "-d", "out", "Player.java"], check=True)
    manifest = PlayerManifest.observe(resolve_player("java -cp out Player"))
    assert {Path(path).stem for path in manifest.file_digests} == {"Player", "Tree", "Tree$Node"}


@require_program("cargo")
def test_edit_to_a_module_stops_a_match_of_cargo_run(monkeypatch):
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    main = 'for _ in std::io::stdin().lines() { println!("0 0 {}", version::NUMBER); }'
    write_files(
        {
            "Cargo.toml": '[package]\nname = "bot"\nedition = "2024"\n',
            "src/main.rs": f"mod version; fn main() {{ {main} }}",
            "src/version.rs": "pub const NUMBER: u8 = 1;",
        }
    )
    Match(["cargo run -q", "random"], 2, seed=1, rules=RULES, folder="m").run(1)
    write_files({"src/version.rs": "pub const NUMBER: u8 = 2;"})
    with pytest.raises(PlayerChangedError, match="has changed"):
        Match.resume("m", games=4).run(1)
    assert Match.load("m").played == 2


@pytest.mark.parametrize("edited", ["bot.py", "lib/core.py", "numbers.txt"])
def test_edit_stops_a_match_and_its_resumption_until_it_is_undone(edited):
    files = {"bot.py": "import lib.core", "lib/core.py": BOT, "numbers.txt": "1"}
    write_files(files | UNRELATED)
    match = Match([f"{PYTHON} bot.py numbers.txt", "random"], 6, rules=RULES, folder="m")
    message = f"has changed.*{re.escape(Path(edited).name)}"
    with pytest.raises(PlayerChangedError, match=message):
        match.run(1, on_game=lambda *_: append_newline(edited))
    assert 1 <= match.played <= 2
    with pytest.raises(PlayerChangedError, match=message):
        Match.resume("m")
    write_files(files)
    assert Match.resume("m").run(on_game=lambda *_: [*map(append_newline, UNRELATED)]).played == 6


def test_game_during_which_a_file_changed_is_saved_but_not_rated():
    def edit_in_third_game(game):
        if not game.history[1:]:
            starts.append(game)
        if len(starts) == 3:
            write_files({"numbers.txt": "2"})
        return game.legal_moves()[0]

    starts = []
    write_files({"bot.py": BOT, "numbers.txt": "1"})
    match = Match([f"{PYTHON} bot.py numbers.txt", edit_in_third_game], 6, rules=RULES, folder="m")
    with pytest.raises(PlayerChangedError, match=r"numbers\.txt"):
        match.run()
    assert (match.played, os.listdir("m/excluded")) == (2, ["000002.json"])


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("mode", ["w", "a"])
def test_file_that_the_bot_writes_stops_nothing(mode, jobs):
    writer = f"import os, sys\nwith open(sys.argv[1], {mode!r}) as f: print(os.getpid(), file=f)"
    write_files({"bot.py": writer + BOT, "stats.txt": "old"})
    Match([f"{PYTHON} bot.py stats.txt", "random"], 4, rules=RULES, folder="m").run(jobs)
    assert Match.resume("m", games=6).run(jobs).played == 6


def test_data_that_changes_before_the_first_game_is_not_output():
    write_files({"bot.py": BOT, "numbers.txt": "1"})
    match = Match([f"{PYTHON} bot.py numbers.txt", "random"], 4, rules=RULES)
    append_newline("numbers.txt")
    os.utime("numbers.txt", (1, 1))
    with pytest.raises(PlayerChangedError, match=r"numbers\.txt"):
        match.run()
    assert match.played == 0


@pytest.mark.parametrize("edited", ["named.txt", "given.txt"])
def test_edit_to_a_source_players_data_stops_the_resumption(edited):
    write_files({"bot.py": "open('named.txt')" + BOT, "named.txt": "1", "given.txt": "1"})
    Match(["bot.py given.txt", "random"], 2, rules=RULES, folder="m").run()
    write_files({edited: "2"})
    with pytest.raises(PlayerChangedError, match=edited):
        Match.resume("m", games=4)


@pytest.mark.parametrize(
    ("comment", "is_accepted"), [("os.environ['VERSION']", False), ("time.time_ns()", True)]
)
def test_comments_identify_a_player_only_if_it_repeats_them(comment, is_accepted, monkeypatch):
    write_files({"bot.py": create_commenting_script(f"{{{comment}}}")})
    monkeypatch.setenv("VERSION", "1")
    Match(["bot.py", "miser"], 2, seed=1, rules=RULES, folder="m").run()
    monkeypatch.setenv("VERSION", "2")
    if is_accepted:
        assert Match.resume("m", games=4).run().played == 4
    else:
        with pytest.raises(PlayerChangedError, match="answers differently"):
            Match.resume("m", games=4)


def test_match_resumes_from_its_snapshot_after_edits_and_a_move(tulips, tmp_path):
    script = create_commenting_script("{w} {sys.argv[1]}", "from x import w")
    write_files({"old/bot.py": script, "old/x.py": "w = 'first'"})
    os.chdir("old")
    match = Match(["mine=bot.py 7", "random"], 4, rules=RULES, folder="m")
    match.run(1, on_game=lambda *_: write_files({"bot.py": "def (", "x.py": "w = 'second'"}))
    os.chdir(tmp_path)
    Path("old").rename("new")
    Path("new/x.py").unlink()
    output = tulips("match", "mine=bot.py 7", "random", "--resume", "new/m", "--games", 6).stdout
    assert Replay.load("new/m/games/000004.json").turns[0].comment == "first 7"
    assert "as a player: new/m@mine\n" in output
    tulips("referee", "-p1", "new/m@mine", "-p2", "random", "--no-clock", "-l", "game.json")
    assert Replay.load("game.json").turns[0].comment == "first 7"


def test_match_without_its_snapshot_needs_the_same_source():
    write_files({"bot.py": BOT})
    Match(["bot.py", "random"], 2, rules=RULES, folder="m").run()
    (snapshot,) = Path("m").glob("source-*.zip")
    snapshot.write_bytes(snapshot.read_bytes()[:-30])
    with pytest.raises(ValueError, match=f"{snapshot.name} is damaged"):
        Match.resume("m", games=4)
    snapshot.unlink()
    write_files({"bot.py": BOT + "\n"})
    with pytest.raises(PlayerChangedError, match=r"bot\.py has changed.*no snapshot"):
        Match.resume("m", games=4)
    write_files({"bot.py": BOT})
    assert (Match.resume("m", games=4).run().played, snapshot.exists()) == (4, True)


def test_named_players_resume_by_their_specs(tulips):
    write_files({"bot.py": BOT})
    specs = ("v1.2=greedy", "weak=bot:nodes=1", f"бот={PYTHON} -S bot.py --x=1")
    tulips("match", *specs, "--games", 2, "--no-clock", "--out", "m")
    result = json.loads(tulips("match", "--resume", "m", "--games", 4, "--json").stdout)
    assert [player["name"] for player in result["players"]] == ["v1.2", "weak", "бот"]
    assert result["games"] == 12
    with pytest.raises(ValueError, match="the players in"):
        Match.resume("m", ["v1.2=miser", *specs[1:]], 6)


def choose_nth(game, index=0):
    return game.legal_moves()[index]


def create_closure(index):
    return lambda game: choose_nth(game, index)


class CountingPlayer:
    def __init__(self, index):
        self.index, self.call_count = index, 0

    def __call__(self, game):
        self.call_count += 1
        return choose_nth(game, self.index)


def define_in_notebook(index):
    scope = {"__name__": "__main__"}
    exec(
        f"def pick(moves): return moves[{index}]\ndef f(game): return pick(game.legal_moves())",
        scope,
    )
    return scope["f"]


def create_evaluator_bot(index):
    network = Bot()

    def evaluate(batch):
        values, policies = network.evaluate(batch)
        return values * (1 + 2 * index), policies

    return Bot(evaluator=evaluate, nodes=4)


@pytest.mark.parametrize(
    "create_player",
    [
        lambda index: functools.partial(choose_nth, index=index),
        create_closure,
        CountingPlayer,
        define_in_notebook,
        create_evaluator_bot,
        lambda index: Bot(nodes=2 + index),
        lambda index: functools.partial(Bot(seed=index).choose, nodes=1),
    ],
)
def test_python_player_is_identified_by_its_moves(create_player):
    first = create_player(0)
    Match([first, "random"], 2, seed=1, folder="m").run()
    assert Match.resume("m", [first, "random"], 4).run().played == 4
    assert Match.resume("m", [create_player(0), "random"], 6).run().played == 6
    with pytest.raises(PlayerChangedError, match=r"answers differently|settings differ"):
        Match.resume("m", [create_player(-1), "random"], 8)
    assert len(read_games(Path("m"))) == 6


def test_behaviour_checks_repeat_two_games_twice():
    player = CountingPlayer(0)
    Match([player, "miser"], 12, seed=1, folder="m").run()
    replays = [Replay.load(row["file"]) for row in list_games("m")]
    turns = [
        replay.turns_of(("tulips", "daisies")[number % 2]) for number, replay in enumerate(replays)
    ]
    move_counts = [sum(turn.move is not None for turn in game_turns) for game_turns in turns]
    assert player.call_count == sum(move_counts) + 2 * sum(move_counts[:2])


class SamplingPlayer:
    def __init__(self, weight):
        self.weights, self.statistics = np.full(4, weight), np.zeros(1)

    def __call__(self, game):
        self.statistics += 1
        return random.choice(game.legal_moves())


def test_unrepeatable_player_is_identified_by_its_constant_arrays(caplog):
    Match([SamplingPlayer(1.0), "miser"], 2, folder="m").run()
    assert Match.resume("m", [SamplingPlayer(1.0), "miser"], 4).run().played == 4
    assert "is not repeatable" in caplog.text
    with pytest.raises(PlayerChangedError, match="an array"):
        Match.resume("m", [SamplingPlayer(2.0), "miser"], 6)


def change_after(match, player, game_count):
    def change(*_):
        if match.played == game_count:
            player.index = -1

    return change


@pytest.mark.parametrize("change_game_count", [2, 10])
def test_change_during_a_run_excludes_its_games(change_game_count):
    player = CountingPlayer(0)
    match = Match([player, "miser"], 16, seed=1, folder="m")
    with pytest.raises(PlayerChangedError, match="answers differently"):
        match.run(on_game=change_after(match, player, change_game_count))
    assert (match.played, Match.load("m").played) == (0, 0)
    assert len(list_games("m/excluded")) >= change_game_count


def test_change_excludes_only_that_players_games_since_the_last_check():
    player = CountingPlayer(0)
    Match([player, "miser", "greedy"], 2, seed=1, folder="m").run()
    match = Match.resume("m", [player, "miser", "greedy"], 4)
    with pytest.raises(PlayerChangedError):
        match.run(on_game=change_after(match, player, 7))
    assert [pairing.tally.games for pairing in match.pairings] == [2, 2, 4]
    assert len(os.listdir("m/excluded")) == 4
    assert json.loads(Path("m/result.json").read_text())["games"] == 8
    player.index = 0
    Match.resume("m", [player, "miser", "greedy"]).run()
    Match([player, "miser", "greedy"], 4, seed=1, folder="whole").run()
    assert read_games(Path("m")) == read_games(Path("whole"))


def test_periodic_check_keeps_the_games_before_it(monkeypatch):
    monkeypatch.setattr(verifier, "_CHECK_INTERVAL_PER_PLAYER", 5)
    player = CountingPlayer(0)
    match = Match([player, "miser"], 100, seed=1, folder="m")
    with pytest.raises(PlayerChangedError):
        match.run(on_game=change_after(match, player, 30))
    assert 10 <= match.played <= 30
    assert len(os.listdir("m/excluded")) < 40


def test_change_discards_the_results_of_a_rating_without_a_directory():
    player = CountingPlayer(0)
    rating = Rating([player], games=20, seed=1)
    with pytest.raises(PlayerChangedError):
        rating.run(on_game=change_after(rating, player, 10))
    assert rating.leaderboard == []


@pytest.mark.parametrize(
    ("index_in_run", "index_on_resume", "is_refused", "expected_games"),
    [(0, 0, False, 10), (0, -1, True, 10), (-1, -1, True, 2), (-1, 0, False, 2)],
)
def test_resume_checks_the_games_of_an_interrupted_run(
    index_in_run, index_on_resume, is_refused, expected_games
):
    player = CountingPlayer(0)
    Match([player, "miser"], 2, seed=1, folder="m").run()
    match = Match.resume("m", [player, "miser"], 20)
    player.index = index_in_run
    with pytest.raises(KeyboardInterrupt):
        match.run(on_game=interrupt_after(match, 10))
    player.index = index_on_resume
    if is_refused:
        with pytest.raises(PlayerChangedError):
            Match.resume("m", [player, "miser"])
    else:
        Match.resume("m", [player, "miser"])
    assert Match.load("m").played == expected_games
    assert len([*Path("m").glob("*/0*.json")]) == 10


def test_function_includes_the_modules_that_it_imports(tmp_path, monkeypatch):
    write_files(
        {"outer.py": "import inner\ndef f(game, n): return game.legal_moves()[n]", "inner.py": ""}
        | UNRELATED
    )
    monkeypatch.syspath_prepend(tmp_path)
    players = [functools.partial(__import__("outer").f, n=0), "random"]
    Match(players, 2, folder="m").run()
    append_newline("other.py")
    Match.resume("m", players, 4)
    append_newline("inner.py")
    with pytest.raises(PlayerChangedError, match=r"inner\.py"):
        Match.resume("m", players, 4)
    with pytest.raises(ValueError, match="is a Python function"):
        Match.resume("m", games=4)


def test_built_in_player_keeps_its_initial_weights():
    Path("net.weights").write_bytes(_engine.read_weights())
    match = Match(["bot:nodes=1,weights=net.weights", "random"], 4, folder="m")
    assert match.run(on_game=lambda *_: Path("net.weights").write_bytes(b"")).played == 4
    with pytest.raises(ValueError, match=r"net\.weights"):
        Match.resume("m", games=6)


def replace_engine_digest(directory):
    path = Path(directory, "match.json")
    path.write_text(re.sub(r'("engine": ")\w+', r"\1old", path.read_text()))


def test_new_engine_is_accepted_only_with_the_same_moves():
    Match(["bot:nodes=3", "greedy"], 2, seed=1, folder="m").run()
    replace_engine_digest("m")
    assert Match.resume("m", games=4).run().played == 4
    replace_engine_digest("m")
    with pytest.raises(PlayerChangedError, match="answers differently"):
        Match.resume("m", [Bot(nodes=30), "greedy"], 6)


def test_new_engine_is_refused_for_an_unrepeatable_player():
    bot = Bot(nodes=1)
    players = [lambda game: random.choice([bot.choose(game), game.legal_moves()[0]]), "miser"]
    Match(players, 2, folder="m").run()
    replace_engine_digest("m")
    with pytest.raises(PlayerChangedError, match="different engine"):
        Match.resume("m", players, 4)


def test_match_of_release_0_1_extends(released):
    assert Match.resume(released / "match", games=4).run().played == 12
    assert json.loads((released / "match/excluded/result.json").read_text())["games"] == 6


@pytest.mark.parametrize("is_edited", [False, True])
def test_command_of_release_0_1_extends_on_a_new_python(released, is_edited, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    shutil.copy(released / "starter.txt", "starter.py")
    if is_edited:
        append_newline("starter.py")
        with pytest.raises(PlayerChangedError, match=r"starter\.py"):
            Match.resume(released / "commands", games=4)
    else:
        assert Match.resume(released / "commands", games=4).run().played == 4


def test_snapshot_of_release_0_2_extends(release_0_2):
    source_code = gzip.decompress((release_0_2 / "starter.py.gz").read_bytes())
    (release_0_2 / "starter.py").write_bytes(source_code + b"1 / 0")
    edit_json(release_0_2 / "source-match/match.json", {"note": "mine"})
    assert Match.resume(release_0_2 / "source-match", games=4).run().played == 4
    assert not (release_0_2 / "source-match/excluded").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs executable scripts")
def test_program_that_is_reinstalled_elsewhere_is_the_same_player(tmp_path, monkeypatch):
    script = f"#!{sys.executable}\n{BOT}"
    write_files({"a/mybot": script, "b/mybot": script, "c/mybot": script + "\n"})
    monkeypatch.setenv("PATH", str(tmp_path / "a"))
    Match(["mybot", "random"], 2, rules=RULES, folder="m").run()
    monkeypatch.setenv("PATH", str(tmp_path / "b"))
    assert Match.resume("m", games=4).run().played == 4
    monkeypatch.setenv("PATH", str(tmp_path / "c"))
    with pytest.raises(PlayerChangedError, match="mybot"):
        Match.resume("m", games=6)
