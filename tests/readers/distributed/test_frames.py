import gzip
import json
import os
from collections import Counter
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftcat.readers.distributed import plan
from driftcat.readers.distributed.frames import SCHEMA, read_records, records_from_frame
from driftcat.readers.files import read_local
from driftcat.readers.listing import list_inputs
from driftcat.settings.reading import ReadSettings
from mounts import mounted

ODD_FOLDER = "記事 [2012], 100%25 {a}"


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_mixed_folder(folder, has_cp932_name):
    folder.mkdir()
    # Only the first date shows that the days come first.
    many = [{"id": f"{n:03}", "date": "05/03/2012" if n else "25/03/2012", "text": "本文" * 20} for n in range(300)]
    (folder / "many.jsonl").write_text("\ufeff" + lines(many[:200]) + '\n{"id":\n' + lines(many[200:]))
    (folder / "one.jsonl.gz").write_bytes(gzip.compress(lines([{"id": "z", "date": 2012, "text": "zip"}]).encode()))
    (folder / "excel+1.csv").write_bytes('ID,日付,本文\r\nc,平成24年3月5日,"髙橋\r\n①"\r\n'.encode("cp932"))
    (folder / "cut.parquet").write_bytes(b"PAR1 and no more")
    (folder / os.fsdecode("記事.csv".encode("cp932")) if has_cp932_name else folder / "記事.csv").write_text(
        "id,label\nd,c\n"
    )
    (folder / "photo.png").write_bytes(b"\x89PNG")
    table = pa.table({"id": range(400), "date": [date(2012, 3, 5)] * 400, "text": [f"row {n}" for n in range(400)]})
    (folder / "category=経済").mkdir()
    pq.write_table(table, folder / "category=経済" / "groups.parquet", row_group_size=50)


@pytest.mark.parametrize("is_local", [True, False])
def test_a_mixed_folder_is_read_whole_though_its_large_files_are_split(spark, tmp_path, monkeypatch, is_local):
    write_mixed_folder(tmp_path / ODD_FOLDER, has_cp932_name=is_local)
    monkeypatch.setattr(plan, "SMALLEST_TASK", 1)
    monkeypatch.setattr(plan, "OPENING_COST", 0)
    monkeypatch.setattr(plan, "LARGEST_TASK", 7_000)
    monkeypatch.setattr(plan, "FETCHED_WHOLE", 7_000)
    spark.conf.set("spark.sql.files.maxPartitionBytes", "20000")
    try:
        with mounted(spark, tmp_path) as remote:
            files = list_inputs(spark, [f"{tmp_path if is_local else remote}/{ODD_FOLDER}"])
            frame = read_records(spark, files, ReadSettings())
            assert frame.schema == SCHEMA
            records = frame.selectExpr("*", "spark_partition_id() AS task").orderBy("source", "position").collect()
    finally:
        spark.conf.unset("spark.sql.files.maxPartitionBytes")

    assert {record.source for record in records} == {file.path for file in files}
    assert len({(record.source, record.position) for record in records}) == len(records)
    of = {file.path.rpartition("/")[2]: [record for record in records if record.source == file.path] for file in files}
    many = of["many.jsonl"]
    assert len({record.task for record in many}) > 1
    assert [record.id for record in many] == [f"{n:03}" for n in range(200)] + [None] + [
        f"{n}" for n in range(200, 300)
    ]
    assert Counter(record.date for record in many) == {"2012-03-05": 299, "2012-03-25": 1, None: 1}
    assert [(record.id, record.category) for record in of["groups.parquet"]] == [(str(n), "経済") for n in range(400)]
    assert [(record.date, record.text) for record in of["excel+1.csv"] if record.id] == [("2012-03-05", "髙橋\n①")]
    assert [record.id for record in of["記事.csv"]] == ["d"]
    assert [record.text for record in of["one.jsonl.gz"]] == ["zip"]
    assert [record.kind for record in of["cut.parquet"] + of["photo.png"]] == ["refusal", "refusal"]


