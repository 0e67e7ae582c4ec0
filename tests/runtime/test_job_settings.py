from driftcat.runtime.delta import ROWS_PER_FILE, files_of_at_most
from driftcat.runtime.job_settings import job_settings


def test_a_job_that_joins_another_leaves_the_limit_of_its_write(spark):
    with job_settings(spark), files_of_at_most(spark, 5), job_settings(spark):
        assert spark.conf.get(ROWS_PER_FILE) == "5"
    assert spark.conf.get(ROWS_PER_FILE) == "0"
