import openpyxl
import pyarrow as pa
import pytest

from driftcat.readers.files import read_local
from driftcat.writers.formats import DropDown, write_workbook

AWKWARD = ["id", "category", "=1+1", "#N/A!", "007", 'arts, "crafts"', "経済😀", "a\x01b", "_x000D_", "<&>", "x" * 2000]
CATEGORIES = AWKWARD + [f"subject {number}" for number in range(2000 - len(AWKWARD))]


@pytest.fixture
def sheet(tmp_path):
    ids, blank = [f"{number:03}" for number in range(len(AWKWARD))], pa.nulls(len(AWKWARD), pa.string())
    table = pa.table({"id": ids, "suggestion": blank, "picked_by": blank, "category": blank})
    write_workbook(table.schema, table.to_batches(), tmp_path / "sheet.xlsx", {"category": DropDown(CATEGORIES)})
    return tmp_path / "sheet.xlsx"


def assert_choices_read_back(path):
    """Fill in each row with the next entry of its drop-down, as a person would."""
    book = openpyxl.load_workbook(path)
    (rule,) = book.active.data_validations.dataValidation
    name, cells = rule.formula1.split("!")
    offered = [cell for (cell,) in book[name.strip("'")][cells]]
    assert (len(offered), {cell.data_type for cell in offered}) == (len(CATEGORIES), {"s"})
    assert (rule.errorStyle, rule.showErrorMessage, rule.showDropDown) == ("warning", True, False)
    for (cell,), choice in zip(book.active[str(rule.sqref)], offered, strict=False):
        cell.value, cell.data_type = choice.value, "s"
    book.save(path)
    assert read_local(path)["category"].to_pylist() == AWKWARD
    return book


def test_any_categories_are_offered_as_text_and_read_back_even_with_the_list_unhidden(sheet):
    book = assert_choices_read_back(sheet)
    assert book["choices"].sheet_state == "hidden"
    book["choices"].sheet_state = "visible"
    book.save(sheet)
    assert read_local(sheet)["category"].to_pylist() == AWKWARD
