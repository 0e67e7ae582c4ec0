"""One page on what drifted in a store, and on how sure its models are."""

from pathlib import Path

from driftcat.report.ageing import ageing
from driftcat.report.attention import describe_jumps, findings, other_warnings, verdict
from driftcat.report.drift_facts import MOST_PROFILES, DriftFacts
from driftcat.report.drift_plots import ageing_plot, articles_plot, quality_plot
from driftcat.report.moves import moved_terms
from driftcat.report.page import write_page
from driftcat.report.profiles import profiles
from driftcat.report.quality import evidence_for, quality_by_model, quality_by_year
from driftcat.report.shares import branch_rows, shares_by_month

MOVES = 20


def write_drift_page(facts: DriftFacts, path: Path) -> None:
    models, stretches = quality_by_model(facts), quality_by_year(facts)
    aged = facts.counts and ageing(facts.counts, facts.run.settings["papers"]["dominance"])
    measured = next((model for model in reversed(models) if model.confusion.articles), None)
    is_summed_up = facts.taxonomy or len(facts.categories) > MOST_PROFILES
    write_page(
        "drift.html",
        path,
        title="Drift report",
        facts=facts,
        verdict=verdict(facts, models[-1]),
        findings=findings(facts, models),
        models=models,
        measured=measured,
        month_shares=shares_by_month(facts),
        describe_jumps=describe_jumps,
        other_warnings=other_warnings,
        branches=branch_rows(facts, models[-1], measured) if is_summed_up else [],
        stretches=stretches,
        evidence_for=evidence_for,
        profiles=profiles(facts),
        moves=moved_terms(facts.filed, MOVES),
        ageing=aged,
        ageing_plot=aged and ageing_plot(aged),
        articles_plot=articles_plot(facts),
        quality_plot=quality_plot(stretches),
    )
