import click

from driftcat.cli.evaluate import evaluate
from driftcat.cli.explain import explain
from driftcat.cli.label_next import label_next
from driftcat.cli.predict import predict
from driftcat.cli.reading import export, sample
from driftcat.cli.report import report
from driftcat.cli.score import score
from driftcat.cli.serve import serve
from driftcat.cli.status import status
from driftcat.cli.writing import maintain, reindex, remove, rollback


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
