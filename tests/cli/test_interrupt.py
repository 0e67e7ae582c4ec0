import os
import signal
import subprocess
import sys

import pytest

from support import ARCHIVE, write_jsonl


@pytest.mark.kills
def test_ctrl_c_prints_one_line(tmp_path):
    feed = write_jsonl(tmp_path / "feed.jsonl", ARCHIVE)
    command = [sys.executable, "-m", "driftcat", "reindex", feed, "--store", tmp_path / "store"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while "Reading" not in process.stderr.readline():
        assert process.poll() is None
    # A terminal signals the whole group.
    os.killpg(process.pid, signal.SIGINT)
    (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, line.split()[0]) == (130, "Interrupted.")
