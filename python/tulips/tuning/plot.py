"""The plot of each parameter's trajectory."""

import io
import math
from collections.abc import Sequence

from tulips.tuning.parameters import Parameter, Values

# The ratio of rows to columns in the grid of subplots.
_GRID_ASPECT = 4


def render_trajectory_png(
    parameters: Sequence[Parameter], trajectory: Sequence[tuple[int, Values]], best: Values
) -> bytes:
    """Plot each parameter against the number of games, with its `best` value as a dashed line."""
    from matplotlib.figure import Figure

    column_count = math.ceil(math.sqrt(len(parameters) / _GRID_ASPECT))
    row_count = math.ceil(len(parameters) / column_count)
    figure = Figure(figsize=(1 + 6 * column_count, 1 + 2 * row_count), layout="constrained")
    game_counts = [game_count for game_count, _ in trajectory]
    for index, parameter in enumerate(parameters, 1):
        name, low, high, _ = parameter
        axes = figure.add_subplot(row_count, column_count, index)
        axes.plot(game_counts, [values[name] for _, values in trajectory])
        axes.axhline(best[name], color="C1", linestyle="--", label=f"best: {best[name]:g}")
        margin = (high - low) / 30
        axes.set(ylabel=name, ylim=(low - margin, high + margin))
        axes.locator_params(axis="y", integer=parameter.is_integer)
        axes.grid(alpha=0.3)
        axes.legend()
    figure.supxlabel("games")
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return image.getvalue()
