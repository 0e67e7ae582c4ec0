"""The bundle's ./submit, over a stand-in for spark-submit."""

import os
import shutil
import subprocess

import pytest

from cluster.conftest import PROJECT
from driftcat.runtime.yarn import MISTAKE


@pytest.fixture
def submit(tmp_path):
    shutil.copy(PROJECT / "scripts" / "submit", tmp_path)
    shutil.copytree(PROJECT / "conf", tmp_path / "conf")

    def run(spark_submit, *arguments):
        (tmp_path / "stand-in").write_text(f"#!/bin/sh\n{spark_submit}\n")
        (tmp_path / "stand-in").chmod(0o755)
        variables = os.environ | {"SPARK_SUBMIT": "./stand-in"}
        return subprocess.run(["./submit", *arguments], cwd=tmp_path, env=variables, capture_output=True, text=True)

    return run


def test_the_properties_come_before_the_callers_arguments_as_they_were_typed(submit, tmp_path):
    properties = "# spark.a 0\r\n\r\nspark.b   jars/*.jar\r\nspark.c = -Dx=1 -Dy=2\r\nspark.d=a#b"
    (tmp_path / "conf" / "spark-cluster.properties").write_text(properties)
    given = submit('printf "%s\\n" "$@"', "job.py", "my $HOME *").stdout.splitlines()
    settings = ["spark.b=jars/*.jar", "spark.c=-Dx=1 -Dy=2", "spark.d=a#b"]
    assert given == [*(word for setting in settings for word in ("--conf", setting)), "job.py", "my $HOME *"]


@pytest.mark.parametrize(("said", "status", "expected"), [("", 0, 0), ("killed", 1, 1), ("", 2, 2), (MISTAKE, 1, 2)])
def test_the_exit_status_is_driftcats(submit, said, status, expected):
    result = submit(f"echo '{said}' >&2; exit {status}")
    assert (result.returncode, result.stdout, result.stderr) == (expected, "", f"{said}\n")
