"""Reading a run's input, and deciding which of its records go on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.errors import MOST_NAMED, InputError, named
from driftcat.ingest.file_history import FileHistory, State
from driftcat.ingest.screening import (
    Source,
    from_sources,
    is_kind,
    record_counts,
    rejected_where,
    rejects,
    screen,
    set_aside_messages,
    with_hashes,
)
from driftcat.readers.frames import read_records, records_from_frame
from driftcat.readers.listing import InputFile, list_inputs
from driftcat.readers.records import Kind
from driftcat.store.categories import stored_spellings, translated
from driftcat.store.transaction import Transaction

Inputs = Sequence[str] | DataFrame

FRAME_SOURCE = "DataFrame"
NO_SUCH_ARTICLE = "It has a category but no text, and no stored article has its id."


@dataclass
class Intake:
    """The records that were taken in, with their labels in the stored spelling."""

    records: DataFrame | None = None
    labels: set[str] = field(default_factory=set)
    has_bare_labels: bool = False
    # One message for each file that was set aside.
    problems: list[str] = field(default_factory=list)


def read_input(working: Transaction, inputs: Inputs) -> Intake:
    """Record the files and their rejects, and return the good records."""
    spark, settings, history = working.spark, working.settings.read, FileHistory(working)
    if isinstance(inputs, DataFrame):
        return _take(working, records_from_frame(inputs, settings, FRAME_SOURCE), [], history)
    listed = list_inputs(spark, inputs, skip=working.store.root)
    files = history.to_read(listed)
    working.run.counts |= {"files_read": len(files), "files_unchanged": len(listed) - len(files)}
    intake = _take(working, read_records(spark, files, settings), files, history) if files else Intake()

    unchanged = sorted({file.path for file in listed} - {file.path for file in files})
    if set_aside := [path for path in unchanged if history.state(path) == State.SET_ASIDE]:
        message = f"Still set aside, and unchanged: {named(set_aside)}. `driftcat export rejects` says why."
        (intake.problems if len(set_aside) == len(listed) else working.run.warnings).append(message)
    return intake


def _take(working: Transaction, parsed: DataFrame, files: list[InputFile], history: FileHistory) -> Intake:
    records = working.stage("records", with_hashes(parsed))
    sources = screen(records)
    if any(source.kinds[Kind.LABEL] for source in sources.values()):
        records = _reject_stray_labels(working, records, [path for path, source in sources.items() if source.problem])
        sources = screen(records)

    undone = [path for path, source in sources.items() if files and history.was_undone(source)]
    if undone:
        working.warn(f"Not taken in, since a rollback undid the same content: {named(sorted(undone))}.")
        records = records.where(~from_sources(undone))
    judged = {path: sources[path] for path in sorted(sources) if path not in undone}
    set_aside = [path for path, source in judged.items() if source.problem]
    taken = [source for source in judged.values() if not source.problem]
    problems = set_aside_messages(judged)
    if not working.has("articles") and not any(source.kinds[Kind.ARTICLE] for source in taken):
        raise InputError("\n".join(["The input holds no usable article.", *problems[:MOST_NAMED]]))

    counts = record_counts(judged)
    working.run.counts |= counts | {"files_set_aside": len(set_aside)}
    if derived := sum(source.derived_ids for source in taken):
        working.warn(f"{derived:,} articles have no id, so one was derived from each. They cannot be corrected by id.")
    if stale := [(file.path,) for file in files if history.had_rejects(file.path)]:
        working.delete("rejects", working.spark.createDataFrame(stale, "source string"))
    if counts["rejected"] or set_aside:
        working.append("rejects", rejects(records, set_aside).withColumn("run", F.lit(working.run.run)))
    if files:
        rows = [history.row(file, sources.get(file.path, Source())) for file in files]
        working.append("files", working.frame_of("files", rows))
    if not counts["kept"]:
        return Intake(problems=problems)

    written = sum((source.labels for source in taken), Counter[str]())
    spellings = stored_spellings(written, working.run.archive.get("label_names", []))
    good = records.where(is_kind(Kind.ARTICLE, Kind.LABEL) & ~from_sources(set_aside))
    good = good.withColumn("category", translated("category", spellings))
    return Intake(good, set(spellings.values()), any(source.kinds[Kind.LABEL] for source in taken), problems)


def _reject_stray_labels(working: Transaction, records: DataFrame, set_aside: list[str]) -> DataFrame:
    arriving = records.where(is_kind(Kind.ARTICLE) & ~from_sources(set_aside))
    known = (
        arriving.select("id")
        .union(working.table("articles").select("id"))
        .union(working.table("removals").select("id"))
    )
    labelled = records.where(is_kind(Kind.LABEL)).select("id").distinct()
    strays = working.stage("strays", labelled.join(known.join(labelled, "id", "left_semi"), "id", "left_anti"))
    marked = records.join(strays.withColumn("stray", F.lit(True)), "id", "left")
    return rejected_where(marked, is_kind(Kind.LABEL) & F.col("stray"), F.lit(NO_SUCH_ARTICLE)).drop("stray")
