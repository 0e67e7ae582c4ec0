import re
from collections import Counter

from browser import look
from support import ARCHIVE, by_id, driftcat


def test_the_page_shows_the_stores_own_figures_and_agrees_with_status(first_build, tmp_path):
    store, page = first_build / "store", tmp_path / "report.html"
    driftcat("report", "--store", store, "--output", page)
    quality, profiles = look(
        page,
        """[all("#quality > .scroll tbody tr").map(row => [...row.cells].slice(0, 4).map(cell => cell.innerText)),
        all(".profile").map(profile => [
          profile.querySelector("h3").innerText,
          profile.querySelector("dd.lasting").innerText.split(", "),
          [...profile.querySelectorAll("tbody tr")].map(row => [...row.cells].slice(0, 3).map(c => +c.textContent)),
        ])]""",
    )
    lines = driftcat("status", "--store", store).output.splitlines()
    models = [re.split(" {2,}", line.removeprefix("adaptive:")) for line in lines if re.match(r"adaptive:\S+  ", line)]
    measured = [[years, labels, categories, f] for years, _, _, f, labels, categories, _ in models if labels != "0"]
    assert measured
    assert [row for row in reversed(quality) if row[1] != "0"] == measured

    labels = Counter((row["category"], int(row["date"][:4])) for row in ARCHIVE if row["category"])
    predictions = Counter(by_id(store, "predictions", "category", "year").values())
    shown = {(name, year): tuple(sizes) for name, _, years in profiles for year, *sizes in years}
    assert shown == {cell: (labels[cell], predictions[cell]) for cell in labels | predictions}
    assert {"stadium", "coach", "試合"} & {term for name, terms, _ in profiles if name == "sports" for term in terms}


def test_a_wrong_suffix_is_refused_before_the_store_is_opened(tmp_path):
    assert ".html" in driftcat("report", "--store", tmp_path, "--output", "report.pdf", exits=2).output
    assert ".xlsx" in driftcat("label-next", "--store", tmp_path, "--output", "sheet.delta", exits=2).output
