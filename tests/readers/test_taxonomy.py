import io
import json

import openpyxl
import pytest

from driftcat.errors import SettingsError
from driftcat.model.taxonomy import Taxonomy, respelt
from driftcat.readers.taxonomy import read_concepts
from driftcat.settings.reading import ReadSettings

TABLE = "category,parent,name\nsport,,スポーツ\nball,sport,球技\nbaseball,ball,野球\nmoney,,経済\n"
URI = "http://example.org/topics/"
# Each has a code, its parent's, and a name in two languages.
TOPICS = [("01", "", "Sport", "games"), ("21", "01", "Ballsport", "ball games"), ("22", "21", "Tennis", "tennis")]


def tree(content, categories=()):
    return Taxonomy.of(concepts(content), categories)


def concepts(content):
    return read_concepts(content.encode() if isinstance(content, str) else content, ReadSettings())


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def iptc_json():
    entries = [
        {"uri": URI + code, "qcode": f"topic:{code}", "prefLabel": {"de": german, "en-GB": english}}
        | ({"broader": [URI + parent]} if parent else {})
        for code, parent, german, english in reversed(TOPICS)
    ]
    return json.dumps({"uri": URI, "conceptSet": entries})


def iptc_workbook():
    levels = [f"Level{level}/NewsCode" for level in (1, 2, 3)]
    rows = [
        [URI + code, f"topic:{code}", *(f"topic:{code}" if at == level else None for at in range(3)), *names]
        for level, (code, _, *names) in enumerate(TOPICS)
    ]
    header = ["NewsCode-URI", "NewsCode-QCode (flat)", *levels, "Name (de)", "Name (en-GB)"]
    return workbook([["A title"], header, *rows])


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.encode("cp932"),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",", "; "),
        TABLE.replace("category,parent,name", "Our sections\n\nCategory,Parent ID,Display name") + ",,\n\n",
        TABLE.replace(",,", ",NULL,").replace("ball,sport", "ball,ＳＰＯＲＴ") + "money,,経済\n",
        TABLE.replace("ball,sport", "ball,スポーツ"),
        workbook(line.split(",") for line in TABLE.splitlines()),
    ],
    ids=range(9),
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert tree(content, ["Baseball", "money"]) == Taxonomy(
        {"sport": None, "ball": "sport", "Baseball": "ball", "money": None},
        {"sport": "スポーツ", "ball": "球技", "Baseball": "野球", "money": "経済"},
    )


@pytest.mark.parametrize("content", [iptc_json(), iptc_workbook()], ids=["json", "workbook"])
@pytest.mark.parametrize(
    ("label", "ancestors", "name"),
    [
        ("topic:22", ["topic:21", "topic:01"], "ball games"),
        (URI + "22", [URI + "21", URI + "01"], "ball games"),
        ("22", ["21", "01"], "ball games"),
        ("Ballsport", ["Sport"], "Sport"),
    ],
)
def test_iptcs_ancestors_are_written_as_the_labels_are(content, label, ancestors, name):
    found = tree(content, [label])
    assert (found.ancestors(label), found.name(ancestors[0])) == (ancestors, name)


@pytest.mark.parametrize(
    "content",
    [
        f'<{URI}1>\t"Arts", crafts\n\n<{URI}2>\tBanks\t33.2\n',
        f'uri,label_fi,label_en,notation\n{URI}1,Taide,"""Arts"", crafts",\n{URI}2,Pankit,Banks,33.2\n',
    ],
)
def test_an_annif_vocabulary_gives_names(content):
    found = tree(content, [f"<{URI}1>", f"{URI}2"])
    assert found.names == {f"<{URI}1>": '"Arts", crafts', f"{URI}2": "Banks"}
    assert not found.levels(found.parents)


def test_categories_roll_up_and_those_outside_the_tree_stay_and_are_named():
    found = tree(TABLE, categories := ["baseball", "money", "weather", "ball"])
    assert list(found.levels(categories)) == [1, 2]
    assert found.rolled_up(categories, 1) == ["sport", "money", "weather"]
    assert found.rolled_up(categories, 2) == ["ball", "money", "weather"]
    (warning,) = found.warnings(categories)
    assert "lacks 1 of the categories" in warning
    assert "'weather'" in warning
    assert not Taxonomy().warnings(categories)


def test_a_parent_whose_code_is_its_childs_name_stays_another_category():
    found = tree("category,parent,name\nsport,,\ns1,sport,sport\ns2,sport,golf\n", ["sport", "golf"])
    assert found.parents == {"(sport)": None, "sport": "(sport)", "golf": "(sport)"}


def test_what_people_are_shown_reads_back_as_its_category():
    table = TABLE + "sport-other,sport,Other\nmoney-other,money,other\nbond,money,ball\n"
    categories = ["baseball", "sport-other", "bond", "weather"]
    shown = tree(table, categories).for_people([*categories, "money"])
    assert shown == ["野球", "sport-other", "bond", "weather", "経済"]
    assert list(respelt([*shown, "Other"], concepts(table), categories).values()) == [*categories, "money", "Other"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("sport,,", "sport,baseball,"), "has a cycle: '.*'ball' > 'baseball'"),
        (TABLE + "self,self,\n", "has a cycle: 'self' > 'self'"),
        (TABLE + "golf,sprot,\n", r"does not list: 'sprot' \(above 'golf'\)"),
        (TABLE + "Ball,money,\n", "lists 'Ball' both under 'sport' and under 'money'"),
        ("sport,,Sport\nball,sport,Ball\n", "needs a header"),
        ("", "needs a header"),
        ("category,parent\n", "lists no category"),
        ('{"conceptSet": [', "cannot be read"),
        ("[1]", "no `conceptSet`"),
        (b"PK\x03\x04", "cannot be read"),
    ],
)
def test_mistakes_are_named(content, message):
    with pytest.raises(SettingsError, match=message):
        tree(content)


def test_a_first_build_gives_a_concept_one_spelling():
    tree = concepts("category,parent,name\nvote,,Politics\ncash,,Economy\n")
    assert respelt(["Politics", "vote", "cash"], tree, []) == {"Politics": "vote", "vote": "vote", "cash": "cash"}
