import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

HEADER = ["ID", "日付", "本文", "カテゴリ"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def edited(content, old, new):
    """The workbook with a change that openpyxl would not write."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as parts, zipfile.ZipFile(result, "w") as copy:
        assert any(old in parts.read(name) for name in parts.namelist())
        for name in parts.namelist():
            copy.writestr(name, parts.read(name).replace(old, new))
    return result.getvalue()


def test_cells_read_as_they_are_shown(read):
    rows = [
        [7, date(2012, 3, 5), "一_x000D_\n二", 12.0],
        ["008", datetime(2013, 1, 1, 0, 30), 42, "#N/A"],
        [9, 2014, "x"],
    ]
    book = workbook(news=[["記事一覧"], [], HEADER, rows[0], [], *rows[1:]])
    book["news"]["A4"].number_format = "000"
    book.epoch = MAC_EPOCH
    assert read("a.xlsx", saved(book)).articles == [
        ("007", "2012-03-05", "", "一\n二", "12"),
        ("008", "2013-01-01", "", "42", None),
        ("9", "2014", "", "x", None),
    ]


def test_every_visible_table_is_read_and_notes_are_not(read):
    tables = {name: [HEADER, [name, 2012, "x"]] for name in ("first", "hidden", "second")}
    book = workbook(notes=[["Date", "2024-01-01"], ["By", "the desk"]], **tables)
    book["hidden"].sheet_state = "hidden"
    records = read("a.xlsx", saved(book))
    assert records.column("id") == ["first", "second"]
    assert records[0]["position"] < records[1]["position"]


def test_a_workbook_without_a_header_or_cut_short_is_refused(read):
    content = saved(workbook(news=[[1, 2012, "x"]]))
    assert "no header" in read("a.xlsx", content).refusal
    assert "damaged" in read("a.xlsx", content[:-100]).refusal


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
@pytest.mark.parametrize("built_in", [27, 31, 36, 50, 58])
def test_japanese_excels_own_date_formats_are_dates(read, epoch, built_in):
    book = workbook(news=[HEADER, [1, date(2012, 3, 5), "x"], [2, date(1905, 7, 4), "y"]])
    book.epoch = epoch
    book["news"]["B2"].number_format = book["news"]["B3"].number_format = "mm-dd-yy"
    content = edited(saved(book), b'numFmtId="14"', b'numFmtId="%d"' % built_in)
    assert read("a.xlsx", content).column("date") == ["2012-03-05", "1905-07-04"]


def test_an_escape_is_undone_once(read):
    content = saved(workbook(news=[HEADER, [1, 2012, "_x005F_x0041_ _x0041_"]]))
    assert read("a.xlsx", content).column("text") == ["_x0041_ A"]


def test_a_long_number_keeps_every_digit_in_a_table_that_starts_anywhere(read):
    content = saved(workbook(news=[[], [None, *HEADER], [None, 77777, 2012, "x"]]))
    assert read("a.xlsx", edited(content, b"77777", b"1234567890123456789")).column("id") == ["1234567890123456789"]


def test_opendocument(read):
    def row(*cells):
        cells = (f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in cells)
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as parts:
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        parts.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        parts.writestr(
            "content.xml", f'<table:table table:name="a">{row(*HEADER)}{row("a", 2012, "本", "NA")}</table:table>'
        )
    assert read("a.ods", content.getvalue()).articles == [("a", "2012", "", "本", None)]
