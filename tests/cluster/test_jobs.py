"""Jobs on two executors, compared with local mode."""

import json
import re
import shutil
from importlib.metadata import version

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cluster.conftest import SETTINGS
from driftcat.store.store import Store
from made_up_encoder import write_encoder

pytestmark = pytest.mark.cluster
# These share six submissions, one of which waits a minute for a dead writer.
on_s3 = pytest.mark.long

COMPARED = ("id", "date", "category", "confidence", "model", "reason")


def answers(rows):
    rows = sorted(rows, key=lambda row: row["id"])
    assert len({row["category"] for row in rows}) > 1
    return [{name: row.get(name) for name in COMPARED} for row in rows]


def answers_in_file(content):
    return answers(map(json.loads, content.splitlines()))


def answers_in_store(folder):
    store = Store(str(folder), connect=None)
    return answers(store.arrow("predictions", store.last_run().tables["predictions"]).to_pylist())


def of_kind(events, kind):
    return [event for event in events if event["Event"].endswith(kind)]


def executors_that_ran(events, stages):
    tasks = [task for task in of_kind(events, "TaskEnd") if task["Task End Reason"]["Reason"] == "Success"]
    return {task["Task Info"]["Executor ID"] for task in tasks if task["Stage ID"] in stages}


def test_the_workers_own_python_has_no_driftcat(cluster):
    for module in ("driftcat", "sudachipy"):
        attempt = cluster.run("import", [cluster.python, "-c", f"import {module}"], cluster.folder).finish(status=1)
        assert f"No module named '{module}'" in attempt.output


@on_s3
def test_a_dead_writer_does_not_block_the_next(s3_build):
    assert "Its writer is gone" in s3_build.build.output
    assert "Run 1:" in s3_build.build.output


@on_s3
def test_a_second_writer_is_refused(s3_build):
    assert "s3a://archive/store is busy" in s3_build.second_writer.output
    assert "Traceback" not in s3_build.second_writer.output


def executors_that_tokenised(events):
    plans = of_kind(events, "SQLExecutionStart")
    queries = {str(plan["executionId"]) for plan in plans if "tokenise(" in plan["physicalPlanDescription"]}
    jobs = [job for job in of_kind(events, "JobStart") if job["Properties"].get("spark.sql.execution.id") in queries]
    stages = {stage["Stage ID"] for job in jobs for stage in job["Stage Infos"] if "MapInArrow" in str(stage)}
    return executors_that_ran(events, stages)


@on_s3
def test_both_executors_tokenise(reading, cluster):
    """A build writes other tables meanwhile, which can keep one executor busy. Nothing competes with `predict`."""
    assert 2 in [len(executors_that_tokenised(cluster.events(name))) for name in ("first-build", "reading")]


@on_s3
def test_both_executors_boost(s3_build, cluster):
    events = cluster.events("first-build")
    stages = [event["Stage Info"] for event in of_kind(events, "StageCompleted")]
    fits = {s["Stage ID"] for s in stages if s["Stage Name"].startswith("collect") and "cluster.py" in s["Stage Name"]}
    assert len(executors_that_ran(events, fits)) == 2


@on_s3
def test_compiled_code_is_kept_outside_the_environment(s3_build, cluster):
    caches = list((cluster.folder / "work").rglob("*.nbi"))
    assert caches
    assert all("numba-cache" in path.parts for path in caches)


@on_s3
def test_a_night_reads_only_the_new_file_and_frees_the_store(night, s3):
    assert "Run 2: 151 records read" in night.output
    assert "150 new articles, 1 corrected" in night.output
    assert s3.get("store/_lock") is None


@on_s3
def test_predictions_on_s3_equal_local_modes(reading, s3, local):
    assert answers_in_file(s3.get("out/predictions.jsonl")) == answers_in_store(local / "store")


@on_s3
def test_predict_on_s3_equals_local_modes(reading, s3, local):
    assert answers_in_file(s3.get("out/predicted.jsonl")) == answers_in_file((local / "predicted.jsonl").read_bytes())


@on_s3
def test_status_on_s3_shows_no_trace_of_the_other_writers(reading):
    status, _ = json.JSONDecoder().raw_decode(reading.output[reading.output.index("{\n") :])
    assert status["articles"] == 1200
    assert [run["outcome"] for run in status["runs"]] == ["complete", "complete"]


@on_s3
def test_credentials_reach_no_table_report_or_log(reading, s3, cluster):
    parts = [key for key in s3.keys_in("store/runs") if key.endswith(".parquet")]
    texts = {key: str(pq.read_table(pa.BufferReader(s3.get(key))).to_pylist()) for key in parts}
    texts["report"] = s3.get("out/report.html").decode()
    for pattern in ("logs/*", "events/app-*", "work/*/*/*/std*"):
        logs = {path: path.read_text(errors="replace") for path in cluster.folder.glob(pattern)}
        assert logs
        texts |= logs
    assert parts
    assert [name for name, text in texts.items() if any(key in text for key in s3.keys.values())] == []


def test_killing_a_worker_changes_nothing(cluster, submit, run_locally, files, tmp_path):
    """This one has the default method with an encoder, and its store in a shared folder."""
    cluster.start_workers()
    # A setting of driftcat's own, to see that the submitted value wins.
    options = ["--conf", "spark.driver.maxResultSize=777m"]
    words = sorted(set(re.findall("[a-z]+", (files / "archive.jsonl").read_text())))
    write_encoder(tmp_path / "encoder", [[word] for word in words])
    arguments = [files / "archive.jsonl", *SETTINGS, "--set", f"encoder.model={tmp_path / 'encoder'}", "--store"]
    job = submit("killed", "jobs/reindex.py", *arguments, tmp_path / "cluster", options=options)
    job.wait_until(lambda: "Tokenising" in job.output)
    cluster.kill_workers("two")
    # Executors are sent the encoder, and never read its folder.
    shutil.rmtree(tmp_path / "encoder")
    assert "Encoded" in job.finish().output

    write_encoder(tmp_path / "encoder", [[word] for word in words])
    run_locally(["reindex", *arguments, tmp_path / "local"])
    assert answers_in_store(tmp_path / "cluster") == answers_in_store(tmp_path / "local")
    events = cluster.events("killed")
    loss = of_kind(events, "ExecutorRemoved")[0]
    assert loss["Executor ID"] in executors_that_ran(events, range(len(events)))
    assert of_kind(events[events.index(loss) :], "TaskEnd")
    assert of_kind(events, "EnvironmentUpdate")[-1]["Spark Properties"]["spark.driver.maxResultSize"] == "777m"


def test_executors_that_differ_stop_the_job(cluster, submit, bundle, files, tmp_path):
    """They run the workers' own Python, with an old dictionary on its path."""
    cluster.start_workers()
    (tmp_path / "sudachidict_core-20200101.dist-info").mkdir()
    (tmp_path / "sudachidict_core-20200101.dist-info" / "METADATA").write_text("Version: 20200101\n")
    settings = {
        "spark.pyspark.python": cluster.python,
        "spark.pyspark.driver.python": bundle / "environment" / "bin" / "python",
        "spark.executorEnv.PYTHONPATH": tmp_path,
    }
    options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
    job = submit("mismatch", "jobs/reindex.py", files / "archive.jsonl", "--store", tmp_path / "store", options=options)
    output = job.finish(status=2).output
    assert "driftcat is missing there" in output
    assert f"sudachidict-core is 20200101 there and {version('sudachidict-core')} on the driver" in output
    assert "Traceback" not in output
    assert "Reading" not in output
