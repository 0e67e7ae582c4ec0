import openpyxl
import pyarrow as pa
import pytest

from driftcat.commands.label_next.writing import write_sheet
from driftcat.errors import SettingsError
from driftcat.readers.files import read_local
from driftcat.settings.reading import ReadSettings

LISTS = [
    ["a"],
    ["a", "b"],
    ["=1+1", "経済"],
    ["a;b", "c|d"],
    ["x；y"],
    ['"q"', "[PR]"],
    ["arts, crafts", "b"],
    ["[a", "b]"],
]


@pytest.mark.parametrize("separator", [None, "|", ", "])
@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".jsonl"])
def test_a_suggestion_copied_into_the_category_reads_back_as_its_list(tmp_path, suffix, separator):
    ids, lists = list(map(str, range(len(LISTS)))), pa.array(LISTS)
    sheet = pa.table({"id": ids, "suggestion": lists, "picked_by": ["model"] * len(ids), "category": lists})
    write_sheet(
        sheet,
        path := tmp_path / f"sheet{suffix}",
        suffix,
        ["a"],
        settings := ReadSettings(category_separator=separator),
    )
    assert read_local(path, settings)["categories"].to_pylist() == LISTS


def test_the_drop_down_lets_a_person_type_several(tmp_path):
    sheet = pa.table({"id": ["1"], "suggestion": [["a", "b"]], "category": pa.nulls(1, pa.list_(pa.string()))})
    write_sheet(sheet, tmp_path / "sheet.xlsx", ".xlsx", ["a", "b"], ReadSettings())
    written = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active
    (rule,) = written.data_validations.dataValidation
    assert (written["B2"].value, rule.showErrorMessage, "several with ;" in rule.prompt) == ("a; b", False, True)
    with pytest.raises(SettingsError, match="could not hold several"):
        write_sheet(sheet, tmp_path / "sheet.xlsx", ".xlsx", ["a", "b"], ReadSettings(split_categories=False))
