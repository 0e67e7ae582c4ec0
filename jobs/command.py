"""spark-submit jobs/command.py takes any of driftcat's commands, with its arguments."""

from driftcat.cli.main import main
from driftcat.runtime.yarn import reporting_mistakes

if __name__ == "__main__":
    with reporting_mistakes():
        main()
