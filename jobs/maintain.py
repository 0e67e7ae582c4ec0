"""spark-submit jobs/maintain.py takes the arguments of `driftcat maintain`."""

from driftcat.cli.maintain import maintain

if __name__ == "__main__":
    maintain()
