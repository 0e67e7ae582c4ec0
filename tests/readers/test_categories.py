import csv
import io

import pytest

from driftcat.readers.categories import category_key


def labels(*cells):
    table = io.StringIO()
    csv.writer(table).writerows([("id", "label"), *enumerate(cells)])
    return table.getvalue()


def test_case_width_and_spacing_make_no_new_category():
    assert category_key("Sports") == category_key("sports ") == category_key("Ｓｐｏｒｔｓ")
    assert category_key("ｽﾎﾟｰﾂ") == category_key("スポーツ")
    assert category_key("World　 News") == category_key("world news")


def test_codes_stay_apart():
    assert category_key("007") != category_key("7")


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "['R & D']",
            '["R \\u0026 D"]',
            '{"choices": ["R & D"]}',
            "{'choices': ['R & D']}",
            'c("R & D")',
            "('R & D',)",
        ),
        *('{"R & D"}', "[R & D]", "['R & D', 'r & d']", "R &amp; D"),
    ],
)
def test_a_list_of_one_is_that_category(read, cell):
    assert [category_key(name) for name in read("a.csv", labels(cell)).column("category")] == ["r & d"]


@pytest.mark.parametrize(
    "cell", ["[]", "{}", "character(0)", "set()", '{"choices": []}', "['']", "[null]", "[None]", "c(NA)"]
)
def test_an_empty_list_is_no_label(read, cell):
    assert read("a.csv", labels(cell, "['art']")).column("category") == ["art"]


@pytest.mark.parametrize(
    "cell",
    [
        *('["y, z", "x\'s", null, ""]', """["x's", 'y, z', None, nan]""", """['y, z'\n "x's" "x's"]"""),
        *("""c(NA, "x's", "y, z")""", """{x's,"y, z",NULL}""", """{"y, z",x's}""", """{'y, z', "x's"}"""),
        *('{"choices": ["x\'s", "y, z"]}', '[{"name": "y, z"}, {"name": "x\'s"}]'),
    ],
)
@pytest.mark.parametrize("separator", [None, "|", ","])
def test_a_printed_list_gives_its_names_in_one_order(read, cell, separator):
    [record] = read("a.csv", labels(cell), category_separator=separator)
    assert (record["category"], record["categories"]) == ("x's", ["x's", "y, z"])


@pytest.mark.parametrize(
    ("separator", "cell", "expected"),
    [
        ("|", " y | x||X|", ["X", "y"]),
        ("|", "[PR]|[Ad]", ["[Ad]", "[PR]"]),
        ("|", "art, y|a;b", ["a;b", "art, y"]),
        ("|", "政治｜経済", ["政治", "経済"]),
        ("|", "(none)|x", ["x"]),
        (";", "R &amp; D; x", ["R & D", "x"]),
        (",", 'x, "Crime, Law"', ["Crime, Law", "x"]),
        (",", "[x, y]", ["x", "y"]),
        (" > ", "a>b > c", ["a>b", "c"]),
        ("|", "|".join(f"name {n:03}" for n in range(500)), [f"name {n:03}" for n in range(500)]),
    ],
)
def test_a_named_separator_parts_a_cell(read, separator, cell, expected):
    assert read("a.csv", labels(cell, "art"), category_separator=separator)[0]["categories"] == expected


def test_a_null_word_in_a_separated_cell_is_counted_unless_it_is_a_real_name(read):
    records = read("a.csv", labels("EU|NA", "EU|NA"), category_separator="|")
    assert (records.column("categories"), list(records.warnings.values())) == ([["EU"], ["EU"]], [2])
    assert read("a.csv", labels("EU|NA"), category_separator="|", real_values="NA")[0]["categories"] == ["EU", "NA"]


def test_the_items_of_a_real_list_are_never_parted(read):
    line = '{"id": 1, "category": ["x, y", "x", "a|b", null, NaN, " ", {"name": "X"}, 7]}'
    assert read("a.jsonl", line)[0]["categories"] == ["7", "a|b", "X", "x, y"]


def test_a_sheet_takes_semicolons(read):
    assert read("a.csv", "id,suggestion,picked_by,category\n1,x,model,y; x\n")[0]["categories"] == ["x", "y"]


@pytest.mark.parametrize("cell", ["x#y", "x|y", "x; y", "x,y", "x\ny", "[x, y]", "art, y", "art、y", "art/law"])
def test_a_cell_of_several_is_a_reject_that_names_a_setting_which_works(read, cell):
    content = labels(cell, "art", "law")
    records = read("a.csv", content)
    assert records.column("kind") == ["reject", "label", "label"]
    assert (records[0]["id"], records[0]["is_well_formed"]) == ("0", True)
    assert "read.category_separator" in records[0]["reason"]
    assert "read.split_categories=false" in records[0]["reason"]
    assert read("a.csv", content, split_categories=False)[0]["category"] == cell


def test_the_same_names_in_two_orders_are_lists(read):
    assert read("a.csv", labels("x, y", "y, x")).column("kind") == ["reject", "reject"]


def test_names_with_punctuation_stay_names(read):
    names = [
        "art",
        "C#",
        "C++",
        "#metoo",
        "Crime, Law and Justice",
        "art/film",
        "[PR]",
        "Top 1,000",
        "政治・経済",
        "(old)",
    ]
    assert read("a.csv", labels(*names)).column("category") == names


def test_an_entity_makes_no_new_category():
    assert category_key("Arts &amp; Crafts") == category_key("Arts & Crafts")
