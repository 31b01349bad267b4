import itertools

import numpy as np
import pytest

from tulips import Bot, Game, _engine
from tulips.rl import encode_samples, observation
from tulips.train import SAMPLE, games_to_samples, load_samples, play_games, samples_to_games

START = "8/8/8/8/8/8/8/8 tulips 30 30 12"


def split_games(samples):
    ids = dict.fromkeys(samples["game"].tolist())
    return [samples[samples["game"] == game_id] for game_id in ids]


def assert_games_replay(samples, starts):
    """Check that each game's `move` fields lead through its positions to its `result` fields."""
    for start, rows in zip(starts, split_games(samples), strict=True):
        game, positions = start.copy(), samples_to_games(rows)
        for position, move in zip(positions, rows["move"].tolist(), strict=True):
            assert position.notation == game.notation
            game.play(divmod(move, 16))
        winner = game.outcome.winner
        expected = [0 if winner is None else 1 if p.side == winner else -1 for p in positions]
        assert rows["result"].tolist() == expected


def test_self_play_samples_carry_their_game_and_result():
    starts = [Game(1), Game.from_notation(START), Game.from_notation(START)]
    samples = play_games(Bot(nodes=12), starts, seed=1)
    assert_games_replay(samples, starts)
    assert starts[0].history == ()
    assert samples["played"].all()
    assert samples["full_search"].all()
    assert np.allclose(samples["shares"].sum(axis=1), 65_535, atol=20)
    assert split_games(samples)[1]["move"].tolist() != split_games(samples)[2]["move"].tolist()
    assert np.array_equal(
        encode_samples(samples).observations, list(map(observation, samples_to_games(samples)))
    )


def test_self_play_depends_on_the_seed_and_not_on_threads():
    def play(seed, threads):
        return play_games(Bot(nodes=6, threads=threads), np.int64(3), seed=seed, leaves=1).tobytes()

    assert play(1, threads=1) == play(1, threads=3) != play(2, threads=1)


def test_leaves_have_a_game_but_no_move_or_result():
    samples = play_games(Bot(nodes=20), [Game.from_notation(START)], seed=1, leaves=2, leaf_nodes=4)
    leaves = samples[~samples["played"]]
    assert len(samples) / 2 < len(leaves) <= 2 * len(samples) / 3
    assert len(np.unique(samples["game"])) == 1
    assert (leaves["move"] == -1).all()
    assert np.isnan(leaves["result"]).all()
    assert not leaves["full_search"].any()


def test_training_games_record_recent_moves_and_adjudicated_results():
    games = [(game_id, None) for game_id in range(1, 9)]
    samples = _engine.play_self_play_games(Bot(nodes=40), games, (0.5, 0, 1)).view(SAMPLE)
    assert samples["full_search"].mean() == pytest.approx(0.5, abs=0.1)
    assert np.isin(samples["result"], (-1, 0, 1)).all()
    assert np.corrcoef(samples["result"], samples["value"])[0, 1] > 0.3
    pairs = itertools.pairwise(samples)
    steps = [(a, b) for a, b in pairs if a["plies_left"] == b["plies_left"] + 1]
    assert len(steps) > 0.7 * len(samples)
    for before, after in steps:
        assert after["recent"].tolist() == [before["move"], before["recent"][0]]


@pytest.mark.parametrize(
    ("games", "options", "message"),
    [
        (-1, {}, "games must be from 0"),
        (1, {"leaves": 10**9}, "leaves must be from 0"),
        (1, {"leaf_nodes": 0}, "leaf_nodes must be from 1"),
        ([Game.from_notation("8/8/8/8/8/8/8/8 tulips 30 30 0")], {}, "over"),
    ],
)
def test_self_play_rejects_invalid_arguments(games, options, message):
    with pytest.raises(ValueError, match=message):
        play_games(Bot(nodes=1), games, **options)


def test_games_convert_to_samples():
    finished, unfinished, bot = Game.from_notation(START), Game(2), Bot(nodes=5)
    while not finished.outcome:
        finished.play(bot.choose(finished))
    unfinished.play((1, 2))
    samples = games_to_samples([finished, Game(3), unfinished])
    assert_games_replay(samples[:-1], [Game.from_notation(START)])
    assert np.array_equal(samples["value"][:-1], samples["result"][:-1])
    assert (samples["game"][-1], samples["move"][-1], samples["value"][-1]) == (2, 18, 0)
    assert np.isnan(samples["result"][-1])
    assert np.array_equal(encode_samples(samples).policies.argmax(axis=1), samples["move"])
    assert (len(games_to_samples([])), len(play_games(bot, 0))) == (0, 0)


def test_conversion_rejects_what_a_sample_cannot_hold():
    game = Game(rows=["S" * 8] * 8, costs=(0, 1, 5, 300))
    game.play((0, 0))
    with pytest.raises(ValueError, match="tile cost must be from 0 to 255, got 300"):
        games_to_samples([game])
    with pytest.raises(TypeError, match="dtype SAMPLE"):
        samples_to_games(np.zeros(3))
    with pytest.raises(ValueError, match="plies_left must be from 1"):
        samples_to_games(np.zeros(3, SAMPLE))


def test_samples_load_from_a_file_a_directory_or_a_run(tmp_path):
    samples = play_games(Bot(nodes=2), [Game.from_notation(START)], seed=1)
    (tmp_path / "samples").mkdir()
    with pytest.raises(ValueError, match="no sample files"):
        load_samples(tmp_path)
    np.save(tmp_path / "samples/000001.npy", samples[:5])
    np.save(tmp_path / "samples/000002.npy", samples[5:])
    assert np.array_equal(load_samples(tmp_path / "samples/000001.npy"), samples[:5])
    assert np.array_equal(load_samples(tmp_path / "samples"), samples)
    assert np.array_equal(load_samples(tmp_path), samples)


@pytest.mark.parametrize("kind", ["empty", "text", "truncated", "other dtype", "archive"])
def test_invalid_sample_file_is_named(tmp_path, kind):
    path = tmp_path / "000001.npy"
    np.save(path, np.zeros(9, float if kind == "other dtype" else SAMPLE))
    np.savez(tmp_path / "archive.npz", np.zeros(9, SAMPLE))
    content = {"empty": b"", "text": b"1,2,3\n", "truncated": path.read_bytes()[:-9]}
    content["archive"] = (tmp_path / "archive.npz").read_bytes()
    path.write_bytes(content.get(kind, path.read_bytes()))
    with pytest.raises(ValueError, match=r"000001\.npy: .*not a tulips sample file"):
        load_samples(tmp_path)


def test_older_samples_have_no_game_move_or_result(release_0_2):
    samples = load_samples(release_0_2 / "run")
    assert np.array_equal(samples["full_search"], samples["played"])
    assert (set(samples["game"]), set(samples["move"])) == ({0}, {-1})
    assert np.isnan(samples["result"]).all()


def test_self_play_batches_an_evaluator_across_games():
    network, batch_sizes = Bot(), []

    def evaluate(leaves):
        values, policies = network.evaluate(leaves)
        batch_sizes.append(len(values))
        return values, policies

    starts = [Game.from_notation(START) for _ in range(16)]
    assert_games_replay(play_games(Bot(evaluator=evaluate, nodes=10), starts, seed=1), starts)
    assert np.median(batch_sizes) >= 8


def test_self_play_raises_the_evaluators_error():
    def fail(leaves):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        play_games(Bot(evaluator=fail, nodes=10), 2)
