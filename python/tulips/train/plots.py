"""PNG plots of the losses and the rating against training time."""

import io

import numpy as np
from matplotlib.figure import Figure

from tulips.train.gating import RATING_NODES
from tulips.train.history import History


def plot_losses(history: History) -> bytes:
    figure, rows = Figure(figsize=(7, 5)), history.metrics
    minutes = [row.minutes for row in rows]
    labels = {"value": "value: squared error", "policy": "policy: cross-entropy"}
    for axes, (head, label) in zip(figure.subplots(2, sharex=True), labels.items(), strict=True):
        for name, prefix in (("held out", "held_out_"), ("training", "")):
            losses = [getattr(row, f"{prefix}{head}_loss") for row in rows]
            axes.plot(minutes, losses, ".-", markersize=3, label=name)
        axes.set_ylabel(label)
        axes.legend(loc="upper right")
    return _render_png(figure)


def plot_strength(history: History) -> bytes:
    figure = Figure(figsize=(7, 4))
    axes = figure.subplots()
    rows = [
        (row.minutes, row.elo, row.low, row.high, row.promoted) for row in history.rated_metrics
    ]
    minutes, elo, low, high, promoted = np.array(rows, float).T
    axes.errorbar(minutes, elo, (elo - low, high - elo), fmt=".-", label="latest, 95% interval")
    axes.plot(minutes[promoted > 0], elo[promoted > 0], "o", label="promoted")
    axes.set_ylabel(f"Elo at {RATING_NODES} nodes, on the scale of bot:elo=")
    axes.legend(loc="lower right")
    if history.ratings:
        chained, points = axes.twinx(), [(row.minutes, row.elo) for row in history.ratings]
        chained.plot(*zip(*points, strict=True), "k.:")
        chained.set_ylabel("dotted: Elo above the first network")
    return _render_png(figure)


def _render_png(figure: Figure) -> bytes:
    # Fixed margins draw the figure once, where a layout engine draws it twice.
    figure.subplots_adjust(left=0.13, right=0.9, bottom=0.13, top=0.96)
    figure.supxlabel("minutes of training")
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=120)
    return image.getvalue()