def test_a_delta_table_is_read_at_the_version_that_was_listed_and_not_in_the_sessions_zone(spark, tmp_path):
    path = str(tmp_path / ODD_FOLDER / "news")
    new_year = datetime(2012, 12, 31, 15, 30, tzinfo=UTC)
    frame = spark.createDataFrame(pa.table({"id": [7], "date": [new_year], "body": ["初詣"], "a.b": [[1]]}))
    frame.write.format("delta").save(path)
    (listed,) = list_inputs(spark, [str(tmp_path)])
    frame.write.format("delta").mode("append").save(path)

    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        records = read_records(spark, [listed], ReadSettings()).collect()
        (own,) = records_from_frame(frame.coalesce(1), ReadSettings(), "frame").collect()
    finally:
        spark.conf.unset("spark.sql.session.timeZone")

    assert [(r.source, r.id, r.date, r.text) for r in records] == [(f"file:{path}", "7", "2012-12-31", "初詣")]
    assert own.date == "2013-01-01"
    assert list_inputs(spark, [path])[0].stamp != listed.stamp


def test_one_partition_of_a_frame_settles_the_order_of_day_and_month_for_all(spark):
    frame = spark.range(4, numPartitions=2).selectExpr("id", "if(id = 3, '3/25/2012', '3/5/2012') date", "'x' text")
    records = records_from_frame(frame, ReadSettings(), "frame").orderBy("position").collect()
    assert [record.date for record in records] == ["2012-03-05"] * 3 + ["2012-03-25"]

    (refusal,) = records_from_frame(frame.where("id = 0"), ReadSettings(), "frame").collect()
    assert "read.date_order" in refusal.reason


def test_a_frame_of_predictions_is_refused(spark):
    frame = spark.sql("SELECT 'a' id, date'2012-03-05' date, 'x' category, 0.9 confidence, 'm' model, null reason")
    assert [record.kind for record in records_from_frame(frame, ReadSettings(), "frame").collect()] == ["refusal"]


def test_no_files_give_no_records(spark):
    assert read_records(spark, [], ReadSettings()).schema == SCHEMA


def test_a_remote_parquet_file_reads_alike_at_any_size(spark, tmp_path, monkeypatch):
    new_year = datetime.fromisoformat("2013-01-01T00:30+09:00")
    table = pa.table(
        {
            "id": pa.array([2**63 + 1], pa.uint64()),
            "published": pa.array([new_year], pa.timestamp("ns", "Asia/Tokyo")),
            "modified": pa.array([datetime(2013, 1, 2, 9)], pa.timestamp("ns")),
            "title": pa.nulls(1),
            "content": [{"rendered": "初詣"}],
            "label": pa.array(["3.0"]).dictionary_encode(),
            "airtime": pa.array([1], pa.time64("ns")),
        }
    )
    (tmp_path / "date=2026-01-15").mkdir()
    pq.write_table(table, tmp_path / "date=2026-01-15" / "a.parquet")
    (tmp_path / "z.parquet").write_bytes(b"PAR1 and no more")
    monkeypatch.setattr(plan, "FETCHED_WHOLE", 1)
    with mounted(spark, tmp_path) as remote:
        record, refusal = read_records(spark, list_inputs(spark, [remote]), ReadSettings()).collect()
    (small,) = read_local(tmp_path / "date=2026-01-15" / "a.parquet").to_pylist()
    assert (record.id, record.date, record.text, record.category) == (str(2**63 + 1), "2013-01-01", "初詣", "3")
    assert record.asDict() | {"source": ""} == small | {"source": ""}
    assert "damaged" in refusal.reason


def test_a_frames_structs_are_read_like_nested_json(spark):
    frame = spark.sql("SELECT 'a' _id, struct('2012' date, 'x' text) _source, map('desk', 'c') meta")
    (record,) = records_from_frame(frame, ReadSettings(columns={"category": "meta.desk"}), "frame").collect()
    assert (record.id, record.date, record.text, record.category) == ("a", "2012", "x", "c")
