"""Gauntlets, the result's tables and conclusions, and adjudicated games."""

import json
import re
from collections import Counter

import pytest

from tulips import Game, Termination
from tulips._engine import HEURISTICS
from tulips.arena import Match, Replay, Turn, forfeit_of
from tulips.arena.standings import Pairing, PlayerStats


def test_gauntlet_stays_a_gauntlet_when_resumed(tulips, tmp_path):
    tulips("match", "greedy", "random", "miser", "--gauntlet", "--games", 2, "--out", "m")
    result = json.loads(tulips("match", "--resume", "m", "--games", 4, "--json").stdout)
    opponents = [(pairing["first"], pairing["second"]) for pairing in result["pairings"]]
    assert (opponents, result["games"]) == ([("greedy", "random"), ("greedy", "miser")], 8)
    assert all("greedy" in Replay.load(path).players for path in tmp_path.glob("m/games/*"))


def test_six_players_fit_a_screen(tulips, tmp_path):
    ranking = Match([*HEURISTICS, "bot:level=1"], 4, seed=1, folder=tmp_path / "m").run().ranking
    output = tulips("match", "--resume", "m").stdout
    assert len(output.splitlines()) <= 24
    assert max(map(len, output.splitlines())) <= 80
    for rank, (record, rating) in enumerate(ranking, 1):
        assert re.search(rf"{rank} {record.name} +{re.escape(f'{round(rating.value):+}')} ", output)
    assert re.search(rf"1 {ranking[0][0].name} +- +\d+ +\d+ +\d+ +100 +100 ", output)


def test_cross_table_of_many_players_fits_the_width(tulips):
    output = tulips("match", *["miser"] * 14, "--games", 2, "--out", "m").stdout
    assert max(map(len, output.splitlines())) <= 80
    assert len(output.splitlines()) < 50
    assert "ranks past 10 are in --json" in output
    assert "…" not in output


def test_results_are_split_by_size(tmp_path):
    result = Match(["greedy", "builder"], 30, seed=2, folder=tmp_path).run().to_json()
    wins = Counter()
    for replay in map(Replay.load, tmp_path.glob("games/*")):
        tile_count = len("".join(replay.game(0).rows))
        size = ("small", "medium", "large")[(tile_count >= 120) + (tile_count >= 160)]
        wins[size] += replay.players[replay.outcome.winner == "daisies"] == "greedy"
    assert len(+wins) == 3
    for tallies, key in ((result["pairings"][0], "wins"), (result["players"][1], "losses")):
        assert {size: tally[key] for size, tally in tallies["by_size"].items()} == wins


@pytest.mark.parametrize(
    ("counts", "sprt", "expected"),
    [
        ([0, 0, 0, 0, 15], (0, 20), "a is stronger than b."),
        ([15, 0, 0, 0, 0], (0, 20), "b is stronger than a."),
        ([500, 0, 0, 0, 500], (0, 20), "a is not stronger than b by as much as 20 normalized Elo."),
        ([500, 0, 0, 0, 500], (-20, 0), "a is not weaker than b by as much as 20 normalized Elo."),
        ([5, 0, 0, 0, 9], (0, 20), "It is not yet known which is stronger."),
        ([5, 0, 0, 0, 9], None, "These games do not show which is stronger."),
        ([30, 0, 0, 0, 9], None, "b is stronger than a."),
    ],
)
def test_conclusion(counts, sprt, expected):
    pairing = Pairing(PlayerStats("a"), PlayerStats("b"), pair_counts=counts)
    assert pairing.conclusion(sprt) == expected


def test_identical_players_are_named(tulips):
    twins, options = ["a=bot:nodes=1", "b=bot:nodes=1"], ["--games", 4, "--seed", 1]
    for players in (twins, [*twins, "random"]):
        output = tulips("match", *players, *options).stdout
        assert "a and b made identical moves in every pair." in output
        assert (output.count("identical"), "Most pairs tie" in output) == (1, False)


def test_mostly_tied_pairs_suggest_balanced_openings(tulips, tmp_path):
    def create_player(index):
        return lambda game: game.legal_moves()[index] if len(game.history) < 3 else None

    Match([create_player(0), create_player(1)], 4, folder=tmp_path / "m").run()
    output = tulips("match", "--resume", "m").stdout
    assert ("identical" in output, "Most pairs tie" in output) == (False, True)


def test_timeout_is_excluded_from_response_times():
    game = Game(1)
    start, turns = game.notation, []
    for ms in (900, 1, 7, 1):
        turns.append(Turn(game.legal_moves()[0], ms))
        game.play(turns[-1].move)
    game.forfeit(Termination.NO_ANSWER)
    stats = PlayerStats("a")
    stats.add_game(
        0, Replay(1, start, ("a", "b"), (*turns, Turn(None, 50)), game.outcome), "tulips", "small"
    )
    assert (stats.slowest_first_ms, stats.slowest_ms, stats.mean_ms) == (900, 7, 7)
    assert stats.causes["no answer in time"].occurrences == 1


def test_match_repr():
    match = Match(["greedy", "random"], 2, seed=1).run()
    assert repr(match) == "<Match: 'greedy' against 'random', +2 =0 -0, 2 of 2 games, seed 1>"
    match = Match(HEURISTICS, 2, seed=1, gauntlet=True, folder="m")
    assert repr(match).endswith(" against 4 players, 0 of 8 games, seed 1, in 'm'>")


def test_adjudicated_games_are_not_forfeits(tulips, tmp_path):
    arguments = ["greedy", "random", "--games", 2, "--adjudicate", "--out", "m", "--seed", 1]
    assert "2 ended by adjudication" in tulips("match", *arguments).stdout
    match = Match.resume(tmp_path / "m", games=4).run()
    replay = Replay.load(match.replay_path(3))
    assert (replay.outcome.reason, forfeit_of(replay)) == ("adjudicated", None)
    assert (match.records[0].tally.wins, match.records[1].forfeits) == (4, {})
    assert "0 of 4 games" in tulips("games", "m", "--cause", "forfeit").stdout
