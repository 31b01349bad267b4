from itertools import pairwise

from review_positions import create_game

from tulips import Bot, Game
from tulips.review import THEMES, SuiteEntry, load_suite, rate_difficulty, score_answer


def test_shipped_suite_is_large_and_labelled():
    entries = load_suite()
    assert len({entry.notation for entry in entries}) == len(entries) >= 300
    assert {"star", "missed", "early"} <= {entry.theme for entry in entries} <= THEMES.keys()
    difficulties = [entry.difficulty for entry in entries]
    assert min(difficulties) < 1500 < 4000 < max(difficulties)


def test_shipped_suite_orders_elo_settings():
    entries = load_suite()
    games = [Game.from_notation(entry.notation) for entry in entries]

    def count_best_moves(elo):
        moves = Bot(elo=elo).choose(games)
        return sum(move == entry.best for move, entry in zip(moves, entries, strict=True))

    counts = [count_best_moves(elo) for elo in range(400, 4001, 400)]
    assert all(weaker < stronger for weaker, stronger in pairwise(counts)), counts


def test_difficulty_is_reproducible():
    entries = load_suite()[::150]
    assert [*map(rate_difficulty, entries)] == [entry.difficulty for entry in entries]


def test_equally_good_move_solves_a_position():
    entry = SuiteEntry(create_game((100, 300), "daisies").notation, (2, 2))
    assert score_answer(entry, (2, 2)) == (True, 0)
    assert score_answer(entry, (2, 3)).is_solved
    for move in (7, 7), None:
        score = score_answer(entry, move)
        assert not score.is_solved
        assert score.win_chance_loss > 0.9
