import click

from driftcat.cli.shared.messages import log_run
from driftcat.cli.shared.options import Invocation, command, store_option


@command
@click.option("--to", required=True, type=int, metavar="RUN", help="The last run to keep; `status` lists runs.")
@store_option
@click.option("--restore-removed", is_flag=True, help="Also bring back the articles that were removed since.")
def rollback(call: Invocation, to: int, store: str, restore_removed: bool) -> None:
    """Undo the runs after RUN."""
    with call.launching_jvm_for(store):
        from driftcat.commands import rollback as job

    run = job.rollback(call.store(store), to, restore_removed)
    changed = run.counts.get("changed_categories")
    effect = "" if changed is None else f"; {changed:,} published categories changed"
    log_run(run, f"The store is as run {to} left it{effect}.")
