"""Playing, saving and resuming matches."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from bots import (
    CHEAPEST_TILE_LOOP,
    LONG_TIMEOUTS,
    create_command,
    create_script,
)
from polling import wait_until
from saved_games import edit_json, interrupt_after, read_files, read_games
from tulips import Bot, Game, _engine
from tulips._storage.lock import lock_directory
from tulips.arena import Match, Replay, Rules, store
from tulips.arena.runner import BrokenPlayerError, Entrant, get_default_job_count, running
from tulips.arena.schedule import Schedule, get_pairings
from tulips.players.spec import resolve_player

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, FIFOs or POSIX quoting")
RULES = Rules(**LONG_TIMEOUTS)
ONE_MOVE = "turn = read_turns(); write_output(find_cheapest(next(turn)) + '\\n'); next(turn); "


def test_pairs_swap_seats_on_the_same_openings(tmp_path):
    match = Match(["greedy", "random", "miser"], 4, seed=1, rules=Rules(opening=3), folder=tmp_path)
    assert match.run().finished
    games = [Replay.load(match.replay_path(number)) for number in range(12)]
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert (first.start, first.players) == (second.start, second.players[::-1])
        assert first.input_of("daisies").splitlines()[2:4] == ["daisies tulips", "127"]
    assert len({game.start for game in games}) == 2
    result = match.to_json()["pairings"][0]
    assert (result["wins"], result["as_daisies"]["wins"]) == (4, 2)
    assert result["pairs"] == [0, 0, 0, 0, 2]


@posix
def test_result_attributes_forfeits_and_escapes_stderr(tulips):
    crasher = shlex.join(create_command(ONE_MOVE + "sys.exit('[red]\\x1b[2Jboom')"))
    output = tulips("match", "random", crasher, "--games", 2, "--no-clock", "--out", "a b").stdout
    assert "2 x crash" in output
    assert "    [red]\\x1b[2Jboom" in output
    assert "\x1b" not in output
    assert "tulips view 'a b/games/" in output


def test_json_is_strict_after_a_sweep(tulips):
    output = tulips("match", "greedy", "random", "--games", 2, "--json").stdout
    result = json.loads(output, parse_constant=pytest.fail)
    assert (result["games"], result["pairings"][0]["elo"]["high"]) == (2, None)


@pytest.mark.parametrize("bounds", [(0, 50), (300, 500)])
@pytest.mark.parametrize(
    ("players", "expected"), [(["greedy", "random"], "H1"), (["random", "greedy"], "H0")]
)
def test_sprt_stops_at_the_right_bound(players, expected, bounds):
    match = Match(players, 2000, seed=1, sprt=bounds).run()
    assert match.played < 100
    assert match.to_json()["pairings"][0]["sprt"]["verdict"] == expected


@pytest.mark.parametrize("bounds", [[], [-5, 15]])
def test_players_may_follow_the_sprt_option(tulips, bounds):
    output = tulips("match", "--json", "--sprt", *bounds, "greedy", "random").stdout
    (pairing,) = json.loads(output)["pairings"]
    assert (pairing["first"], pairing["sprt"]["bounds"]) == ("greedy", bounds or [0, 20])


@posix
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_stopped_match_resumes_without_losing_or_repeating_a_game(tulips, tmp_path, signal_name):
    # The bot blocks in the fifth game that it starts, until the file `block` is removed.
    (tmp_path / "block").touch()
    body = "while all(map(os.path.exists, ['m/games/000003.json', 'block'])): time.sleep(0.01)\n"
    players = [shlex.join(create_command(body + CHEAPEST_TILE_LOOP)), "miser"]
    options = ["--games", "8", "--seed", "4", "--no-clock", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "tulips", "match", *players, *options, "--out", "m"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until((tmp_path / "m/games/000003.json").exists)
        process.send_signal(getattr(signal, signal_name))
        assert (b"--resume m" in process.stdout.read()) == (signal_name == "SIGINT")
    (tmp_path / "block").unlink()
    write_times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("m/games/*.json")}
    assert json.loads(tulips("match", "--resume", "m", "--json").stdout)["games"] == 8
    assert {path: path.stat().st_mtime_ns for path in write_times} == write_times
    tulips("match", *players, *options, "--out", "whole")
    assert read_games(tmp_path / "m") == read_games(tmp_path / "whole")


class SimulatedKill(BaseException):
    pass


@pytest.mark.parametrize("write_count", range(1, 9))
def test_next_run_restores_the_result_after_a_kill_at_any_write(tmp_path, monkeypatch, write_count):
    def write_until_killed(*args, **kwargs):
        if len(writes) == write_count:
            raise SimulatedKill
        writes.append(write_atomically(*args, **kwargs))

    writes, write_atomically = [], store.write_atomically
    Match(["greedy", "random"], 2, seed=1, folder=tmp_path).run()
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_atomically", write_until_killed)
        with pytest.raises(SimulatedKill):  # noqa: PT012
            for games in (4, 6, 8):
                Match.resume(tmp_path, games=games).run()
    match = Match.resume(tmp_path).run()
    assert match.finished
    assert json.loads((tmp_path / "result.json").read_text()) == match.to_json()
    assert not (tmp_path / "excluded").exists()


@posix
def test_saved_settings_cannot_change(tulips, tmp_path):
    def get_error(*arguments):
        return tulips("match", *arguments, status=1).stderr

    tulips("match", "random", "random", "--games", 2, "--out", "m")
    assert "already holds" in get_error("random", "greedy", "--out", "m")
    assert "are random, random" in get_error("random", "greedy", "--resume", "m")
    for option in ("--opening=3", "--gauntlet", "--adjudicate", "--balanced", "--no-clock"):
        assert "cannot change" in get_error("--resume", "m", option)
    assert "pairs" in get_error("random", "greedy", "--games", 3)
    (tmp_path / "junk").write_bytes(b"\0\1")
    (tmp_path / "junk").chmod(0o755)
    assert "cannot start" in get_error("random", "greedy", "./junk")
    assert not (tmp_path / "matches").exists()


def test_schedule_takes_seeds_and_positions():
    position = Rules(opening=5).create_game(3)
    schedule = Schedule(get_pairings(3), 4, [7, position])
    expected = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)] * 2
    assert [game.player_indices for game in schedule] == expected
    with running([Entrant.of(name) for name in ("greedy", "random", "miser")], Rules()) as runner:
        starts = {game.number: replay.start for game, replay in runner.play(schedule)}
    assert [*map(starts.get, range(12))] == [Game(7).notation] * 6 + [position.notation] * 6
    with pytest.raises(ValueError, match="need 3 starts"):
        Schedule([(0, 1)], 6, [1, 2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random"] * 2 + ["--jobs", 10**6], "jobs must be from 1 to 1024"),
        (["random"] * 2 + ["--games", 10**30], "to 10,000,000"),
        (["random"] * 100 + ["--games", 10**6], "at most 10,000,000 games"),
        (["random"] * 2000, "2 to 200 players"),
    ],
)
def test_oversized_match_is_refused(tulips, tmp_path, arguments, message):
    assert message in tulips("match", *arguments, status=1).stderr
    assert not list(tmp_path.iterdir())


def select_keys(actual, expected):
    """Return `actual` without the keys that `expected` lacks, at any depth."""
    if isinstance(expected, dict):
        return {key: select_keys(actual[key], expected[key]) for key in expected}
    if isinstance(expected, list):
        return [select_keys(*items) for items in zip(actual, expected, strict=True)]
    return actual


@pytest.mark.parametrize("name", ["match", "commands"])
def test_match_of_release_0_1_opens_without_its_players(tulips, released, name):
    directory, files = released / name, read_files(released / name)
    expected = json.loads((directory / "result.json").read_text())
    del expected["folder"]
    for pairing in expected["pairings"]:
        # That release approximated the ratio.
        (pairing["sprt"] or {}).pop("llr", None)
    result = json.loads(tulips("match", "--resume", directory, "--json").stdout)
    assert select_keys(result, expected) == expected
    assert f"{expected['games']} games" in tulips("match", "--resume", directory).stdout
    assert read_files(directory) == files


def test_unfinished_match_shows_its_result_without_its_players(tulips, released):
    (released / "commands/games/000001.json").unlink()
    process = tulips("match", "--resume", released / "commands", status=1)
    assert ("starter.py" in process.stderr, "1 games" in process.stdout) == (True, True)


def test_finished_match_of_release_0_1_restores_a_stale_result(released):
    edit_json(path := released / "match/result.json", {"games": 4})
    Match.resume(released / "match").run()
    assert json.loads(path.read_text())["games"] == 6


@pytest.mark.parametrize("moved", ["both", "bots", "match"])
def test_match_resumes_after_a_directory_is_moved(tmp_path, monkeypatch, moved):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    (old / "bot.py").write_text(create_script(CHEAPEST_TILE_LOOP))
    monkeypatch.chdir(old)
    directory = (old if moved == "both" else tmp_path) / "m"
    Match([f'"{sys.executable}" bot.py', "random"], 2, rules=RULES, folder=directory).run()
    monkeypatch.chdir(tmp_path)
    (directory if moved == "match" else old).rename(new)
    if moved == "bots":
        monkeypatch.chdir(new)
    directory = {"both": new / "m", "bots": directory, "match": new}[moved]
    assert Match.resume(directory, games=4).run().played == 4
    ((old if moved == "match" else new) / "bot.py").write_text("")
    with pytest.raises(ValueError, match=r"has changed.*bot\.py"):
        Match.resume(directory, games=6)


@pytest.mark.parametrize(("origin", "number"), [("m", 1), ("m", 2), ("other", 0), ("m", 4)])
def test_game_that_is_not_in_the_schedule_is_named(tmp_path, origin, number):
    for name, seed in (("m", 1), ("other", 2)):
        Match(["greedy", "random"], 4, seed=seed, folder=tmp_path / name).run()
    shutil.copy(tmp_path / origin / "games/000000.json", tmp_path / f"m/games/00000{number}.json")
    with pytest.raises(ValueError, match=rf"00000{number}\.json is not .* of this match"):
        Match.load(tmp_path / "m")


@posix
def test_unreadable_games_are_named_kept_and_played_again(tmp_path, caplog):
    match = Match(["greedy", "random"], 6, seed=1, folder=tmp_path).run()
    expected, paths = read_games(tmp_path), [*map(match.replay_path, range(4))]
    edit_json(paths[0], {"outcome": {"winner": "tulips", "reason": "last turn", "scores": [9, 1]}})
    paths[1].write_bytes(b"")
    paths[2].unlink()
    os.mkfifo(paths[2])
    paths[3].unlink()
    paths[3].symlink_to("missing")
    resumed = Match.resume(tmp_path)
    assert resumed.played == 2
    assert all(path.name in caplog.text for path in paths)
    resumed.run()
    assert read_games(tmp_path) == expected
    assert sorted(os.listdir(tmp_path / "excluded")) == [path.name for path in paths]


@pytest.mark.parametrize(
    "changes",
    [
        {"players": 3},
        {"players": []},
        {"games": "4"},
        {"games": 3},
        {"seed": None},
        {"seed": 10**30},
        {"sprt": [1]},
        {"starts": ["nonsense"]},
        {"rules": {"turn_ms": 50, "first_turn_ms": 50, "x": 1}},
        {"rules": {"turn_ms": "5000", "first_turn_ms": 50}},
        {"rules": {"turn_ms": -1, "first_turn_ms": 50}},
        {"rules": {"turn_ms": 50, "first_turn_ms": 50, "opening": 99}},
    ],
)
def test_invalid_settings_are_named(released, changes):
    edit_json(released / "commands/match.json", changes)
    with pytest.raises(ValueError, match=r"match\.json: invalid settings"):
        Match.load(released / "commands")


def test_directory_has_one_writer_and_any_number_of_readers(tulips, tmp_path):
    def access_concurrently(*_):
        if match.played == 1:
            assert "in use" in tulips("match", "--resume", "m", status=1).stderr
            assert "in use" in tulips("match", "miser", "random", "--out", "m", status=1).stderr
            assert Match.load(tmp_path / "m").played == 1

    match = Match(["greedy", "random"], 4, folder=tmp_path / "m")
    assert match.run(on_game=access_concurrently).finished
    with lock_directory(tmp_path / "m"):
        assert Match.resume(tmp_path / "m").run().played == 4


@pytest.mark.parametrize(("games", "expected"), [(4, [4, 5]), (8, [])])
def test_games_that_another_process_played_since_loading_are_kept(tmp_path, games, expected):
    Match(["greedy", "random"], 2, folder=tmp_path).run()
    match, numbers = Match.resume(tmp_path, games=6), []
    Match.resume(tmp_path, games=games).run()
    assert match.run(on_game=lambda number, _: numbers.append(number)).played == max(6, games)
    assert sorted(numbers) == expected


@pytest.mark.parametrize("has_directory", [False, True])
def test_interrupted_match_continues_in_the_same_object(tmp_path, has_directory):
    players = [lambda game: game.legal_moves()[0], "miser"]
    match = Match(players, 8, seed=1, folder=tmp_path if has_directory else None)
    with pytest.raises(KeyboardInterrupt):
        match.run(on_game=interrupt_after(match, 3))
    assert match.run().pairings[0].tally == Match(players, 8, seed=1).run().pairings[0].tally


@pytest.mark.parametrize("name", ["result.json", "match.json", "games/000000.json", "games"])
def test_new_match_overwrites_no_user_file(tulips, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"mine": 1}')
    arguments = ["match", "greedy", "random", "--games", 2, "--out", "."]
    assert f"refusing to overwrite {name.partition('/')[0]}" in tulips(*arguments, status=1).stderr
    assert (tmp_path / name).read_text() == '{"mine": 1}'
    tulips(*arguments, "--force", status=int(name.startswith("games")))
    assert ("mine" in (tmp_path / name).read_text()) == name.startswith("games")


def test_edits_to_settings_and_result_are_kept(tmp_path):
    Match(["greedy", "random"], 2, folder=tmp_path).run()
    settings, result = tmp_path / "match.json", tmp_path / "result.json"
    edit_json(settings, {"note": "mine"})
    Match.resume(tmp_path, games=4).run()
    assert json.loads(settings.read_text())["note"] == "mine"
    edit_json(result, {"note": "mine"})
    with pytest.raises(ValueError, match=r"refusing to overwrite .*result\.json"):
        Match.resume(tmp_path, games=6).run()
    assert len(read_games(tmp_path)) == 4


def test_forfeits_are_counted_by_reason_and_cause():
    bots = [
        create_command(ONE_MOVE + end)
        for end in ("1 / 0", "write_output('?\\n')", "write_output('99 0\\n')")
    ]
    players = [Match([bot, "miser"], 2, rules=RULES).run().to_json()["players"][0] for bot in bots]
    assert [(player["forfeits"], player["causes"]) for player in players] == [
        ({"timeout": 2}, {"crash": 2}),
        ({"invalid action": 2}, {"unreadable answer": 2}),
        ({"invalid location": 2}, {"tile off the field": 2}),
    ]


@pytest.mark.parametrize("games", [2, 1000])
def test_bot_that_never_moves_stops_the_match_unrated(tulips, tmp_path, games):
    (tmp_path / "bot.py").write_text("open('starts', 'a').write('.')\nimport not_installed")
    arguments = ["greedy", f'"{sys.executable}" -S bot.py', "--no-clock", "--jobs", 2]
    process = tulips("match", *arguments, "--out", "m", "--games", games, status=1)
    assert "bot.py failed before its first move" in process.stderr
    assert "\n    ModuleNotFoundError: No module named 'not_installed'" in process.stderr
    assert (process.stdout, (tmp_path / "m").exists()) == ("", False)
    assert len((tmp_path / "starts").read_text()) <= 20


def test_bot_that_fails_in_one_seat_is_rated_with_its_forfeits():
    def play_only_tulips(game):
        return game.legal_moves()[0] if game.side == "tulips" else 1 / 0

    match = Match([play_only_tulips, "miser"], 80, seed=1).run(4)
    assert (match.played, match.records[0].causes["crash"].occurrences) == (80, 40)


def test_bot_that_breaks_later_keeps_only_its_real_games():
    def fail_after_ten_games(game):
        return game.legal_moves()[0] if match.played < 10 else 1 / 0

    match = Match([fail_after_ten_games, "miser"], 200, seed=1)
    with pytest.raises(BrokenPlayerError, match="ZeroDivisionError"):
        match.run()
    assert 10 <= match.played <= 12


@pytest.mark.parametrize(
    ("extra_jobs", "rules", "is_warned"),
    [(1, RULES, True), (0, RULES, False), (1, Rules(None, None), False)],
)
def test_more_jobs_than_cores_under_a_clock_log_a_warning(caplog, extra_jobs, rules, is_warned):
    Match([create_command(CHEAPEST_TILE_LOOP), "random"], 2, rules=rules).run(
        _engine.cores()[0] + extra_jobs
    )
    assert ("lose on time" in caplog.text) == is_warned


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("greedy", 8), ("bot:threads=3", 2), (Bot(threads=16), 1), (len, 1), (Bot(evaluator=len), 1)],
)
def test_default_job_count_allows_for_threads(monkeypatch, spec, expected):
    monkeypatch.setattr(_engine, "cores", lambda: (16, 8))
    assert get_default_job_count([resolve_player(spec), resolve_player("random")]) == expected


def test_threaded_bot_plays_and_resumes(tmp_path):
    Match(["bot:nodes=20,threads=2", "random"], 2, folder=tmp_path).run()
    assert Match.resume(tmp_path, games=4).run().records[0].tally.wins == 4
