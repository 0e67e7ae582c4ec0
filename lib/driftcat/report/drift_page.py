"""One page on what drifted in a store, and on how sure its models are."""

from pathlib import Path

from driftcat.report.ageing import ageing
from driftcat.report.attention import findings, verdict
from driftcat.report.drift_facts import DriftFacts
from driftcat.report.drift_plots import ageing_plot, articles_plot, quality_plot
from driftcat.report.moves import moved_terms
from driftcat.report.page import write_page
from driftcat.report.profiles import profiles
from driftcat.report.quality import evidence_for, quality_by_model, quality_by_year

MOVES = 20


def write_drift_page(facts: DriftFacts, path: Path) -> None:
    models, stretches = quality_by_model(facts), quality_by_year(facts)
    aged = ageing(facts.counts, facts.run.settings["papers"]["dominance"])
    write_page(
        "drift.html",
        path,
        title="Drift report",
        facts=facts,
        verdict=verdict(models[-1]),
        findings=findings(facts, models),
        models=models,
        measured=next((model for model in reversed(models) if model.confusion.articles), None),
        stretches=stretches,
        evidence_for=evidence_for,
        profiles=profiles(facts),
        moves=moved_terms(facts.counts, MOVES),
        ageing=aged,
        ageing_plot=aged and ageing_plot(aged),
        articles_plot=articles_plot(facts),
        quality_plot=quality_plot(stretches),
    )
