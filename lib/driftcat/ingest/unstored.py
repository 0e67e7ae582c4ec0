"""Getting articles that are not in the store ready for its models."""

from collections.abc import Callable

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.ingest.tokenising import with_tokens
from driftcat.runtime.releases import is_connect
from driftcat.scoring.encoding import encoding_with
from driftcat.settings import Settings
from driftcat.store.encoder import stored_encoder
from driftcat.store.snapshot import Snapshot


def for_models(
    articles: DataFrame, snapshot: Snapshot, settings: Settings
) -> tuple[DataFrame, Callable[[DataFrame], DataFrame]]:
    """The rows of `id`, `date`, `year`, `title` and `text`, and what tokenises and encodes any part of them."""
    encode = None
    if encoder := stored_encoder(snapshot):
        articles, encode = _spread(articles), encoding_with(encoder, articles.sparkSession)

    def prepare(frame: DataFrame) -> DataFrame:
        tokenised = with_tokens(frame, settings.method_text)
        return encode(tokenised) if encode else tokenised

    return articles, prepare


def _spread(articles: DataFrame) -> DataFrame:
    """Encoding is slow enough to be worth spreading even one small file over every core. Ranges keep the order."""
    if is_connect(articles):
        # It does not tell how many cores there are, so the input's own partitions stand.
        return articles
    tasks = max(articles.sparkSession.sparkContext.defaultParallelism, articles.rdd.getNumPartitions())
    placed = articles.withColumn("place", F.monotonically_increasing_id())
    return placed.repartitionByRange(tasks, "place").sortWithinPartitions("place")
