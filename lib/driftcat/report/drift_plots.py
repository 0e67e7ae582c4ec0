"""The drift report's plots. Blue is what people's labels show, and orange what a model predicts or estimates."""

from collections.abc import Callable

import matplotlib
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from driftcat.report.ageing import Ageing
from driftcat.report.drift_facts import DriftFacts
from driftcat.report.plots import COLOURS, svg
from driftcat.report.quality import Quality

BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], COLOURS[4]


def articles_plot(facts: DriftFacts) -> Markup:
    years = facts.articles.index
    labelled = pd.Series({year: facts.run.archive["years"][str(year)]["labels"] for year in years})
    published = facts.predictions[facts.predictions.is_published.astype(bool)]
    predicted = published.groupby("year").articles.sum().reindex(years, fill_value=0)
    layers = [
        (labelled, BLUE, "labelled by people"),
        (predicted, ORANGE, "predicted"),
        (facts.articles - labelled - predicted, GREY, "no category"),
    ]

    def draw(axes: Axes) -> None:
        below = np.zeros(len(years))
        for sizes, colour, name in layers:
            if (shown := sizes.to_numpy() > 0).any():
                axes.bar(years[shown], sizes[shown], bottom=below[shown], color=colour, label=name)
            below = below + sizes.to_numpy()
        axes.set(ylabel="articles", ylim=(0, 1.05 * below.max()))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        _years_along(axes, years[0], years[-1])

    return _svg(draw)


def quality_plot(stretches: list[Quality]) -> Markup:
    measured = [(*stretch.years, *f) for stretch in stretches if (f := stretch.confusion.macro_f)]
    estimated = [(np.mean(stretch.years), stretch.estimate) for stretch in stretches if not stretch.confusion.articles]
    estimated = [(year, estimate) for year, estimate in estimated if estimate is not None]

    def draw(axes: Axes) -> None:
        if measured:
            first, last, f, low, high = np.array(measured).T
            errors = np.maximum(0, [f - low, high - f])
            axes.hlines(f, first, last, color=BLUE, alpha=0.3)
            axes.errorbar((first + last) / 2, f, errors, fmt="o", color=BLUE, markersize=4, label="held-out macro-F")
        if estimated:
            name = "accuracy, estimated\nwithout labels"
            axes.plot(*np.array(estimated).T, "D", color=ORANGE, markerfacecolor="white", label=name)
        axes.set(ylim=(0, 1.03))
        _years_along(axes, stretches[0].years.first, stretches[-1].years.last)

    return _svg(draw)


def ageing_plot(ageing: Ageing) -> Markup:
    _, observed, weighting = ageing

    def draw(axes: Axes) -> None:
        distances = np.linspace(observed.distances.min(), observed.distances.max(), 401)
        axes.plot(observed.distances, observed.shares, "o", color=BLUE, markersize=3, label="observed")
        axes.plot(distances, weighting(distances), color=GREY, linewidth=1, label="weighting function")
        axes.set(xlabel="years earlier or later", ylabel="share of terms", ylim=(0, 1.05))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    return _svg(draw)


def _svg(draw: Callable[[Axes], None]) -> Markup:
    # The page enlarges a plot to its own width.
    with matplotlib.rc_context({"font.size": 8.5}):
        return svg(draw, height=2)


def _years_along(axes: Axes, first: int, last: int) -> None:
    axes.set_xlim(first - 0.7, last + 0.7)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
    axes.grid(False, axis="x")
