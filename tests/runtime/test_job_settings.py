from driftcat.runtime.delta import ROWS_PER_FILE, files_of_at_most
from driftcat.runtime.job_settings import job_settings


def test_the_limit_of_a_write_outlasts_a_job_that_joins_and_the_callers_comes_back(spark):
    session = spark.newSession()
    session.conf.set(ROWS_PER_FILE, 7)
    with job_settings(session):
        assert session.conf.get(ROWS_PER_FILE) == "0"
        with files_of_at_most(session, 5), job_settings(session):
            assert session.conf.get(ROWS_PER_FILE) == "5"
    assert session.conf.get(ROWS_PER_FILE) == "7"
