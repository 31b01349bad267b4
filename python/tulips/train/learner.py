"""Gradient descent. The engine computes the gradient, and Optax applies it."""

from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from tulips import _engine
from tulips.train import model
from tulips.train.model import Params
from tulips.train.samples import Samples, get_records

WEIGHT_DECAY = 0.02
# The network that plays is a moving average over about this many steps, which reduces noise.
AVERAGING_STEPS = 150
WARM_UP_STEPS = 40


def _create_optimizer() -> optax.GradientTransformation:
    """Return a transformation whose updates point uphill, for a learning rate of 1."""
    adam = optax.scale_by_adam(b2=0.995, eps=1e-6)
    transforms = {
        # The hidden layers' inputs differ widely in scale, which slows Adam but not Muon.
        "hidden": optax.contrib.muon(learning_rate=-6.0),
        # A cell sums eight arms, so their steps are smaller.
        "arms": optax.chain(adam, optax.scale(0.3)),
        "other": adam,
    }
    labels = {"trunk": "hidden", "branches": "hidden", "arms": "arms", "grass": "arms"}
    return optax.chain(
        optax.clip_by_global_norm(8.0),
        optax.multi_transform(transforms, lambda tree: {k: labels.get(k, "other") for k in tree}),
        optax.add_decayed_weights(WEIGHT_DECAY),
        optax.scale_by_schedule(optax.linear_schedule(0.0, 1.0, WARM_UP_STEPS)),
    )


_OPTIMIZER = _create_optimizer()


class LearnerState(NamedTuple):
    params: Params
    averaged: Params
    optimizer: Any


class Losses(NamedTuple):
    """The value's mean squared error, and the policy's mean cross-entropy on full searches."""

    value: float
    policy: float


def average_losses(losses: list[Losses]) -> Losses:
    return Losses(*np.mean(losses, axis=0).tolist())


def create_state(params: Params, averaged: Params | None = None) -> LearnerState:
    params, averaged = map(model.reinitialize_dead_units, (params, averaged or params))
    return LearnerState(params, averaged, jax.jit(_OPTIMIZER.init)(params))


def compute_gradient(
    params: Params, batch: Samples, computer: _engine.GradientComputer
) -> tuple[np.ndarray, Losses]:
    """Return the gradient of the mean loss with respect to `model.flatten_params(params)`."""
    weights = np.asarray(model.flatten_params(params))
    gradient, _, squared_error, cross_entropy = computer.compute(weights, get_records(batch))
    policy_count = max(1, int(batch["full_search"].sum()))
    return gradient / len(batch), Losses(squared_error / len(batch), cross_entropy / policy_count)


@jax.jit
def apply_gradient(state: LearnerState, gradient: np.ndarray, learning_rate: float) -> LearnerState:
    (gradients,) = jax.vjp(model.flatten_params, state.params)[1](gradient)
    updates, optimizer = _OPTIMIZER.update(gradients, state.optimizer, state.params)
    params = {name: value - learning_rate * updates[name] for name, value in state.params.items()}
    params = model.clip_dense_layers(params)
    averaged = optax.incremental_update(params, state.averaged, 1 / AVERAGING_STEPS)
    return LearnerState(params, averaged, optimizer)
