import copy
import pickle
import random
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
import pytest

from models import STAR, NaiveGame, field, generate_rows
from tulips import Game, IllegalMoveError, Outcome, Planting, Termination


@pytest.mark.parametrize(
    "seed", [0, 1, -1, 2**63 - 1, -(2**63), 2**64 - 1, 2**48 + 5, 8128531362203]
)
def test_field_matches_java_random(seed):
    assert Game(seed).rows == generate_rows(seed)


def test_random_seed_is_reported():
    game = Game()
    assert game == Game(game.seed)


@pytest.mark.parametrize("seed", range(24))
def test_random_games_match_naive_model_and_undo(seed):
    rng = random.Random(seed)
    costs = (0, 1, 5, 10) if seed % 3 else tuple(rng.randrange(14) for _ in range(4))
    game = Game(seed, costs=costs, gold=(100, 100) if seed % 2 else (2000, 2000))
    model, snapshots = NaiveGame(game), []
    while legal := model.legal_moves():
        assert game.outcome is None
        assert list(game.legal_moves()) == legal
        # A corner is favoured, so that harvests are common.
        move = min(rng.choices(legal, k=seed % 8 + 1), key=max)
        snapshots.append((game.copy(), game.key))
        cost, harvest, earned = model.play(move)
        assert list(game.harvest(move)) == harvest
        assert game.preview(move) == game.play(move) == Planting(cost, len(harvest), earned)
        assert "".join(game.rows) == "".join(model.tiles.values())
        assert list(game.gold) == model.gold
    assert game.outcome.winner == model.get_winner()
    assert not game.legal_moves()
    assert len({key for _, key in snapshots}) == len(snapshots)
    for earlier, key in reversed(snapshots):
        game.undo()
        assert (game, game.key, game.history) == (earlier, key, earlier.history)


def test_full_star_pays_196417():
    game = Game(rows=STAR)
    assert NaiveGame(game).play((3, 3))[2] == 196_417
    assert game.play((3, 3)) == Planting(0, 25, 196_417)
    assert "".join(game.rows).count("G") == 25


def test_planting_on_own_flower_costs_ten():
    game = Game(rows=field("T"))
    assert game.play((0, 0)).cost == NaiveGame(Game(rows=field("T"))).play((0, 0))[0] == 10
    assert (game.gold, game.rows[0][0]) == ((90, 100), "T")


def test_equal_gold_is_draw():
    game = Game(rows=field(), turns_left=1)
    game.play((0, 0))
    game.play((1, 1))
    assert game.outcome == Outcome(None, "last turn", (100, 100))


def test_mover_without_affordable_tile_loses():
    game = Game(rows=field("S", fill="G"), gold=(0, 0))
    assert game.outcome is None
    game.play((0, 0))
    assert game.outcome == Outcome("tulips", "out of gold", (0, -1), Termination.NO_AFFORDABLE_TILE)
    assert not NaiveGame(game).legal_moves()


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ((3, 3), "costs 10 and the mover has 9"),
        ((8, 0), "off the field"),
        ((0, -1), "off"),
        ((2**70, 0), "off"),
    ],
)
def test_illegal_move_reports_cause_and_changes_nothing(move, cause):
    # The harvest would pay for the tile, but the cost comes first.
    game = Game(rows=field("", "", "", "TTTD"), gold=(9, 0))
    before = game.copy()
    with pytest.raises(IllegalMoveError, match=cause):
        game.play(move)
    assert (game, game.history) == (before, ())


@pytest.mark.parametrize("move", ["34", (1,), (1, 2, 3), (1.0, 2), None, 7])
def test_malformed_move_raises_type_error(move):
    with pytest.raises(TypeError, match=r"\(row, col\)"):
        Game(1).play(move)


def test_lists_and_numpy_integers_are_moves():
    game = Game(1)
    for move in ([1, 2], np.array([3, 4]), (np.int8(5), np.uint64(6))):
        game.play(move)
    assert game.history == ((1, 2), (3, 4), (5, 6))


