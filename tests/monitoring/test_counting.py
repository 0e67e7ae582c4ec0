import pyarrow as pa

from driftcat.model.taxonomy import Taxonomy
from driftcat.monitoring.counting import Counting
from driftcat.monitoring.months import recent_months
from driftcat.monitoring.tally import Tally

COLUMNS = ("date", "tokens", "categories", "category", "confidence", "label_run")
ARTICLES = [
    ("2024-01-05", "known\tnovel novel known", ["golf", "sport"], "golf", 0.9, None),
    ("2024-01-31", "\tnovel", [], None, None, None),
    ("2024-01-09", "\tknown", [], None, 0.3, None),
    ("2024-01-09", "\tnovel novel", ["golf", "judo"], None, None, 1),
    ("2024-02-01", "\t", ["bank"], None, None, 2),
]


def rows(articles, sign=1):
    schema = pa.Table.from_pylist([dict(zip(COLUMNS, row, strict=True)) | {"sign": 1} for row in ARTICLES]).schema
    table = pa.Table.from_pylist([dict(zip(COLUMNS, row, strict=True)) | {"sign": sign} for row in articles], schema)
    taxonomy = Taxonomy({"golf": "sport", "judo": "sport", "sport": None})
    return Counting(pa.array(["known"], pa.large_string()), None, taxonomy).rows(table).to_pylist()


def tally_of(*batches):
    tally = Tally()
    for batch in batches:
        tally = Tally(tally.to_json())
        tally.add(batch)
    return tally


def test_a_months_figures_as_worked_on_paper():
    january, february = recent_months(tally_of(rows(ARTICLES)))
    assert (january.articles, january.labels, january.mean_confidence, january.unknown_term_share) == (4, 1, 0.6, 0.5)
    assert january.shares == {"golf": 0.5, "sport": 0.5, "judo": 0.25}
    assert (february.shares, february.mean_confidence, february.unknown_term_share) == ({"bank": 1}, None, None)


def test_nights_add_up_to_one_count_and_can_be_taken_off_again():
    assert tally_of(rows(ARTICLES[:2]), rows(ARTICLES[2:])).to_json() == tally_of(rows(ARTICLES)).to_json()
    assert tally_of(rows(ARTICLES), rows(ARTICLES[2:], -1)).to_json() == tally_of(rows(ARTICLES[:2])).to_json()
