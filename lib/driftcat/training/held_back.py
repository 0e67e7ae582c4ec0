"""A run's record of the batches of labels that are stored but train nothing."""

from collections import defaultdict
from collections.abc import Mapping

from driftcat.errors import named
from driftcat.methods.archive_counts import ArchiveCounts, Batch
from driftcat.store.runs import Run


def held_back_reasons(run: Run) -> dict[Batch, str]:
    return {Batch(entry["run"], entry["source"]): entry["reason"] for entry in run.held_back}


def hold_back(run: Run, reasons: Mapping[Batch, str]) -> None:
    run.held_back = [batch._asdict() | {"reason": reason} for batch, reason in sorted(reasons.items())]


def drop_emptied(run: Run, archive: ArchiveCounts) -> None:
    """Forget the batches whose labels have all been replaced or removed."""
    left = {
        Batch(group.run, group.held_back_source) for group in archive.label_groups if group.held_back_source is not None
    }
    hold_back(run, {batch: reason for batch, reason in held_back_reasons(run).items() if batch in left})


def held_back_warnings(run: Run) -> list[str]:
    files = defaultdict(list)
    for batch, reason in held_back_reasons(run).items():
        files[reason].append(f"{batch.source} (run {batch.run})")
    return [
        f"The labels from {named(names)} are held back, because {reason}. They stay in the store, but no model learns "
        "from them. Send the right labels, roll the run back, or use them as they are with `driftcat reindex --accept`."
        for reason, names in files.items()
    ]
