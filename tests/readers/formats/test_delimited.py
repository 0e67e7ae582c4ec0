import csv
import io
import random

import pytest

CLEAN = 'id,date,text,category\n1,2012-03-05,"一行目\n二行目",経済\n2,2013,"He said ""no"", twice",\n3,2014,C:\\,007\n'
EXPECTED = [
    ("1", "2012-03-05", "", "一行目\n二行目", "経済"),
    ("2", "2013", "", 'He said "no", twice', None),
    ("3", "2014", "", "C:\\", "007"),
]


def rewritten(**dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(csv.reader(io.StringIO(CLEAN)))
    return output.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + rewritten(quoting=csv.QUOTE_ALL),
        rewritten(delimiter=";"),
        rewritten(delimiter="\t"),
        "sep=;\n" + rewritten(delimiter=";"),
        '記事一覧,,\nDate,2024-01-01\n"Made by\nthe desk"\n\n' + CLEAN,
        CLEAN.replace("経済\n", "経済\n\n  \n,,,\n\ufeffid,date,text,category\n").rstrip(),
        CLEAN.replace(',"', ', "'),
        CLEAN.replace('twice",', 'twice"'),
        rewritten(lineterminator=",\n").replace("category,", "category"),
        rewritten(lineterminator=",note\n").replace("category,note", "category,"),
    ],
)
def test_a_table_as_saved_reads_like_a_clean_one(read, content):
    assert read("a.csv", content).articles == EXPECTED


def test_a_row_with_too_many_or_too_few_fields_is_rejected_not_shifted(read):
    records = read("a.csv", "id,date,text,category\n1,2012,one, two,\n2,2012\n3,2012,x,a\n4,2012,cut sh")
    assert records.column("raw") == ["1,2012,one, two,", "2,2012", None, "4,2012,cut sh"]


@pytest.mark.parametrize("later", ["y", '"y"'])
def test_an_unclosed_quote_swallows_no_other_record(read, later):
    records = read("a.csv", f'id,date,text\n1,2012,"open\n2,2012,x\n3,2012,{later}\n')
    assert records.column("text") == [None, "x", "y"]


def test_in_tsv_without_quoting_a_quote_is_text(read):
    assert read("a.tsv", 'id\tdate\ttext\n1\t2012\t"No," he said\n').column("text") == ['"No," he said']


def test_any_text_that_a_csv_writer_wrote_reads_back(read):
    rng = random.Random(0)
    texts = ["a" + "".join(rng.choices('あ,;"\t\n\\ |\u2028\x00', k=rng.randrange(12))) + "z" for _ in range(300)]
    for delimiter in ",;\t":
        output = io.StringIO()
        rows = [("id", "text", "date"), *((number, text, 2012) for number, text in enumerate(texts))]
        csv.writer(output, delimiter=delimiter).writerows(rows)
        assert read("a.csv", output.getvalue()).column("text") == texts


def test_plain_tsv_keeps_its_quotes_and_every_row(read):
    texts = ['"A quote that is left open', "Rain fell.", 'A nail of 2"', '"Wholly quoted"']
    content = "id\tdate\ttext\tlabel\n" + "".join(f"{n}\t2012\t{text}\tc\n" for n, text in enumerate(texts))
    assert read("a.tsv", content).column("text") == texts


def test_two_stray_quotes_in_a_csv_swallow_no_record_between_them(read):
    records = read("a.csv", 'id,date,text\n1,2012,"open\n2,2012,x\n3,2012,a nail of 2"\n')
    assert records.column("text") == [None, "x", 'a nail of 2"']


@pytest.mark.parametrize("clean_rows", [0, 1_500])
def test_backslash_quotes_are_read_wherever_they_first_appear(read, clean_rows):
    written = [r'"Say \"when\" now"', r'"\"No\", he said"', r"C:\news", r'"2\""', '"one\n\\"two\\""', r'"\"a\" \\"']
    texts = ['Say "when" now', '"No", he said', r"C:\news", '2"', 'one\n"two"', '"a" \\']
    content = "id,date,text,label\n" + "".join(f"1,2012,{text},c\n" for text in ["x"] * clean_rows + written)
    assert read("a.csv", content).column("text")[clean_rows:] == texts


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize("label", ['"c"', ""])
def test_rs_row_names_have_no_header(read, separator, label):
    content = f'"id"|"date"|"text"|"label"\n"1"|"a"|2012-03-05|"Say \\"hi\\""|{label}\n"2"|"b"|2013-03-05|"y"|{label}\n'
    category = "c" if label else None
    assert read("a.txt", content.replace("|", separator)).articles == [
        ("a", "2012-03-05", "", 'Say "hi"', category),
        ("b", "2013-03-05", "", "y", category),
    ]


def test_one_row_with_a_comma_too_many_has_no_row_name(read):
    assert "5 fields" in read("a.csv", "id,date,text,category\n1,2012,one, two,c\n")[0]["reason"]
