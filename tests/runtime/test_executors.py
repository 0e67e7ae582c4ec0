import pytest

from driftcat.errors import SetupError
from driftcat.runtime import executors
from driftcat.runtime.executors import CODE, check_same, map_in_arrow, package_versions
from driftcat.runtime.job_settings import job_settings

DRIVER = {"python": "3.11", "driftcat": "0.1.0", "sudachidict-core": "20261015", CODE: "aaa"}


def test_every_difference_is_named_and_nothing_else():
    with pytest.raises(SetupError) as raised:
        check_same(DRIVER, {"python": "3.11", "sudachidict-core": "20200101", CODE: "aaa"})
    assert "driftcat is missing there and 0.1.0 on the driver" in str(raised.value)
    assert "sudachidict-core is 20200101 there and 20261015 on the driver" in str(raised.value)
    assert "python" not in str(raised.value)


def test_another_build_of_the_same_version_is_refused():
    with pytest.raises(SetupError, match="driftcat's code is bbb there"):
        check_same(DRIVER, DRIVER | {CODE: "bbb"})


def test_a_run_records_the_dictionary_and_the_interpreter():
    assert {"python", "driftcat", "sudachipy", "sudachidict-core"} <= package_versions().keys()


def test_a_task_refuses_an_executor_that_joined_late_and_differs(spark, monkeypatch):
    driver = executors.installed()
    monkeypatch.setattr(executors, "_is_local", lambda _: False)
    assert map_in_arrow(spark.range(3), lambda batches: batches, "id long").count() == 3
    # Only in this process: the worker imports its own.
    with monkeypatch.context() as patched:
        patched.setattr(executors, "installed", lambda _: driver | {"sudachidict-core": "20990101"})
        task = executors.checked(spark, lambda batches: batches)
    refused = pytest.raises(SetupError, match=r"^An executor differs .* and 20990101 on the driver")
    with refused, job_settings(spark):
        spark.range(3).mapInArrow(task, "id long").count()
