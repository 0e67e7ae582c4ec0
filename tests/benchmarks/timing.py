"""Whole processes, timed with their children's memory."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

DRIFTCAT = [sys.executable, "-m", "driftcat"]


def timed(name, *command):
    """Run a process, and print its time and the peak memory of it and its children."""
    peaks = {"all": 0, "driver": 0}
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [part.memory_info().rss for part in [process, *process.children(recursive=True)]]
                peaks = {"all": max(peaks["all"], sum(sizes)), "driver": max(peaks["driver"], sizes[0])}
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            sys.exit(f"{name} failed:\n{log.read()}")
    print(f"{name:<52}{seconds:8.1f} s {peaks['all'] / 2**30:5.1f} GB, Python driver {peaks['driver'] / 2**30:.1f} GB")
    return seconds


def output_of(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def reindex(name, feed, store, *options):
    seconds = timed(name, *DRIFTCAT, "reindex", feed, "--store", store, *options)
    run = json.loads(output_of(*DRIFTCAT, "status", "--store", store, "--json"))["last_run"]
    print(f"    {run['counts']['models_fitted']} models fitted; seconds by step: {run['seconds']}")
    return seconds


def cleared(folder):
    shutil.rmtree(folder, ignore_errors=True)
    return folder
