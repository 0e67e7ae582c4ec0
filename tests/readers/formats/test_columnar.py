import io
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq

NEW_YEAR = datetime.fromisoformat("2013-01-01T00:30+09:00")


def parquet(columns, **options):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, **options)
    return content.getvalue()


def test_typed_columns_read_like_text(read):
    dates = pa.array([NEW_YEAR] * 2, pa.timestamp("ns", "Asia/Tokyo"))
    columns = {"id": [1, 2], "date": dates, "text": ["一\r\n二".encode(), b"x"], "category": [3.0, float("nan")]}
    assert read("a.parquet", parquet(columns)).articles == [
        ("1", "2013-01-01", "", "一\n二", "3"),
        ("2", "2013-01-01", "", "x", None),
    ]


def test_sparks_timestamps_take_the_publishers_zone(read):
    content = parquet({"date": [NEW_YEAR], "text": ["x"]}, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read("a.parquet", content, time_zone="Asia/Tokyo").column("date") == ["2013-01-01"]


def test_an_impossible_date_costs_one_record(read):
    dates = pa.array([15_000, 2**31 - 1], pa.date32())
    assert read("a.parquet", parquet({"date": dates, "text": ["x", "y"]})).column("kind") == ["article", "reject"]
