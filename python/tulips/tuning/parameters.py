"""The parameters to tune, and their ranges."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Integral
from typing import NamedTuple, Self

MAX_PARAMETERS = 200
_MAX_MAGNITUDE = 1e15
# A real value is rounded to this many significant digits of its range.
_SIGNIFICANT_DIGITS = 4
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE_PATTERN = re.compile(rf"(\w+)=({_NUMBER})\.\.(?!\.)({_NUMBER})(?:@({_NUMBER}))?")

type Values = dict[str, float]


def format_decimal(value: float) -> str:
    """Format `value` without an exponent, which some bots cannot parse."""
    return format(Decimal(repr(value)), "f")


class Parameter(NamedTuple):
    """A named range and a start value. It is an integer parameter if both ends are integers."""

    name: str
    low: float
    high: float
    start: float

    @classmethod
    def from_range(cls, name: str, bounds: Sequence[float], default: float | None = None) -> Self:
        """Validate `(low, high[, start])`. The start defaults to `default`, or else the middle."""
        if not name.isidentifier():
            raise ValueError(f"a parameter's name must be an identifier such as x_2, got {name!r}")
        if len(bounds) not in (2, 3) or not all(abs(bound) <= _MAX_MAGNITUDE for bound in bounds):
            raise ValueError(
                f"{name} needs (low, high) or (low, high, start), with magnitudes up to "
                f"{_MAX_MAGNITUDE:g}; got {tuple(bounds)}"
            )
        number_type = int if all(isinstance(end, Integral) for end in bounds[:2]) else float
        low, high = map(number_type, bounds[:2])
        if not high - low > 1 / _MAX_MAGNITUDE:
            raise ValueError(f"{name}={low}..{high} is empty: give the lower end first")
        start = bounds[2] if len(bounds) == 3 else default
        if start is not None and low <= start <= high and number_type(start) == start:
            return cls(name, low, high, number_type(start))
        if len(bounds) == 3:
            raise ValueError(f"{name} cannot start at {start}, which is not in {low}..{high}")
        return cls(name, low, high, cls(name, low, high, low).denormalize(0.5))

    @property
    def is_integer(self) -> bool:
        """True if it takes only integer values."""
        return isinstance(self.low, int)

    def normalize(self, value: float) -> float:
        """Map `value` from the range to [0, 1]."""
        return (value - self.low) / (self.high - self.low)

    def denormalize(self, fraction: float, dither: float = 0.5) -> float:
        """Map `fraction` to a rounded value. A uniform `dither` rounds an integer without bias."""
        span = self.high - self.low
        exact = self.low + fraction * span
        if self.is_integer:
            value: float = math.floor(exact + dither)
        else:
            # Adding 0.0 turns -0.0 into 0.0.
            value = round(exact, _SIGNIFICANT_DIGITS - math.ceil(math.log10(span))) + 0.0
        return min(max(value, self.low), self.high)

    def __str__(self) -> str:
        return f"{self.name}={format_decimal(self.low)}..{format_decimal(self.high)}"


def parse_ranges(arguments: Iterable[str]) -> dict[str, list[float]]:
    """Parse arguments such as `x=0.0..10.0` and `y=1..20@5`."""
    ranges: dict[str, list[float]] = {}
    for argument in arguments:
        if not (match := _RANGE_PATTERN.fullmatch("".join(argument.split()))):
            raise ValueError(
                f"cannot parse the range {argument!r}: expected x=0.0..10.0 for a real or y=1..20 "
                "for an integer, after the player in quotes"
            )
        name, *numbers = filter(None, match.groups())
        if name in ranges:
            raise ValueError(f"{name} has two ranges")
        ranges[name] = [
            int(text) if text.lstrip("+-").isdigit() else float(text) for text in numbers
        ]
    return ranges
