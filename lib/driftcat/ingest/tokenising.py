from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from driftcat.runtime.executors import map_in_arrow
from driftcat.runtime.shipping import ship
from driftcat.settings.text import TextSettings
from driftcat.text.tokenizer import tokenizer_for
from driftcat.text.user_dictionary import with_dictionary


def with_tokens(articles: DataFrame, settings: TextSettings) -> DataFrame:
    """Add `tokens`, the stored form of `title` and `text`, and `length`, their number of terms."""
    path = settings.user_dictionary
    dictionary = ship(articles.sparkSession, Path(path).read_bytes()) if path else None

    def tokenise(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        tokenizer = tokenizer_for(with_dictionary(settings, dictionary.value if dictionary else None))
        for batch in batches:
            tokens = tokenizer.tokenize_batch(batch["title"], batch["text"])
            yield batch.append_column("tokens", tokens).append_column("length", _lengths(tokens))

    schema = StructType(list(articles.schema)).add("tokens", "string").add("length", "integer")
    return map_in_arrow(articles, tokenise, schema)


def _lengths(tokens: pa.Array) -> pa.Array:
    has_title, has_body = (pc.invert(edge(tokens, "\t")).cast(pa.int32()) for edge in (pc.starts_with, pc.ends_with))
    return pc.add(pc.count_substring(tokens, " "), pc.add(has_title, has_body))
