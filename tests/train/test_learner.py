import jax
import numpy as np
import pytest

from tulips import Bot, _engine
from tulips.train import SAMPLE, learner, model
from tulips.train.replay_buffer import FULL_SEARCH_FRACTION, ReplayBuffer
from tulips.train.samples import get_records
from tulips.train.shape import LAYOUT, SHAPE

SHIPPED = _engine.read_weights()
COMPUTER = _engine.GradientComputer(1)


@pytest.fixture(scope="module")
def samples():
    games = [(game_id, None) for game_id in range(1, 11)]
    records = _engine.play_self_play_games(Bot(nodes=30), games, (0.5, 2, 10))
    return records.view(SAMPLE)[::7].copy()


@pytest.fixture(scope="module")
def noisy_params():
    """The noise breaks ties between rounded weights, where the loss is not differentiable."""
    rng, params = np.random.default_rng(0), model.decode_weights(SHIPPED)
    return {k: np.float32(v + rng.normal(0, 0.02, v.shape)) for k, v in params.items()}


def train_steps(state, samples, step_count):
    losses = []
    for _ in range(step_count):
        gradient, loss = learner.compute_gradient(state.params, samples, COMPUTER)
        state = learner.apply_gradient(state, gradient, 0.003)
        losses.append(loss)
    return state, losses


def test_float_network_matches_integer_inference(samples, noisy_params):
    weights = model.encode_weights(noisy_params)
    params = model.decode_weights(weights)
    assert model.encode_weights(params) == weights
    values, logits = _engine.evaluate(weights, samples.tobytes())
    targets = samples.copy()
    targets["value"], targets["full_search"] = values, True
    for index, log_policy in enumerate(np.asarray(jax.nn.log_softmax(logits))):
        _, losses = learner.compute_gradient(params, targets[index : index + 1], COMPUTER)
        shares, moves = targets["shares"][index], targets["moves"][index]
        expected = -(shares[shares > 0] / 65_535) @ log_policy[moves[shares > 0]]
        assert losses.value < 0.05**2
        assert losses.policy == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("name", [matrix.name for matrix in LAYOUT])
def test_gradient_matches_finite_differences(samples, noisy_params, name):
    def compute_loss(matrix):
        weights = np.asarray(model.flatten_params(noisy_params | {name: matrix}))
        return COMPUTER.compute(weights, get_records(samples))[1] / len(samples)

    flat_gradient, _ = learner.compute_gradient(noisy_params, samples, COMPUTER)
    gradient = np.array(jax.vjp(model.flatten_params, noisy_params)[1](flat_gradient)[0][name])
    if name in ("plain_lines", "arms", "grass", "centres"):
        # A new argmax in these channels selects other buckets, which makes the loss jump.
        gradient[:, SHAPE["attention_channels"]] = 0
    norm, step = float(np.linalg.norm(gradient)), 2e-3
    high, low = (compute_loss(noisy_params[name] + s * gradient / norm) for s in (step, -step))
    assert (high - low) / (2 * step) == pytest.approx(norm, rel=0.05)


def test_gradient_does_not_depend_on_threads_or_an_earlier_error(samples, noisy_params):
    expected, expected_losses = learner.compute_gradient(noisy_params, samples, COMPUTER)
    computer, invalid = _engine.GradientComputer(3), samples.copy()
    invalid["gold"][5] = -1
    with pytest.raises(ValueError, match="gold must be from 0 to 1000000000, got -1"):
        learner.compute_gradient(noisy_params, invalid, computer)
    actual, losses = learner.compute_gradient(noisy_params, samples, computer)
    assert np.allclose(actual, expected, rtol=1e-3, atol=1e-4)
    assert losses == pytest.approx(expected_losses)


def test_training_from_random_lowers_both_losses(samples):
    _, losses = train_steps(learner.create_state(model.init_params(0)), samples, 150)
    assert losses[-1].value < losses[0].value / 2
    assert losses[-1].policy < losses[0].policy - 0.5


def test_version_1_network_keeps_its_outputs_and_trains_its_padding(samples):
    original = _engine.get_level_weights()
    state = learner.create_state(model.decode_weights(original))
    padded = model.encode_weights(state.params, steps={})
    actual, expected = (_engine.evaluate(data, samples.tobytes()) for data in (padded, original))
    assert all(map(np.array_equal, actual, expected, strict=True))
    state, _ = train_steps(state, samples, 3)
    assert all(state.params[name].any() for name in ("grass", "buckets"))
    assert state.params["branches"][64:-1].any(axis=1).mean() > 0.8


@pytest.mark.parametrize(
    ("full_search", "expected_fraction"),
    [([True], 1), ([False], 0), ([True, *[False] * 9], FULL_SEARCH_FRACTION)],
)
def test_replay_buffer_mixes_its_newest_samples(full_search, expected_fraction):
    samples, buffer = np.zeros(1000, SAMPLE), ReplayBuffer(40)
    samples["game"], samples["full_search"] = np.arange(1000), np.resize(full_search, 1000)
    for part in np.split(samples, [3, 500, 990]):
        buffer.add_samples(part)
    batch = buffer.draw_batch(200, np.random.default_rng(0))
    assert batch["full_search"].mean() == expected_fraction
    assert batch["game"].min() >= 800
