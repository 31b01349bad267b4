"""Simultaneous perturbation stochastic approximation (SPSA), as fishtest uses it.

Each step perturbs every parameter up or down at random, compares that probe with the opposite one,
and moves the parameters towards the winner. All sizes are fractions of a parameter's range.
"""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from tulips.tuning.parameters import Parameter, Values

# Spall's decay exponents of the step size and the perturbation, and his stability constant.
_ALPHA, _GAMMA, _STABILITY = 0.602, 0.101, 0.1
# Near an end of its range, a perturbation shrinks to this fraction to stay nearly symmetric.
_MIN_PERTURBATION_FRACTION = 0.6
_MIN_ROUND_STEPS = 4


class Gains(NamedTuple):
    """The perturbation (`probe`) and the step size (`shift`) in the last step.

    `shift` applies to a pair won 2 to 0, and is divided by the square root of the step count.
    """

    probe: float = 0.2
    shift: float = 0.125


DEFAULT_GAINS = Gains()


class Spsa:
    """The steps of a round perturb the same point, so their games may end in any order."""

    def __init__(
        self, parameters: Sequence[Parameter], steps: int, seed: int, gains: Gains = DEFAULT_GAINS
    ) -> None:
        if not 0 < gains.probe <= 0.5:
            raise ValueError(f"gains.probe must be in (0, 0.5], got {gains.probe}")
        if not 0 < gains.shift <= 10:
            raise ValueError(f"gains.shift must be in (0, 10], got {gains.shift}")
        self.parameters, self._step_count, self._gains, self._seed = parameters, steps, gains, seed
        # With this size, a round moves the parameters equally far in a long and a short run.
        self._round_size = max(_MIN_ROUND_STEPS, round(math.sqrt(steps) / 2))
        self.tied_step_count = 0
        # The normalized point at the start and after each round.
        self.trajectory = [[parameter.normalize(parameter.start) for parameter in parameters]]

    def get_round(self, index: int) -> range:
        """Return the steps of round `index`, which are none after the last round."""
        start, stop = (
            min(self._step_count, count * self._round_size) for count in (index, index + 1)
        )
        return range(start, stop)

    @property
    def pending_steps(self) -> range:
        """The steps of the current round."""
        return self.get_round(len(self.trajectory) - 1)

    def probes(self, step: int) -> tuple[Values, Values]:
        """Return the two settings that a current or earlier `step` compares."""
        round_index = min(step // self._round_size, len(self.trajectory) - 1)
        perturbation = self._gains.probe * self._get_progress(round_index) ** -_GAMMA
        plus, minus = {}, {}
        for parameter, fraction, (sign, dither) in zip(
            self.parameters,
            self.trajectory[round_index],
            self._sample_perturbation(step),
            strict=True,
        ):
            min_size = _MIN_PERTURBATION_FRACTION * perturbation
            size = min(perturbation, max(min(fraction, 1 - fraction), min_size))
            if parameter.is_integer:
                size = max(size, 0.5 / (parameter.high - parameter.low))
            plus[parameter.name] = parameter.denormalize(fraction + sign * size, dither)
            minus[parameter.name] = parameter.denormalize(fraction - sign * size, dither)
        return plus, minus

    def finish_round(self, results: Sequence[float]) -> None:
        """Apply each pending step's result: 1 if the first probe won a pair, -1 if it lost one."""
        progress = self._get_progress(len(self.trajectory) - 1)
        decay = ((_STABILITY + 1) / (_STABILITY + progress)) ** _ALPHA
        step_size = self._gains.shift / math.sqrt(self._step_count) * decay / progress**-_GAMMA
        self.tied_step_count += results.count(0)
        point = list(self.trajectory[-1])
        for step, result in zip(self.pending_steps, results, strict=True):
            for index, (sign, _) in enumerate(self._sample_perturbation(step)):
                point[index] += step_size * result * sign
        self.trajectory.append([min(max(fraction, 0.0), 1.0) for fraction in point])

    @property
    def best(self) -> Values:
        """The mean of the second half of the trajectory, which varies far less than its end."""
        points = self.trajectory[len(self.trajectory) // 2 :]
        return self.get_values(
            [math.fsum(column) / len(points) for column in zip(*points, strict=True)]
        )

    def get_values(self, point: Sequence[float]) -> Values:
        """Return the parameters' values at a normalized `point`."""
        fractions = zip(self.parameters, point, strict=True)
        return {
            parameter.name: parameter.denormalize(fraction) for parameter, fraction in fractions
        }

    def _get_progress(self, round_index: int) -> float:
        return self.get_round(round_index).stop / self._step_count

    def _sample_perturbation(self, step: int) -> list[tuple[int, float]]:
        """Return a sign and a dither for each parameter. Saved runs depend on this formula."""
        sample = random.Random(f"{self._seed}/step {step}").random
        return [(1 if sample() < 0.5 else -1, sample()) for _ in self.parameters]
