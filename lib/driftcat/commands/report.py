"""Writing the drift report of a store."""

from driftcat.report.gathering import gather_facts
from driftcat.store.one_file import one_file
from driftcat.store.snapshot import Snapshot


def write_report(snapshot: Snapshot, output: str) -> None:
    # Imported late: Matplotlib is slow to load.
    from driftcat.report.drift_page import write_drift_page

    with one_file(output, snapshot.store) as path:
        write_drift_page(gather_facts(snapshot), path)
