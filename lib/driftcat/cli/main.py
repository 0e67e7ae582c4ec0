import click

from driftcat.cli.evaluate import evaluate
from driftcat.cli.explain import explain
from driftcat.cli.export import export
from driftcat.cli.label_next import label_next
from driftcat.cli.maintain import maintain
from driftcat.cli.predict import predict
from driftcat.cli.reindex import reindex
from driftcat.cli.remove import remove
from driftcat.cli.report import report
from driftcat.cli.rollback import rollback
from driftcat.cli.sample import sample
from driftcat.cli.score import score
from driftcat.cli.serve import serve
from driftcat.cli.status import status


@click.group(
    commands=[
        sample,
        reindex,
        predict,
        export,
        status,
        score,
        evaluate,
        report,
        label_next,
        explain,
        remove,
        rollback,
        maintain,
        serve,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="driftcat")
def main() -> None:
    """Keep a dated archive of Japanese or English articles categorised while its language drifts."""
