"""`driftcat serve` as a real process, on a free port of 127.0.0.1."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 120
MOST_LOAD_REQUESTS = 20_000


def eventually(find):
    """The first true result."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return found


@dataclass
class Service:
    process: subprocess.Popen
    log: Path
    port: int

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS))

    def call(self, path, body=None, **headers):
        """The status and the JSON. A body that is a dictionary is sent as JSON, and an iterator in chunks."""
        with self.connect() as connection:
            return _exchange(connection, path, body, headers)

    def health(self):
        return self.call("/health")[1]

    @contextmanager
    def under_load(self, body, connections=3):
        """Yields the responses so far. Leaving the block fails if any request did."""
        responses, stopped = [], threading.Event()

        def keep_asking():
            with self.connect() as connection:
                while not stopped.wait(0.02) and len(responses) < MOST_LOAD_REQUESTS:
                    status, response = _exchange(connection, "/predict", body, {})
                    assert status == 200, response
                    responses.append(response)

        with ThreadPoolExecutor(connections) as pool:
            callers = [pool.submit(keep_asking) for _ in range(connections)]
            try:
                yield responses
            finally:
                stopped.set()
                for caller in callers:
                    caller.result()


def _exchange(connection, path, body, headers):
    content = json.dumps(body).encode() if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, content, headers)
    response = connection.getresponse()
    return response.status, json.load(response)


@contextmanager
def serving(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "DRIFTCAT_TOKEN"}
    command = [sys.executable, "-m", "driftcat", "serve", *map(str, arguments), "--port", "0"]
    with (
        tempfile.NamedTemporaryFile() as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=inherited | environment) as process,
    ):
        log = Path(output.name)

        def listening():
            assert process.poll() is None, log.read_text()
            return re.search(r"Listening on http://127\.0\.0\.1:(\d+)\n", log.read_text())

        try:
            yield Service(process, log, int(eventually(listening)[1]))
        finally:
            process.terminate()
