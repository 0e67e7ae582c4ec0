"""spark-submit jobs/reindex.py takes the arguments of `driftcat reindex`."""

from driftcat.cli.reindex import reindex

if __name__ == "__main__":
    reindex()
