"""What a Spark user would write, for speed.py to time: `spark_peers.py start|count STORE`."""

import os
import sys
import time

import pyspark
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from driftcat.runtime.jars import delta_jars
from driftcat.runtime.releases import release_of


def start(store):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.jars": ",".join(map(str, delta_jars(release_of(pyspark.__version__)))),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.shuffle.partitions": "2",
        "spark.ui.enabled": "false",
    }
    SparkSession.builder.config(map=settings).getOrCreate().read.format("delta").load(f"{store}/files").collect()


def count(store):
    from driftcat.runtime.job_settings import job_settings
    from driftcat.runtime.session import start_spark
    from driftcat.training.term_counts import count_terms, summed

    spark = start_spark()
    with job_settings(spark):
        articles, labels = (spark.read.format("delta").load(f"{store}/{name}") for name in ("articles", "labels"))
        articles = articles.join(labels, "id", "left_semi").select("id", "tokens", "year").cache()
        labelled = articles.join(labels.select("id", "category"), "id")
        term = F.explode(F.array_distinct(F.split(F.translate("tokens", "\t", " "), " "))).alias("term")
        exploded = labelled.select(term, "category", "year").where("term != ''").groupBy("term", "category", "year")
        ways = {
            "explode and groupBy": exploded.agg(F.count("*").alias("documents")),
            "driftcat": summed(count_terms(articles, labels)),
        }
        print(f"Term counts of {labelled.count():,} labelled articles, best of three")
        for name, counts in ways.items():
            seconds = []
            for _ in range(3):
                started = time.perf_counter()
                checksum = counts.agg(F.bit_xor(F.xxhash64(*counts.columns))).first()[0]
                seconds.append(time.perf_counter() - started)
            print(f"{name:<52}{min(seconds):8.1f} s, checksum {checksum}")


if __name__ == "__main__":
    {"start": start, "count": count}[sys.argv[1]](sys.argv[2])
