from driftcat.cli.shared.messages import log_run
from driftcat.cli.shared.options import Invocation, command, store_option


@command
@store_option
def maintain(call: Invocation, store: str) -> None:
    """Compact the tables, and delete files that are past retention."""
    with call.launching_jvm_for(store):
        from driftcat.commands import maintain as maintenance

    log_run(maintenance.maintain(call.store(store), call.overrides), "Compacted and vacuumed.")
