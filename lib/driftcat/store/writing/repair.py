"""Setting damaged derived tables aside, so that `reindex --full` can build them again."""

from driftcat.runtime.threads import side_by_side
from driftcat.store.damage import DamageError
from driftcat.store.runs import timestamp
from driftcat.store.schemas import DERIVED
from driftcat.store.snapshot import Snapshot
from driftcat.store.writing.transaction import Transaction


def damage_in(snapshot: Snapshot, name: str) -> DamageError | None:
    """Reads the whole table."""
    try:
        with snapshot.store.naming_unreadable_files():
            if snapshot.has(name):
                snapshot.store.data_files(name, snapshot.store.newest_version(name) or 0)
                snapshot.table(name).write.format("noop").mode("overwrite").save()
    except DamageError as damage:
        return damage
    return None


def forget_damaged_tables(working: Transaction) -> None:
    """The run then goes on as if they had never been written."""
    found = filter(None, side_by_side(working.spark, lambda name: damage_in(working.before, name), DERIVED))
    forgotten = set()
    for damage in found:
        working.warn(f"Rebuilt `{damage.table}`, since {damage.cause}.")
        forgotten.add(damage.table)
        if damage.is_in_log:
            working.discard_log(damage.table)
            # Its versions start again from 0, so no earlier run names the right one.
            working.run.vacuumed_until = timestamp()
    # Rejects come back only by reading their files again.
    if forgotten & {"files", "rejects"}:
        forgotten |= {"files", "rejects"}
    for run in (working.before.run, working.run):
        run.tables = {name: version for name, version in run.tables.items() if name not in forgotten}
        if forgotten & {"models", "held_out"}:
            run.models = []
        if "encoder" in forgotten:
            run.versions = run.versions | {"encoder": None}
