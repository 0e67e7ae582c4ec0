"""The few sentences that open the drift report."""

from collections.abc import Iterator
from typing import NamedTuple

from driftcat.errors import named
from driftcat.monitoring.months import LATEST_MONTHS, Month
from driftcat.monitoring.new_subjects import is_subject_warning
from driftcat.report.drift_facts import DriftFacts
from driftcat.report.quality import Quality
from driftcat.store.runs import Run
from driftcat.training.checks.chance import near_chance_warnings

SURE = 0.7
WEAK_F = 0.4
FEWEST_TO_CALL_WEAK = 10
MOST_NAMED = 4
# Smaller shares of a period, or of the archive, are not worth a sentence.
NOTABLE_SHARE = 0.02
DOUBTFUL_SHARE = 0.25
NOTABLE_FALL = 0.05


class Finding(NamedTuple):
    # The id of the section that has the details.
    section: str
    text: str


def verdict(facts: DriftFacts, newest: Quality) -> str:
    """How far to trust the newest categories."""
    model, confusion, sentences = f"The model of {newest.years}", newest.confusion, []
    if f := confusion.macro_f:
        sentences.append(
            f"{model} has a macro-F of {f.value:.2f}, with a 95% interval from {f.low:.2f} to "
            f"{f.high:.2f}, on {confusion.articles:,} held-out labels that cover {confusion.coverage} categories."
        )
        sentences += [f"Its micro-F is {confusion.micro_f}."] * facts.multi_label
    # Held-out labels say nothing of a subject that none of them is about.
    if newest.estimate is not None and (not f or facts.subjects):
        ends = newest.estimate_range
        sentences.append(
            f"{'It' if f else model} expects {'its likeliest category ' * facts.multi_label}to be right "
            f"{newest.estimate:.0%} of the time{f' (between {ends.low:.0%} and {ends.high:.0%})' if ends else ''}: "
            f"an estimate made without labels{', which allows for the new subjects' * bool(facts.subjects)}."
        )
    return " ".join(sentences) or f"{model} has not been measured."


def findings(facts: DriftFacts, models: list[Quality]) -> list[Finding]:
    """What needs attention, the most urgent first."""
    return [
        *_of_runs(facts),
        *(Finding("subjects", subject.describe(facts.taxonomy.name)) for subject in facts.subjects),
        *(Finding("months", describe_jumps(facts, month)) for month in facts.months[-LATEST_MONTHS:] if month.jumps),
        *_of_evidence(models),
        *_of_newest(models),
        *_of_categories(facts, models),
    ]


def describe_jumps(facts: DriftFacts, month: Month) -> str:
    jumps = [jump.describe(jump.category and facts.taxonomy.name(jump.category)) for jump in month.jumps]
    return f"In {month.month} {_first_few(jumps)}."


def other_warnings(run: Run) -> list[str]:
    """New subjects have a place of their own, where they are up to date."""
    return [warning for warning in run.warnings if not is_subject_warning(warning)]


def _first_few(items: list[str]) -> str:
    return "; ".join(items[:MOST_NAMED]) + f"; and {len(items) - MOST_NAMED:,} more" * (len(items) > MOST_NAMED)


def _of_runs(facts: DriftFacts) -> Iterator[Finding]:
    run = facts.run
    if run.outcome != "complete":
        yield Finding("runs", f"Run {run.run} failed, so the categories are still those of the run before it.")
    if run.held_back:
        sources = named(sorted({batch["source"] for batch in run.held_back}))
        yield Finding("runs", f"The labels in {sources} are held back. They train no model until reindex --accept.")
    if rejected := run.counts.get("rejected"):
        yield Finding(
            "runs", f"Run {run.run} rejected {rejected:,} of the {run.counts['read']:,} records that it read."
        )
    near_chance = near_chance_warnings(run.models)
    yield from (Finding("quality", warning) for warning in near_chance)
    if warnings := [warning for warning in other_warnings(run) if warning not in near_chance]:
        others = f" It gave {len(warnings)} warnings in all." if len(warnings) > 1 else ""
        yield Finding("runs", f"Run {run.run} warned: {warnings[0]}{others}")


def _of_evidence(models: list[Quality]) -> Iterator[Finding]:
    total = sum(model.predictions for model in models)
    unchecked = [
        model
        for model in models
        if not model.has_enough_labels and (model.predictions > NOTABLE_SHARE * total or model is models[-1])
    ]
    if unchecked := [model for model in unchecked if model.predictions]:
        years = ", ".join(str(model.years) for model in unchecked)
        held_out = sum(model.confusion.articles for model in unchecked)
        yield Finding(
            "quality",
            f"The {sum(model.predictions for model in unchecked):,} predictions for {years} have "
            f"{'too few' if held_out else 'no'} held-out labels to check them against, so their quality is "
            f"{'uncertain' if held_out else 'not known'}. "
            "A sheet from driftcat label-next --random would both measure and improve it.",
        )


def _of_newest(models: list[Quality]) -> Iterator[Finding]:
    measured = [(model, f) for model in models if (f := model.confusion.macro_f)]
    if len(measured) > 1:
        (_, earlier), (_, latest) = measured[-2:]
        if latest.high < earlier.low and latest.value < earlier.value - NOTABLE_FALL:
            before, after = (f"{f} over {m.confusion.coverage} categories in {m.years}" for m, f in measured[-2:])
            yield Finding("quality", f"Held-out F fell from {before} to {after}.")
    newest = models[-1]
    sure = next(level.share for level in newest.levels if level.threshold == SURE)
    if sure is not None and (doubtful := 1 - sure) > DOUBTFUL_SHARE:
        yield Finding(
            "confidence", f"{doubtful:.0%} of the predictions for {newest.years} have a confidence below {SURE}."
        )
    if newest.unanswered > NOTABLE_SHARE * newest.predictions:
        yield Finding(
            "articles",
            f"{newest.unanswered:,} of the {newest.predictions:,} unlabelled articles of {newest.years} have no "
            "category, since the model knows none of their terms.",
        )


def _of_categories(facts: DriftFacts, models: list[Quality]) -> Iterator[Finding]:
    for model in [model for model in models if model.confusion.articles][-1:]:
        weak = sorted(
            (f, name)
            for name, counts in model.confusion.covered.items()
            if counts.labels >= FEWEST_TO_CALL_WEAK and (f := counts.f) and f.value < WEAK_F
        )
        if weak:
            listed = _first_few([f"{facts.taxonomy.name(name)}, with F {f}" for f, name in weak])
            yield Finding("categories", f"In {model.years} the model does poorly on {listed}.")
