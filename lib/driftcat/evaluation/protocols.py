"""The experiments of each protocol."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from driftcat.evaluation import variants
from driftcat.evaluation.corpus import Draw
from driftcat.evaluation.variants import REFERENCES, Variant
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.evaluation import EvaluateSettings
from driftcat.settings.methods import METHODS

USUAL_NEW_LABELS = 50


class Experiment(NamedTuple):
    """One fit and its test. `x` is its place on the study's axis: a distance, rounds, a size or a year."""

    study: str
    variant: Variant
    seed: int
    draw: Draw
    x: int = 0


def plan(years: Sequence[int], settings: Settings) -> list[Experiment]:
    """Every experiment that the settings ask for, on a corpus with these years in rising order."""
    options = settings.evaluate
    protocol = {"2015": _paper_2015, "2014": _paper_2014, "rolling": _rolling}[options.protocol]
    seeds = range(settings.seed, settings.seed + options.seeds)
    return [
        experiment
        for experiment in protocol(tuple(years), seeds, options)
        if experiment.study in options.studies and experiment.variant.method in options.methods
    ]


def new_labels(options: EvaluateSettings) -> int:
    usual = 0 if options.protocol == "2014" else USUAL_NEW_LABELS
    return usual if options.new_labels is None else options.new_labels


def _paper_2015(years: tuple[int, ...], seeds: range, options: EvaluateSettings) -> Iterator[Experiment]:
    def experiment(
        study: str, variant: Variant, seed: int, year: int, sources: Sequence[int], x: int = 0
    ) -> Experiment:
        share = None if variant.true_labels else options.labelled_share / (1 - options.test_share)
        others = tuple(source for source in sources if source != year)
        draw = Draw(others, Period(year, year), new_labels(options), share, unlabelled=True)
        return Experiment(study, variant, seed, draw, x)

    table = (*variants.TABLE_2015.values(), *REFERENCES)
    tested = _spaced(years, options.test_years)
    for seed in seeds:
        for year in tested:
            yield from (experiment("table", variant, seed, year, years) for variant in table)
            with_lda = (variants.TBTL, variants.TRUE_LABELS, *variants.WITHOUT_LDA, *REFERENCES)
            yield from (experiment("lda", variant, seed, year, years) for variant in with_lda)
    for year in _spaced(tested, options.figure_years):
        for source in tested:
            for variant in (*table, variants.TRUE_LABELS):
                yield experiment("distance", variant, seeds[0], year, [source], year - source)
        for rounds in options.rounds:
            for variant in (variant for variant in table if not variant.name.endswith("/wo")):
                boosts = variant.method in METHODS and METHODS[variant.method].vote
                limited = variant.but(variant.name, rounds=rounds) if boosts else variant
                yield experiment("rounds", limited, seeds[0], year, years, rounds)


def _paper_2014(years: tuple[int, ...], seeds: range, options: EvaluateSettings) -> Iterator[Experiment]:
    trained = years[: max(1, min(options.training_years, len(years) // 2))]
    later = years[len(trained) :]
    far = [year for year in later if year <= trained[-1] + options.far_years]
    targets = [Period(trained[0], trained[-1]), *(Period(year, year) for year in sorted({*later[:1], *far[-1:]}))]
    studies = {
        "table": variants.TABLE_2014,
        "contrasts": variants.CONTRASTS,
        "learners": (variants.TTS, *variants.OTHER_LEARNERS),
    }
    for target in targets:
        draw = Draw(trained, target, new_labels(options), size=options.training_size)
        for study, compared in studies.items():
            yield from (
                Experiment(study, variant, seed, draw) for seed in seeds for variant in (*compared, *REFERENCES)
            )
        for size in options.sizes:
            for variant in (*variants.TABLE_2014, *REFERENCES):
                yield Experiment("size", variant, seeds[0], draw._replace(size=size), size)


def _rolling(years: tuple[int, ...], seeds: range, options: EvaluateSettings) -> Iterator[Experiment]:
    stops = _spaced(years, max(2, options.test_years))
    for place, last in enumerate(stops):
        for year in stops[place + 1 :]:
            draw = Draw(years[: years.index(last) + 1], Period(year, year), new_labels(options))
            yield from (
                Experiment("table", variant, seed, draw, last) for seed in seeds for variant in variants.ROLLING
            )


def _spaced(years: tuple[int, ...], count: int) -> tuple[int, ...]:
    """At most `count` of the years, evenly spaced and ending with the last."""
    places = np.unique(np.round(np.linspace(len(years) - 1, 0, min(count, len(years)))).astype(int))
    return tuple(years[place] for place in places)
