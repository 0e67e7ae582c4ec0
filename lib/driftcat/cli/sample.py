import logging

import click

from driftcat.cli.shared.options import Invocation, command, table_output_option

log = logging.getLogger(__name__)


@command
@table_output_option
@click.option("--all-labelled", is_flag=True, help="Label the last years too, as `evaluate` needs.")
def sample(call: Invocation, output: str, all_labelled: bool) -> None:
    """Write a small made-up archive to try driftcat on."""
    import pyarrow as pa

    from driftcat.sample import sample_articles
    from driftcat.writers.local import write_table

    articles = sample_articles(call.settings.seed, all_labelled=all_labelled)
    write_table(pa.Table.from_pylist(articles), output)
    log.info("%s", f"Wrote {len(articles):,} made-up articles to {output}")
