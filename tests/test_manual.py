import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest

from support import by_id, driftcat, published, read_jsonl

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
PATHS = re.compile(r"store|incoming|[\w/]+\.[a-z]{3,5}")


def run_commands(page, folder):
    """driftcat's go to the shared JVM, which has a working folder of its own. The others go to a shell."""
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    for part in re.split(r"(?m)^(driftcat .*)$", script):
        if part.startswith("driftcat "):
            driftcat(*(folder / word if PATHS.fullmatch(word) else word for word in shlex.split(part)[1:]))
        else:
            subprocess.run(["sh", "-ec", part], cwd=folder, check=True)


@pytest.mark.scenario
def test_the_first_month_goes_as_its_page_says(spark, tmp_path):
    run_commands(ROOT / "docs" / "first-month.md", tmp_path)
    assert {row["id"]: row["category"] for row in read_jsonl(tmp_path / "changes.jsonl")} == {
        "n1": "sports",
        "n2": "politics",
    }
    assert by_id(tmp_path / "store", "labels", "category")["n2"] == "society"
    assert by_id(tmp_path / "store", "predictions", "category")["a9"] == "arts"
    assert published(tmp_path / "store").settings.publishing.min_confidence == 0.6


@pytest.mark.long
def test_the_readme_commands_run_in_order(spark, tmp_path):
    run_commands(ROOT / "README.md", tmp_path)
    assert {"predictions.csv", "report.html"} <= {path.name for path in tmp_path.iterdir()}


def test_the_reference_pages_are_what_the_code_gives():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make docs`."


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"
