import re
import shlex
from pathlib import Path

from support import driftcat

ROOT = Path(__file__).parents[1]


def test_the_readme_commands_run_in_order(spark, tmp_path, monkeypatch):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks).splitlines():
        # The shared JVM has a working folder of its own.
        arguments = [tmp_path / word if "." in word or word == "store" else word for word in shlex.split(line)[1:]]
        driftcat(*arguments)
    assert {"predictions.csv", "report.html", "sheet.xlsx", "predicted.jsonl"} <= {p.name for p in tmp_path.iterdir()}


def test_every_relative_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^):#]+)[^):]*\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
