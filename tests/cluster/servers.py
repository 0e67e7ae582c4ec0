"""A Spark standalone cluster and an S3 service on loopback, each part in a process of its own."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
import venv
from contextlib import ExitStack, suppress
from pathlib import Path

import pyspark

LOOPBACK = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent
JAVA_HOME = os.environ.get("JAVA_HOME") or str(Path(shutil.which("java")).resolve().parents[1])
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m -XX:+UseSerialGC"
# Only a hang should ever reach this, however busy the machine is.
PATIENCE_SECONDS = 1200
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(count):
    with ExitStack() as sockets:
        return [sockets.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def fetch(url, content=None):
    """The body of a GET, or of a PUT of `content`; None for a missing page or a server that is not ready."""
    request = urllib.request.Request(url, content, {"Accept": "application/json"}, method="PUT" if content else "GET")
    with suppress(OSError), HTTP.open(request, timeout=60) as response:
        return response.read()


class Process:
    """A program and its children, with their output in one file."""

    def __init__(self, command, log, **options):
        self._log = log
        with log.open("w") as output:
            self._process = subprocess.Popen(
                list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert self._process.poll() is None and time.monotonic() < deadline, self.output[-5000:]
            time.sleep(0.2)

    def finish(self, status=0):
        assert self._process.wait(PATIENCE_SECONDS) == status, self.output[-5000:]
        return self

    def kill(self):
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


class ObjectStore:
    """SeaweedFS. Jobs come through its S3 port with keys; tests look at the same objects through its filer."""

    def __init__(self, weed, folder):
        self.keys = {"accessKey": secrets.token_hex(10), "secretKey": secrets.token_hex(20)}
        identity = {"name": "driftcat", "credentials": [self.keys], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        options = ports | {
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "master.telemetry": "false",
            "s3.port.iceberg": 0,
            "dir": ".",
            "filer.localSocket": "filer.sock",
            "s3.localSocket": "s3.sock",
            "s3.config": "s3.json",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
        }
        command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
        self.process = Process(command, folder / "log", cwd=folder, env={"HOME": str(folder)})
        self._bucket = f"http://{LOOPBACK}:{ports['filer.port']}/buckets/archive"
        self._endpoint = f"http://{LOOPBACK}:{ports['s3.port']}"

    def wait_until_ready(self):
        self.process.wait_until(lambda: fetch(f"{self._endpoint}/status") is not None)

    @property
    def spark_properties(self):
        return {
            "spark.hadoop.fs.s3a.endpoint": self._endpoint,
            "spark.hadoop.fs.s3a.endpoint.region": "us-east-1",
            "spark.hadoop.fs.s3a.path.style.access": "true",
            # The default chain of providers ends by calling a cloud's metadata address.
            "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "spark.hadoop.fs.s3a.access.key": self.keys["accessKey"],
            "spark.hadoop.fs.s3a.secret.key": self.keys["secretKey"],
        }

    def put(self, key, content):
        self.process.wait_until(lambda: fetch(f"{self._bucket}/{key}", content))
        return f"s3a://archive/{key}"

    def get(self, key):
        return fetch(f"{self._bucket}/{key}")

    def keys_in(self, folder):
        entries = json.loads(self.get(f"{folder}/"))["Entries"] or []
        return [f"{folder}/{Path(entry['FullPath']).name}" for entry in entries]


class Cluster:
    """A master and two workers of one core each. They know nothing of this checkout's Python."""

    def __init__(self, folder, properties):
        self.folder = folder
        self._processes, self._workers = [], {}
        venv.create(folder / "python", symlinks=True)
        self.python = folder / "python" / "bin" / "python"
        for name in ("conf", "events", "logs", "tmp"):
            (folder / name).mkdir()
        properties = properties | {
            "spark.driver.host": LOOPBACK,
            "spark.ui.enabled": "false",
            "spark.master.rest.enabled": "false",
            "spark.eventLog.dir": folder / "events",
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
            "spark.hadoop.hadoop.tmp.dir": folder / "tmp",
        }
        (folder / "conf" / "spark-defaults.conf").write_text("".join(f"{k} {v}\n" for k, v in properties.items()))
        self.environment = {
            "PATH": f"{self.python.parent}:{os.defpath}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "JAVA_HOME": JAVA_HOME,
            "JAVA_TOOL_OPTIONS": QUICK_JVM,
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_CONF_DIR": str(folder / "conf"),
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_DIRS": str(folder / "tmp"),
        }
        port, self._page_port = free_ports(2)
        self.url = f"spark://{LOOPBACK}:{port}"
        self._master = self._daemon("master.Master", "--port", port, "--webui-port", self._page_port)

    def start_workers(self):
        self._master.wait_until(self._state)
        for name in {"one", "two"} - self._workers.keys():
            resources = ["--cores", 1, "--memory", "8g", "--work-dir", self.folder / "work" / name]
            self._workers[name] = self._daemon("worker.Worker", "--webui-port", 0, *resources, self.url)
        self._wait_for_workers()

    def kill_workers(self, *names):
        for name in self._workers.keys() & names:
            self._workers.pop(name).kill()
        self._wait_for_workers()

    def run(self, name, command, cwd, **variables):
        log = self.folder / "logs" / f"{len(self._processes)}-{name}.log"
        self._processes.append(Process(command, log, cwd=cwd, env=self.environment | variables))
        return self._processes[-1]

    def events(self, application):
        [log] = (
            path for path in (self.folder / "events").iterdir() if f'"App Name":"{application}"' in path.read_text()
        )
        return [json.loads(line) for line in log.read_text().splitlines()]

    def stop(self):
        for process in reversed(self._processes):
            process.kill()
        # Each job leaves gigabytes of jars and unpacked environments there.
        for name in ("work", "tmp"):
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def _daemon(self, name, *arguments):
        command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{name}", "--host", LOOPBACK]
        return self.run(name, [*command, *arguments], self.folder)

    def _state(self):
        return json.loads(fetch(f"http://{LOOPBACK}:{self._page_port}/json/") or "{}")

    def _wait_for_workers(self):
        self._master.wait_until(lambda: self._state().get("aliveworkers") == len(self._workers))
