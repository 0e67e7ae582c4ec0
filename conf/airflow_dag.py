"""The nightly job for Airflow 3.4. Set the paths, and copy this file into the DAGs folder."""

import subprocess
from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, task
from airflow.sdk.exceptions import AirflowFailException

# On a cluster, DRIFTCAT is the ./submit line of docs/cluster.md, ending in jobs/command.py.
# FOLDER is then the bundle's folder, which the paths in that line are relative to.
DRIFTCAT = ["/opt/driftcat/.venv/bin/driftcat"]
FOLDER = "/opt/driftcat"
FEED = "/srv/archive/incoming"
STORE = "/srv/archive/store"
SUNDAY = 7


def driftcat(*arguments: str) -> None:
    command = [*DRIFTCAT, *arguments, "--store", STORE]
    with subprocess.Popen(command, cwd=FOLDER, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        for line in job.stdout:
            print(line, end="")
    if job.returncode == 2:
        # This fails with no retry. A second run would only warn of a file that was set aside, and end green.
        raise AirflowFailException("driftcat found a mistake in its input or settings. The log above names it.")
    if job.returncode:
        raise subprocess.CalledProcessError(job.returncode, command)


with DAG(
    "driftcat",
    schedule="30 2 * * *",
    start_date=datetime(2027, 1, 1, tzinfo=UTC),
    # A run takes in everything that is new, so missed nights need no runs of their own.
    catchup=False,
    max_active_runs=1,
    # Repeating a run that was killed is safe.
    default_args={"retries": 1, "retry_delay": timedelta(minutes=10)},
):

    @task
    def reindex() -> None:
        driftcat("reindex", FEED)

    @task
    def maintain() -> None:
        if datetime.now(UTC).isoweekday() == SUNDAY:
            driftcat("maintain")

    reindex() >> maintain()
