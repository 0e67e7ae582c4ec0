"""`driftcat serve` beside Annif's REST API, both on 127.0.0.1, and the service's memory over many requests.

python tests/benchmarks/service.py train TASK ANNIF   Annif's svc and omikuji back ends, on the labels of train.jsonl
python tests/benchmarks/service.py speed TASK ANNIF   short rounds of each service in turn
python tests/benchmarks/service.py memory TASK [ARTICLES.jsonl]

TASK is a folder with train.jsonl, test.jsonl and `store`, which `driftcat reindex train.jsonl` built. The texts are in
English. ANNIF is a virtual environment with `annif[omikuji]` and NLTK's punkt_tab.
"""

import asyncio
import itertools
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
import uvloop

sys.path.insert(0, str(Path(__file__).parents[1]))
from serving import serving

BACK_ENDS = ("svc", "omikuji")
TOP = 3
CONNECTIONS = (1, 16)
ROUNDS, ROUND_SECONDS, WARM_UP_SECONDS = 5, 1.5, 3
MOST_IN_A_ROUND = 10_000
MEMORY_STEPS, STEP_REQUESTS, STEP_SECONDS = 10, 10_000, 180


def read(path):
    with Path(path).open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def whole_text(article):
    return " ".join(f"{article.get('title') or ''} {article['text']}".split())


def train(task, annif):
    labelled = [article for article in read(task / "train.jsonl") if article["category"]]
    uris = {name: f"<urn:category:{n}>" for n, name in enumerate(sorted({one["category"] for one in labelled}))}
    project = "[{0}]\nname={0}\nlanguage=en\nbackend={0}\nanalyzer=simple\nvocab=categories\n"
    files = {
        "projects.cfg": map(project.format, BACK_ENDS),
        "categories.tsv": (f"{uri}\t{name}" for name, uri in uris.items()),
        "train.tsv": (f"{whole_text(article)}\t{uris[article['category']]}" for article in labelled),
    }
    (folder := task / "annif").mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    # Annif would download this if it were missing.
    subprocess.run([annif / "bin/python", "-c", "import nltk; nltk.data.find('tokenizers/punkt_tab')"], check=True)
    for arguments in ["load-vocab categories categories.tsv -L en", *(f"train {one} train.tsv" for one in BACK_ENDS)]:
        subprocess.run([annif / "bin/annif", *arguments.split()], cwd=folder, check=True)


@contextmanager
def annif_serving(task, annif):
    """Behind Gunicorn with one Uvicorn worker, as in the production exercise of Annif's tutorial."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [annif / "bin/gunicorn", "annif:create_app()", "--bind", f"fd://{listener.fileno()}"]
        command += "--timeout 600 --worker-class uvicorn.workers.UvicornWorker --no-control-socket".split()
        with subprocess.Popen(command, cwd=task / "annif", pass_fds=[listener.fileno()]) as process:
            try:
                yield process, listener.getsockname()[1]
            finally:
                process.terminate()


def post(path, kind, body):
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()


def driftcat_request(article):
    fields = {name: article.get(name) for name in ("date", "title", "text")}
    return post("/predict", "application/json", json.dumps({"articles": [fields], "top": TOP}))


def annif_request(back_end, article):
    form = urlencode({"text": whole_text(article), "limit": TOP})
    return post(f"/v1/projects/{back_end}/suggest", "application/x-www-form-urlencoded", form)


async def load(port, requests, connections, seconds, most):
    """Each connection sends its next request when it has its last answer. Returns their durations, and the total."""
    durations, remaining = [], itertools.islice(requests, most)

    async def keep_asking():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in remaining:
            sent = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), body
            durations.append(time.perf_counter() - sent)
            if time.perf_counter() - start > seconds:
                break
        writer.close()

    start = time.perf_counter()
    async with asyncio.timeout(seconds + 60):
        await asyncio.gather(*(keep_asking() for _ in range(connections)))
    return durations, time.perf_counter() - start


def cpu_seconds(process):
    parent = psutil.Process(process.pid)
    return sum(sum(one.cpu_times()[:2]) for one in [parent, *parent.children()])


def speed(task, annif):
    articles, results = read(task / "test.jsonl"), defaultdict(list)
    with ExitStack() as stack:
        peer, ours = (
            stack.enter_context(annif_serving(task, annif)),
            stack.enter_context(serving("--store", task / "store")),
        )
        services = {"driftcat": (ours.process, ours.port, itertools.cycle(map(driftcat_request, articles)))}
        for name in BACK_ENDS:
            services[f"Annif {name}"] = *peer, itertools.cycle([annif_request(name, one) for one in articles])
        for _, port, requests in services.values():
            # The first answer waits for the models to load.
            uvloop.run(load(port, requests, 1, WARM_UP_SECONDS, 1))
            uvloop.run(load(port, requests, 1, WARM_UP_SECONDS, MOST_IN_A_ROUND))
        for _, connections, name in itertools.product(range(ROUNDS), CONNECTIONS, services):
            process, port, requests = services[name]
            before = cpu_seconds(process)
            durations, seconds = uvloop.run(load(port, requests, connections, ROUND_SECONDS, MOST_IN_A_ROUND))
            results[connections, name].append((durations, len(durations) / seconds, cpu_seconds(process) - before))
    print(f"{os.cpu_count()} cores; requests a second are the median of {ROUNDS} rounds, with their range")
    for (connections, name), rounds in results.items():
        durations, rates, cpu = zip(*rounds, strict=True)
        milliseconds = 1000 * np.concatenate(durations)
        print(
            f"{connections:>2} connections, {name:<13} {statistics.median(rates):5.0f} a second "
            f"({min(rates):.0f}-{max(rates):.0f}), median {np.median(milliseconds):.1f} ms, "
            f"99th percentile {np.percentile(milliseconds, 99):.1f} ms, "
            f"{1000 * sum(cpu) / len(milliseconds):.2f} CPU-ms"
        )


def memory(task, articles_path=None):
    requests = itertools.cycle(map(driftcat_request, read(articles_path or task / "test.jsonl")))
    with serving("--store", task / "store") as service:
        process, answered = psutil.Process(service.process.pid), 0
        for _ in range(MEMORY_STEPS):
            answered += len(uvloop.run(load(service.port, requests, 16, STEP_SECONDS, STEP_REQUESTS))[0])
            print(f"{answered:>7,} requests: {process.memory_info().rss / 1e6:.1f} MB resident", flush=True)


if __name__ == "__main__":
    step, *paths = sys.argv[1:]
    {"train": train, "speed": speed, "memory": memory}[step](*(Path(path).absolute() for path in paths))
