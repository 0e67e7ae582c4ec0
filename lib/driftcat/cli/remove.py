import click

from driftcat.cli.shared.messages import log_run
from driftcat.cli.shared.options import Invocation, Location, check_inputs, command, store_option


@command
@click.argument("ids_file", type=Location())
@store_option
def remove(call: Invocation, ids_file: str, store: str) -> None:
    """Take the articles listed in IDS_FILE out, and keep them out.

    IDS_FILE has one id on each line, or is a table with an id column.
    """
    check_inputs([ids_file])
    with call.launching_jvm_for(store):
        from driftcat.commands import remove as removal

    run = removal.remove(call.store(store), ids_file)
    log_run(run, f"{run.counts['removed']:,} articles removed.")
