"""The tables and figures of each protocol, as data. The report draws them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from driftcat.evaluation import variants
from driftcat.evaluation.scores import AVERAGES, MACRO, MICRO, SIGNIFICANCE, compare, macro, means

REFERENCES = [variant.name for variant in variants.REFERENCES]


@dataclass(frozen=True, eq=False)
class Exhibit:
    """`table` is written as `name`.csv. The page shows or plots it, or `shown` in its place.

    `starred` holds the category and the variant of the values that differ significantly from the reference.
    """

    name: str
    title: str
    note: str
    table: pd.DataFrame
    form: Literal["table", "lines", "dots", "fit", "file only"] = "table"
    shown: pd.DataFrame | None = None
    starred: frozenset[tuple[str, str]] = frozenset()


def score_exhibits(scores: pd.DataFrame, protocol: str) -> list[Exhibit]:
    exhibits = [*{"2015": _paper_2015, "2014": _paper_2014, "rolling": _rolling}[protocol](scores), *_spread(scores)]
    return [*exhibits, Exhibit("scores", "Every score", "", scores, "file only")]


def limited(exhibit: Exhibit, categories: Collection[str]) -> Exhibit:
    """With only these categories, the largest, on the page."""
    table = exhibit.table if exhibit.shown is None else exhibit.shown
    if "category" not in table or (is_shown := table.category.isin([*categories, *AVERAGES])).all():
        return exhibit
    note = f"{exhibit.note} The {len(categories)} largest categories are shown, and the CSV has all."
    return replace(exhibit, note=note, shown=table[is_shown])


def _paper_2015(scores: pd.DataFrame) -> Iterator[Exhibit]:
    table, lda, distance, rounds = (scores[scores.study == name] for name in ("table", "lda", "distance", "rounds"))
    tbtl = variants.TBTL.name
    note = "Each test year learns from all the other years. /w is with temporal selection and /wo without."
    yield from _by_category("table-1", "Table 1: F by category", note, table, tbtl)
    yield from _dots(table[~table.variant.str.endswith("/wo")])
    note = "The same years with true labels in place of LDA's, and with neither."
    yield from _by_category("lda-labels", "LDA labels, true labels and none", note, lda, tbtl)

    note = "One training year, beside the new labels. Distance is the test year minus the training year."
    axis, references = "distance in years", distance.variant.isin(REFERENCES)
    for number, suffix, words in ((2, "/w", "with"), (3, "/wo", "without")):
        title = f"Figure {number}: F against temporal distance, {words} selection"
        yield from _lines(
            f"figure-{number}", title, note, distance[distance.variant.str.endswith(suffix) | references], axis
        )
    note = "Each point is a run of that many rounds. Learners that do not boost are level."
    yield from _lines("figure-4", "Figure 4: F against rounds", note, rounds, "rounds")
    labels = distance[distance.variant.isin([tbtl, variants.TRUE_LABELS.name]) | references]
    note = "At distance zero only the new labels train, so the two TbTL lines meet."
    yield from _lines("figure-5", "Figure 5: LDA labels against true ones", note, labels, axis)


def _paper_2014(scores: pd.DataFrame) -> Iterator[Exhibit]:
    tts = variants.TTS.name
    studies = [
        ("table", "table-5", "Table 5: F by category", "Salles weights whole documents, and TTS dependent terms.", tts),
        ("contrasts", "table-4", "Table 4: the contrast for dependent terms", "TTS with each contrast.", "Cat"),
        ("learners", "learners", "Other learners under the same weights", "The first column is TTS with kNN.", tts),
    ]
    for study, name, title, note, reference in studies:
        for tested, part in scores[scores.study == study].groupby("tested", sort=False):
            yield from _by_category(f"{name}-test-{tested}", f"{title}, tested on {tested}", note, part, reference)
        if study == "table":
            yield from _dots(scores[scores.study == study])
    for number, (tested, part) in enumerate(scores[scores.study == "size"].groupby("tested", sort=False), 5):
        title = f"Figure {number}: F against training size, tested on {tested}"
        note = "A category with fewer articles in a year gives all that it has."
        yield from _lines(f"figure-{number}", title, note, part, "articles per category and year")


def _rolling(scores: pd.DataFrame) -> Iterator[Exhibit]:
    pairs = macro(scores).groupby(["variant", "x", "tested"], sort=False).f.mean()
    summary = pairs.groupby("variant", sort=False).agg(mean="mean", worst="min").reset_index()
    if len(micro := scores[scores.category == MICRO]):
        summary["mean micro-F"] = summary.variant.map(micro.groupby("variant").f.mean())
    yield Exhibit(
        "summary", "Mean and worst macro-F", "Over every pair of last training year and later test year.", summary
    )
    for name, statistic in (("mean", "mean"), ("worst", "min")):
        table = pairs.reset_index().pivot_table("f", "x", "variant", statistic)[list(summary.variant)]
        table = table.rename_axis(index="trained up to", columns=None).reset_index()
        yield Exhibit(f"{name}-by-year", f"The {name} macro-F on later years", "", table)
    yield from _by_category("categories", "F by category", "Means over all pairs.", scores, variants.ADAPTIVE.name)
    yield from _dots(scores)
    distances = scores.assign(x=scores.tested.astype(int) - scores.x)
    note = "Distance is the test year minus the last training year."
    yield from _lines("distance", "F against temporal distance", note, distances, "distance in years")


def _by_category(name: str, title: str, note: str, scores: pd.DataFrame, reference: str) -> Iterator[Exhibit]:
    if scores.empty:
        return
    table = means(scores, "category")
    others = [variant for variant in table if variant != reference and reference in table]
    # The macro average may be tested over the categories, and each of the others needs only its own rows.
    parts = dict(list(scores.groupby("category"))) | {MACRO: scores}
    tests = pd.DataFrame(
        [
            (category, reference, variant, *compare(parts[category], reference, variant, category))
            for category in table.index
            for variant in others
        ],
        columns=["category", "reference", "variant", "difference", "pairs", "p"],
    )
    starred = frozenset((test.category, test.variant) for test in tests[tests.p <= SIGNIFICANCE].itertuples())
    if others:
        note += f" A star marks a difference from {reference}, either way, by a paired t-test at p ≤ {SIGNIFICANCE}."
        yield Exhibit(f"{name}-t-tests", title, "", tests, "file only")
    yield Exhibit(name, title, note, table.reset_index(), starred=starred)


def _dots(scores: pd.DataFrame) -> Iterator[Exhibit]:
    if not scores.empty:
        table = _references_first(means(scores, "category")).drop(list(AVERAGES), errors="ignore").reset_index()
        yield Exhibit("category-plot", "The categories side by side", "Means over all test years.", table, "dots")


def _lines(name: str, title: str, note: str, scores: pd.DataFrame, axis: str) -> Iterator[Exhibit]:
    if not scores.empty:
        yield Exhibit(
            name, title, note, _references_first(means(macro(scores), "x")).rename_axis(axis).reset_index(), "lines"
        )


def _references_first(table: pd.DataFrame) -> pd.DataFrame:
    """They then have the same colours in every plot."""
    return table.sort_index(axis="columns", key=lambda names: ~names.isin(REFERENCES), kind="stable")


def _spread(scores: pd.DataFrame) -> Iterator[Exhibit]:
    tables = macro(scores[scores.study.isin(["table", "lda", "contrasts", "learners"])])
    if not tables.empty:
        by_seed = tables.groupby(["variant", "seed"], sort=False).f.mean().groupby("variant", sort=False)
        spread = by_seed.agg(seeds="count", mean="mean", deviation="std", lowest="min", highest="max").reset_index()
        yield Exhibit("seeds", "Spread over seeds", "Macro-F, averaged over the test years of each split.", spread)
