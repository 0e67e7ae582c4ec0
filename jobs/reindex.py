"""spark-submit jobs/reindex.py takes the arguments of `driftcat reindex`."""

from driftcat.cli.reindex import reindex
from driftcat.runtime.yarn import reporting_mistakes

if __name__ == "__main__":
    with reporting_mistakes():
        reindex()