def test_forfeit_is_recorded_and_undone():
    game = Game(1)
    game.forfeit("timeout", "daisies")
    assert game.outcome == Outcome("tulips", "timeout", (100, -1))
    with pytest.raises(IllegalMoveError, match="over"):
        game.play((0, 0))
    assert game.undo() is None
    assert game == Game(1)
    with pytest.raises(IndexError):
        game.undo()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rows": [*field()[:7], "SSS"]}, "ragged rows: row 7"),
        ({"rows": field("", "..x")}, "unknown letter 'x' at row 1, column 2"),
        ({"rows": field("D", ".D", "..D", "...D")}, "run of four"),
        ({"rows": field(size=17)}, "from 8 to 16"),
        ({"rows": []}, "from 8 to 16"),
        ({"gold": (-1, 0)}, "gold"),
        ({"gold": (2**80, 0)}, "gold"),
        ({"side": "roses"}, "tulips or daisies"),
        ({"turns_left": 129}, "turns left"),
        ({"turns_left": 0, "side": "daisies"}, "turns left"),
        ({"seed": 2**64}, "64 bits"),
        ({"seed": 1, "rows": field()}, "not both"),
    ],
)
def test_invalid_position_reports_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Game(**settings)


def test_legal_moves_is_immutable_sequence():
    game = Game(rows=field("R.T", ".D"), gold=(4, 0))
    moves, expected = game.legal_moves(), NaiveGame(game).legal_moves()
    game.play((0, 1))
    assert isinstance(moves, Sequence)
    assert [moves[index] for index in range(-len(moves), len(moves))] == expected * 2
    assert list(moves[3:9:2]) == expected[3:9:2]
    assert list(reversed(moves)) == expected[::-1]
    assert [(0, 1) in moves, (0, 0) in moves, "x" in moves] == [True, False, False]
    assert (moves.index((1, 0)), moves.count((1, 0))) == (expected.index((1, 0)), 1)
    with pytest.raises(IndexError):
        moves[len(expected)]


@pytest.fixture
def midgame():
    game, rng = Game(7, costs=(0, 2, 3, 4)), random.Random(7)
    for _ in range(41):
        game.play(rng.choice(game.legal_moves()))
    return game


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_copies_are_equal_and_independent(midgame, clone):
    midgame.forfeit(Termination.CRASH)
    duplicate = clone(midgame)
    assert (duplicate, duplicate.history, duplicate.seed) == (midgame, midgame.history, 7)
    duplicate.undo()
    assert duplicate != midgame


def test_transpositions_are_equal_and_share_key():
    first, second = Game(rows=field()), Game(rows=field())
    for a, b in zip([(0, 0), (1, 1), (2, 2)], [(2, 2), (1, 1), (0, 0)], strict=True):
        first.play(a)
        second.play(b)
    assert (first, first.key) == (second, second.key)


def test_notation_round_trips(midgame):
    assert Game.from_notation(midgame.notation) == midgame == eval(repr(midgame))
    assert Game(rows=field("T..R")).notation == "T2R4/8/8/8/8/8/8/8 tulips 100 100 128"


def test_game_renders_as_text_and_svg():
    game = Game(rows=field("TDRG"))
    assert str(game).splitlines()[1].split() == ["0", "T", "D", "#", '"', *"...."]
    game.forfeit("<script>")
    svg = ElementTree.fromstring(game._repr_svg_())
    assert [tile.get("href") for tile in svg.findall("{*}use")][:2] == ["#tile-T", "#tile-D"]
    assert "<script>" in svg.findall("{*}text")[-1].text


def test_legal_moves_converts_to_array():
    moves = Game(rows=field("R.T", ".D"), gold=(4, 0)).legal_moves()
    assert np.array(moves).tolist() == [list(move) for move in moves]
    assert (np.array(moves).dtype, np.array(moves, np.uint8).dtype) == (np.int64, np.uint8)
    assert np.array(Game(1, turns_left=0).legal_moves()).shape == (0, 2)
    with pytest.raises(ValueError, match="not among"):
        moves.index((1, 0), 0, 3)
