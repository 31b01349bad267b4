"""SPSA, tuning runs and their closing tests."""

import json
import random
import shutil
import sys

import pytest

from bots import (
    CHEAPEST_TILE_LOOP,
    LONG_TIMEOUTS,
    create_script,
    require_program,
)
from saved_games import edit_json, interrupt_after, read_files
from tulips import Bot, _engine
from tulips.arena import Match, Rating, Replay, Rules, list_games
from tulips.arena.runner import BrokenPlayerError
from tulips.stats.elo import compute_expected_score
from tulips.tuning import Parameter, Tuning
from tulips.tuning.parameters import format_decimal, parse_ranges
from tulips.tuning.spsa import Spsa

RANGES = {"x": (0.0, 10.0), "y": (1, 20)}
DEFINE_BOT = """#include <stdio.h>
int main(void) {
    printf("0 0 %d\\n99 99\\n", DEPTH);
    fflush(stdout);
    while (getchar() != EOF) {}
}"""


def create_player(x, y):
    """Return a player that forfeits sooner the further `x` and `y` are from 7.5 and 5."""
    forfeit_probability = 0.15 + 0.5 * (abs(x - 7.5) / 10 + abs(y - 5) / 19)

    def choose(game):
        is_forfeiting = game.history[4:] and random.Random(game.key).random() < forfeit_probability
        return (99, 99) if is_forfeiting else game.legal_moves()[len(game.history)]

    return choose


@pytest.mark.parametrize("seed", range(8))
def test_spsa_finds_a_simulated_optimum_to_a_tenth_of_the_range(seed):
    rng, parameters = random.Random(seed), [Parameter.from_range(*item) for item in RANGES.items()]
    optimum = {item: item.normalize(item.denormalize(rng.uniform(0.1, 0.9))) for item in parameters}

    def get_distances(values):
        return [item.normalize(values[item.name]) - fraction for item, fraction in optimum.items()]

    spsa = Spsa(parameters, 1000, seed)
    while spsa.pending_steps:
        results = []
        for probes in map(spsa.probes, spsa.pending_steps):
            for values in probes:
                assert type(values["y"]) is int
                assert (1 <= values["y"] <= 20, 0 <= values["x"] <= 10) == (True, True)
            plus, minus = (-1000 * sum(d * d for d in get_distances(values)) for values in probes)
            results.append(
                sum(rng.random() < compute_expected_score(plus - minus) for _ in range(2)) - 1
            )
        spsa.finish_round(results)
    assert max(map(abs, get_distances(spsa.best))) < 0.1


def test_boolean_parameter_is_tuned():
    spsa = Spsa([Parameter.from_range("on", (0, 1, 1))], 100, 1)
    while spsa.pending_steps:
        spsa.finish_round(
            [minus["on"] - plus["on"] for plus, minus in map(spsa.probes, spsa.pending_steps)]
        )
    assert spsa.best == {"on": 0}


@pytest.mark.parametrize("against", [None, create_player(5, 10)])
def test_games_lead_to_the_optimum_and_the_tests_confirm_it(against):
    tuning = Tuning(create_player, RANGES, 2000, against=against, seed=1).run()
    assert tuning.best["x"] == pytest.approx(7.5, abs=1)
    assert tuning.best["y"] == pytest.approx(5, abs=1.9)
    assert tuning.closing.pairings[0].conclusion() == "tuned is stronger than start."
    tuned, start = tuning.external_ratings
    if against:
        assert tuned.low > max(0, start.high)
    else:
        # Both forfeit within a few moves, so that neither beats any opponent on the scale.
        assert max(tuned.high, start.high) < 0


def test_result_is_the_same_with_any_jobs_and_after_interruptions(tmp_path):
    whole = Tuning(create_player, RANGES, 60, seed=2).run(1)
    tuning = Tuning(create_player, RANGES, 60, seed=2, folder=tmp_path)
    for game_count in (23, 70, 85):
        with pytest.raises(KeyboardInterrupt):
            tuning.run(3, on_game=interrupt_after(tuning, game_count))
        tuning = Tuning.load(tmp_path)
        assert (tuning.played, tuning.finished) == (game_count, False)
        with pytest.raises(ValueError, match="is a Python function"):
            tuning.run()
        tuning.prepare(create_player)
    assert tuning.run().path == Tuning.load(tmp_path).path == whole.path
    assert tuning.faults == whole.faults == {"tile off the field": 60}
    assert tuning.closing.pairings[0].tally == whole.closing.pairings[0].tally
    assert tuning.external_ratings == whole.external_ratings
    assert not {row["seed"] for row in tuning} & {row["seed"] for row in tuning.closing}
    assert not (tmp_path / "excluded").exists()


