from driftcat.readers.distributed.plan import plan_reading
from driftcat.readers.listing import InputFile
from driftcat.runtime.locations import local_path
from driftcat.settings.reading import ReadSettings

LINES = b'{"id": 1}\n{"id": 2}\n'


def plan_of(sizes, head=LINES):
    files = [InputFile(path, size, "", local=local_path(path)) for path, size in sizes.items()]
    return plan_reading(files, ReadSettings(), 4, lambda path, limit: head)


def test_small_files_share_tasks():
    plan = plan_of({f"file:/news/{number}.txt": 3_000 for number in range(10_000)})
    assert [len(task) for task in plan.tasks] == [2_500] * 4


def test_large_remote_files_are_split_by_spark_or_refused_but_never_held_whole():
    plan = plan_of({f"hdfs://n/a.{suffix}": 5 << 30 for suffix in ("jsonl", "parquet", "csv")} | {"hdfs://n/b.csv": 9})
    assert list(plan.line_files) == ["hdfs://n/a.jsonl"]
    assert [file.path for file in plan.tables] == ["hdfs://n/a.parquet"]
    assert plan.fetched == ["hdfs://n/b.csv"]
    assert [(piece.path, "split it" in piece.refusal) for piece in plan.tasks[0]] == [("hdfs://n/a.csv", True)]


def test_an_array_or_utf16_is_not_split_at_lines():
    for head in (b'[{"id": 1},\n{"id": 2}', LINES.decode().encode("utf-16")):
        assert plan_of({"hdfs://n/a.jsonl": 100 << 20}, head).fetched == ["hdfs://n/a.jsonl"]
