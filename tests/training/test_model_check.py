from dataclasses import replace

import numpy as np

from driftcat.methods import method_named
from support import ARCHIVE, by_id, driftcat, published, write_jsonl


def test_a_clearly_worse_model_does_not_replace_the_current_one(store, tmp_path, monkeypatch):
    def always_wrong(training, *arguments):
        for fit in method_named("adaptive")(training, *arguments):
            wrong = np.mod(training.labels[fit.held_out.rows] + 1, len(training.categories))
            yield replace(fit, held_out=replace(fit.held_out, labels=wrong))

    monkeypatch.setattr("driftcat.training.fitting.method_named", lambda _: always_wrong)
    before = by_id(store, "predictions", "category", "confidence")
    labelled = [article | {"id": f"copy-{article['id']}"} for article in ARCHIVE[-260:] if article["category"]]
    result = driftcat("reindex", write_jsonl(tmp_path / "labels.jsonl", labelled), "--store", store)

    assert "Kept the old model of 2024-2025" in result.stderr
    assert by_id(store, "predictions", "category", "confidence") == before
    newest = published(store).run.models[-1]
    assert (newest.fitted_run, newest.checked_run) == (1, 2)
