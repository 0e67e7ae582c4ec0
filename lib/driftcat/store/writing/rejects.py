"""Keeping removed articles out of `rejects`."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def without_removed(rejects: DataFrame, removed: DataFrame) -> DataFrame:
    """A record too broken to show its id loses its text if any of its fields could be a removed id."""
    kept = rejects.join(removed.select("id"), "id", "left_anti")
    fields = F.explode(F.split("raw", r'["\t,;|{}]')).alias("field")
    nameless = kept.where(F.col("id").isNull()).select("source", "position", fields)
    matches = nameless.join(removed, F.btrim("field", F.lit(": '\r\n")) == removed["id"], "left_semi")
    marked = kept.join(
        matches.selectExpr("source", "position", "true AS hidden").distinct(), ["source", "position"], "left"
    )
    return marked.withColumn("raw", F.when(F.col("hidden"), "").otherwise(F.col("raw"))).drop("hidden")
