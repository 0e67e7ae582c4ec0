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
        *(
            "x#y",
            "x|y",
            "x; y",
            "x,y",
            "x\ny",
            "['x', 'y']",
            "['x' 'y']",
            'c("x", "y")',
            "{x,y}",
            '{x,"y z"}',
            "[x, y]",
        ),
        *('{"choices": ["x", "y"]}', "art, y", "art、y", "art/law"),
    ],
)
def test_a_cell_of_several_is_a_reject_that_names_a_setting_which_works(read, cell):
    content = labels(cell, "art", "law")
    records = read("a.csv", content)
    assert records.column("kind") == ["reject", "label", "label"]
    assert (records[0]["id"], records[0]["is_well_formed"]) == ("0", True)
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