def test_games_and_tests_of_other_values_are_played_again(tmp_path):
    def create_run(name):
        return Tuning(
            create_player, RANGES, 40, closing_games=2, seed=2, folder=tmp_path / name
        ).run()

    original, edited = create_run("original"), create_run("edited")
    # The first pair now has the opposite result, as it may when a timed bot plays it again.
    for number in range(8):
        replay = Replay.load(edited.replay_path(number))
        game = replay.game(2)
        game.forfeit("timeout", ("tulips", "daisies")[number % 2])
        replay._replace(turns=replay.turns[:2], outcome=game.outcome).save(
            edited.replay_path(number)
        )
    loaded = Tuning.load(edited.folder)
    assert (loaded.finished, loaded.closing) == (False, None)
    loaded.prepare(create_player).run()
    assert loaded.best != original.best
    for test in (loaded.closing, loaded.external):
        assert test.config.players[0].spec == loaded.best_player
    assert Tuning.load(edited.folder).to_json() == loaded.to_json()
    assert {"000008.json", "closing", "external"} <= {
        path.name for path in tmp_path.glob("edited/excluded/*")
    }


def test_interrupted_run_resumes_with_its_source_snapshot(tulips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = "int(sys.argv[2]); write_output('0 0\\n99 99\\n'); sys.stdin.read()"
    (tmp_path / "bot.py").write_text(create_script(body))
    arguments = ["bot.py {x} {y}", "x=0.0..1.0", "y=1..9@2"]
    tuning = Tuning(
        arguments[0],
        parse_ranges(arguments[1:]),
        16,
        closing_games=2,
        rules=Rules(None, None),
        folder="t",
    )
    with pytest.raises(KeyboardInterrupt):
        tuning.run(on_game=interrupt_after(tuning, 3))
    saved_games = read_files(tmp_path / "t/games")
    (tmp_path / "bot.py").write_text("1 / 0")
    result = json.loads(tulips("tune", *arguments, "--out", "t", "--resume", "--json").stdout)
    assert [part["games"] for part in (result, result["closing"], result["external"])] == [16, 2, 4]
    assert (result["start"], result["faults"]) == ({"x": 0.5, "y": 2}, {"tile off the field": 16})
    assert {name: type(value) for name, value in result["best"].items()} == {"x": float, "y": int}
    assert saved_games.items() <= read_files(tmp_path / "t/games").items()
    assert (tmp_path / "t/path.png").read_bytes().startswith(b"\x89PNG")
    assert Match.resume(tmp_path / "t/closing", games=4).run().played == 4
    for change in (["--games", 20], ["bot.py {x} {y}", "x=0..1"], ["--against", "miser"]):
        assert "began" in tulips("tune", "--resume", "t", *change, status=1).stderr


@require_program("gcc")
def test_define_is_tuned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.c").write_text(DEFINE_BOT)
    rules = Rules(**LONG_TIMEOUTS)
    tuning = Tuning(
        "build -DDEPTH={d} bot.c",
        {"d": (1, 3)},
        2,
        closing_games=2,
        rules=rules,
        seed=1,
        folder="t",
    )
    with pytest.raises(KeyboardInterrupt):
        tuning.run(on_game=interrupt_after(tuning, 1))
    (tmp_path / "bot.c").unlink()
    assert Tuning.load("t").run().finished
    replays = [Replay.load(row["file"]) for row in list_games("t")]
    assert len({replay.players[0] for replay in replays}) == 2
    assert all(f"-DDEPTH={replay.turns[0].comment} " in replay.players[0] for replay in replays)


def test_engine_is_tuned_from_its_defaults(tulips, tmp_path):
    arguments = ["new=bot:nodes=2,cpuct={c},width={w}", "c=0.1..4.0", "w=1..32", "--games", 4]
    output = tulips("tune", *arguments, "--closing-games", 2, "--out", "t", "--seed", 1).stdout
    tuning = Tuning.load(tmp_path / "t")
    defaults = {name: default for name, default, *_ in _engine.SEARCH_SETTINGS}
    assert tuning.start == {"c": defaults["cpuct"], "w": defaults["width"]}
    assert f"Best: new=bot:nodes=2,cpuct={tuning.best['c']},width={tuning.best['w']}\n" in output
    assert "Elo on the scale: tuned " in output
    assert len({row["tulips"] for row in tuning}) == 4
    assert Match.resume(tmp_path / "t/closing", games=4).run().played == 4
    assert Rating.load(tmp_path / "t/external").prepare(games=4).run().played == 8
    tulips("tune", "--resume", "t")
    assert json.loads((tmp_path / "t/result.json").read_text())["external"]["games"] == 8


def test_opponent_plays_both_versions_at_the_end(tulips):
    arguments = ["bot:nodes={n}", "n=2..4", "--against", "random", "--games", 4, "--seed", 1]
    output = tulips("tune", *arguments, "--closing-games", 2).stdout
    assert "100% of the steps tied" in output
    assert "Elo against random: tuned +338 " in output
    assert "These games do not show which is stronger there." in output


def test_changed_command_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text(create_script(CHEAPEST_TILE_LOOP))
    tuning = Tuning(f'"{sys.executable}" bot.py {{x}}', {"x": (0, 5)}, 8, rules=Rules(None, None))
    with pytest.raises(ValueError, match="has changed"):
        tuning.run(
            1,
            on_game=lambda *_: (tmp_path / "bot.py").write_text(
                create_script(CHEAPEST_TILE_LOOP) + "\npass"
            ),
        )


def test_bot_that_cannot_use_its_parameters_stops_the_run(tmp_path):
    with pytest.raises(BrokenPlayerError, match="ZeroDivisionError"):
        Tuning(lambda x: lambda game: x / 0, {"x": (0, 5)}, folder=tmp_path / "t").run()
    assert not (tmp_path / "t").exists()


def test_run_without_matplotlib_warns_first_and_plots_later(tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "matplotlib", None)
        was_warned = []
        tuning = Tuning(create_player, RANGES, 2, folder=tmp_path)
        tuning.run(on_game=lambda *_: was_warned.append("no path.png" in caplog.text))
    assert (was_warned[0], tuning.finished, tuning.plot_path.exists()) == (True, True, False)
    assert Tuning.load(tmp_path).run().plot_path.exists()


def test_finished_run_restores_the_result_of_its_closing_match(tmp_path):
    Tuning("bot:nodes={n}", {"n": (1, 4)}, 2, closing_games=2, folder=tmp_path).run()
    expected = (tmp_path / "closing/result.json").read_bytes()
    (tmp_path / "closing/result.json").unlink()
    Tuning.load(tmp_path).run()
    assert (tmp_path / "closing/result.json").read_bytes() == expected
    shutil.rmtree(tmp_path / "external")
    assert Tuning.load(tmp_path).run().external.finished


@pytest.mark.parametrize("name", ["path.png", "result.json", "tune.json", "closing", "external"])
def test_new_run_overwrites_no_user_file(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=f"refusing to overwrite .*{name}"):
        Tuning(create_player, RANGES, 2, folder=tmp_path).run()
    assert (tmp_path / name).read_text() == "mine"


def test_range_syntax():
    ranges = parse_ranges(["a=-5..+5", "b=0..1.0@.25", "c = 1e-6 .. 1E-5"])
    integer, real, small = (Parameter.from_range(*item) for item in ranges.items())
    assert (repr(integer[1:]), repr(real[1:])) == ("(-5, 5, 0)", "(0.0, 1.0, 0.25)")
    assert format_decimal(small.start) == "0.0000055"


@pytest.mark.parametrize(
    ("template", "ranges", "message"),
    [
        ("bot:cpuct={c}", [], "{c} has no range"),
        ("greedy", [], "give 1 to 200 parameters"),
        ("bot:cpuct={c}", ["c=1.0..2.0", "d=1..2"], "has no {d}"),
        ("bot:cpuct={c}", ["c=1..2", "c=1..3"], "two ranges"),
        ("bot:cpuct={c}", ["c=2..1"], "lower end first"),
        ("bot:cpuct={c}", ["c=1...5"], "cannot parse the range"),
        ("bot:cpuct={c}", ["c=0,5..1,5"], "cannot parse the range"),
        ("bot:cpuct={c}", ["c=1..1e999"], "magnitudes up to"),
        ("bot:cpuct={c}", ["c=1..3@1.5"], "cannot start at 1.5"),
        ("bot:cpuct={c}", ["c=0.1..99.0"], "cpuct"),
        ("bot:nodes={n}", ["n=1.0..9.0"], "nodes"),
        ("./missing {x}", ["x=1..2"], "was not found"),
    ],
)
def test_invalid_arguments_are_refused_before_any_game(template, ranges, message):
    with pytest.raises(ValueError) as caught:  # noqa: PT011
        Tuning(template, parse_ranges(ranges))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "changes",
    [
        {"players": []},
        {"games": 3},
        {"gains": {"probe": 0, "shift": 1}},
        {"parameters": {"n": [1]}},
    ],
)
def test_invalid_settings_are_named(tmp_path, changes):
    Tuning(lambda n: Bot(nodes=n), {"n": (1, 2)}, 2, closing_games=2, folder=tmp_path).run()
    edit_json(tmp_path / "tune.json", changes)
    with pytest.raises(ValueError, match=r"tune\.json: invalid settings"):
        Tuning.load(tmp_path)
