"""Every command through the command line and the API, and every method's first build, on real text.

    python tests/benchmarks/every_command.py CORPORA SCRATCH [commands] [methods] [--corpora NAME...]

An archive is a corpus from some year on, with a twentieth of its last two years labelled and the rest of it in full.
Its newest 500 articles are the night. The API's session is started and has built the sample before it is timed.
"""

import argparse
import shutil
import sys
import time
from pathlib import Path

import pandas as pd
from timing import DRIFTCAT, cleared, reindex, timed

import driftcat
from driftcat.settings.methods import METHODS

# Each with its first year.
CORPORA = {"jser": 2013, "wiki_events": 2018, "arxiv_multi": 2008, "watchers": 2000}
NIGHT = 500


def write_inputs(corpus, first_year, folder):
    articles = pd.read_json(corpus, lines=True, dtype=False, convert_dates=False).sort_values(["date", "id"])
    articles = articles.rename(columns={"categories": "category"})[articles.date >= str(first_year)]
    archive, night = articles[:-NIGHT].reset_index(drop=True), articles[-NIGHT:]
    years = archive.date.str[:4].astype(int)
    is_labelled = (years < years.max() - 1) | (archive.index % 20 == 0)
    folder.mkdir(parents=True)
    for name, rows in {
        "archive": archive.assign(category=archive.category.where(is_labelled)),
        "night": night.assign(category=None),
        "labelled": night,
    }.items():
        rows.to_json(folder / f"{name}.jsonl", orient="records", lines=True, force_ascii=False)
    (folder / "ids.txt").write_text("\n".join(night.id[:3]))
    print(f"{corpus.name}: {len(archive):,} articles")
    return night.id.iloc[-1]


def calls(folder, article):
    """Each command's arguments, and the same through an Archive. A frame is collected."""
    night, labelled, ids = (folder / name for name in ("night.jsonl", "labelled.jsonl", "ids.txt"))
    table, page, model = (folder / name for name in ("out.csv", "out.html", "out.model"))
    return {
        "a night": (["reindex", night], lambda a: a.reindex(night)),
        "predict": (["predict", night, "--output", table], lambda a: a.predict(night).toArrow()),
        "score": (["score", labelled], lambda a: a.score(labelled)),
        "status": (["status"], lambda a: a.status()),
        "explain": (["explain", article], lambda a: a.explain(article)),
        "label-next": (["label-next", "--output", folder / "sheet.xlsx"], lambda a: a.label_next().toArrow()),
        "report": (["report", "--output", page], lambda a: a.write_report(page)),
        "export predictions": (
            ["export", "predictions", "--output", table],
            lambda a: a.table("predictions").toArrow(),
        ),
        "export changes": (["export", "changes", "--since", 1, "--output", table], lambda a: a.changes(1).toArrow()),
        "export subjects": (["export", "subjects", "--output", table], lambda a: a.subjects().toArrow()),
        "export model": (["export", "model", "--output", model], lambda a: a.export_model(model)),
        "remove": (["remove", ids], lambda a: a.remove(ids)),
        "rollback": (["rollback", "--to", 2, "--restore-removed"], lambda a: a.rollback(2, restore_removed=True)),
        "maintain": (["maintain"], lambda a: a.maintain()),
    }


def seconds_of(name, call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    print(f"{name:<52}{time.perf_counter() - started:8.1f} s")


def commands(folder, article):
    reindex("first build", folder / "archive.jsonl", folder / "store")
    archive = driftcat.Archive(shutil.copytree(folder / "store", folder / "copy"))
    for name, (arguments, call) in calls(folder, article).items():
        timed(name, *DRIFTCAT, *arguments, "--store", folder / "store")
        seconds_of("    through the API", call, archive)


def methods(folder, _):
    has_lists = isinstance(pd.read_json(folder / "labelled.jsonl", lines=True).category[0], list)
    for name, method in METHODS.items():
        if method.takes_lists or not has_lists:
            archive = driftcat.Archive(folder / name, settings={"method": name})
            seconds_of(f"first build through the API, {name}", archive.reindex, folder / "archive.jsonl")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="CORPORA", type=Path)
    parser.add_argument("scratch", metavar="SCRATCH", type=Path)
    parser.add_argument("parts", nargs="+", choices=["commands", "methods"])
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    args.scratch.mkdir(parents=True, exist_ok=True)
    timed("sample", *DRIFTCAT, "sample", "--output", args.scratch / "sample.jsonl")
    driftcat.Archive(cleared(args.scratch / "sample")).reindex(args.scratch / "sample.jsonl")
    for name in args.corpora:
        folder = cleared(args.scratch.absolute() / name)
        article = write_inputs(args.folder / f"{name}.jsonl.gz", CORPORA[name], folder)
        for part in args.parts:
            {"commands": commands, "methods": methods}[part](folder, article)


if __name__ == "__main__":
    main()
