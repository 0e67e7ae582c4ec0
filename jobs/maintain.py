"""spark-submit jobs/maintain.py takes the arguments of `driftcat maintain`."""

from driftcat.cli.maintain import maintain
from driftcat.runtime.yarn import reporting_mistakes

if __name__ == "__main__":
    with reporting_mistakes():
        maintain()
