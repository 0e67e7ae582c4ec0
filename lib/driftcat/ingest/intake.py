"""Reading a run's input, and deciding which of its records go on."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.errors import MOST_NAMED, InputError, named
from driftcat.ingest.file_history import FileHistory, State
from driftcat.ingest.label_checks import (
    disallowed,
    object_to_one_off_labels,
    object_to_too_many_categories,
    reject_categories,
    reject_lists,
    reject_unknown_ids,
)
from driftcat.ingest.reading_checks import joined_labels, refuse_mistaken_ids, reject_joined_labels
from driftcat.ingest.screening import from_sources, is_kind, rejects, screen, with_hashes
from driftcat.ingest.sources import UNDONE, Source, record_counts, set_aside_messages, warning_messages, written_labels
from driftcat.readers.categories import may_seem_several
from driftcat.readers.inputs import Inputs, read_inputs
from driftcat.readers.listing import InputFile, list_inputs
from driftcat.readers.records import Kind
from driftcat.runtime.threads import together
from driftcat.settings.reading import ReadSettings
from driftcat.store.categories import stored_spellings, with_categories
from driftcat.store.stored_ids import StoredIds, for_ids
from driftcat.store.taxonomy import in_stored_form, stored_taxonomy
from driftcat.store.writing.rejects import without_removed
from driftcat.store.writing.transaction import Transaction

RETAKE = "`driftcat reindex FILES --retake` takes them in again."
# A first build in which fewer of the records have several categories says what it made of them.
FEW_LISTS = 0.05


@dataclass
class Intake:
    """The records that were taken in, with their labels in the stored spelling."""

    records: DataFrame | None = None
    stored_ids: StoredIds | None = None
    labels: set[str] = field(default_factory=set)
    has_bare_labels: bool = False
    # One message for each file that was set aside.
    problems: list[str] = field(default_factory=list)
    # The rows of `files` for those that were read.
    files: list[dict[str, Any]] = field(default_factory=list)

    def record_files(self, working: Transaction) -> None:
        if self.files:
            working.append("files", working.frame_of("files", self.files))


def read_input(working: Transaction, inputs: Inputs, retake: bool) -> Intake:
    """Store the rejects, and return the good records."""
    spark, settings = working.spark, _reading_settings(working)
    if isinstance(inputs, DataFrame):
        return _take(working, read_inputs(spark, inputs, settings), [], FileHistory(working, []), retake)
    listed = list_inputs(spark, inputs, skip=working.store.root)
    history = FileHistory(working, listed)
    files = [file if retake else history.resumed(file) for file in history.to_read(listed, retake)]
    working.run.counts |= {"files_read": len(files), "files_unchanged": len(listed) - len(files)}
    intake = _take(working, read_inputs(spark, files, settings), files, history, retake) if files else Intake()

    unchanged = sorted({file.path for file in listed} - {file.path for file in files})
    if undone := [path for path in unchanged if history.state(path) == State.UNDONE]:
        working.warn(f"Still passing over records that a rollback undid, in {named(undone)}. {RETAKE}")
    if set_aside := [path for path in unchanged if history.state(path) == State.SET_ASIDE]:
        message = f"Still set aside, and unchanged: {named(set_aside)}. `driftcat export rejects` says why."
        (intake.problems if len(set_aside) == len(listed) else working.run.warnings).append(message)
    return intake


def _reading_settings(working: Transaction) -> ReadSettings:
    """A name that the taxonomy lists is one category, whatever punctuation it holds."""
    settings, taxonomy = working.settings.read, stored_taxonomy(working)
    names = [name for name in (*taxonomy.parents, *taxonomy.names.values()) if may_seem_several(name)]
    return settings.model_copy(update={"real_values": (*settings.real_values, *names)})


def _take(
    working: Transaction, parsed: DataFrame, files: list[InputFile], history: FileHistory, retake: bool
) -> Intake:
    records = working.stage("records", with_hashes(parsed))
    if working.has("undone") and not retake:
        records = _mark_undone(working, records)
    known = [*working.run.archive["label_names"], *working.settings.categories.allowed]
    taxonomy = stored_taxonomy(working)
    stored_ids, sources = together(working.spark, partial(StoredIds.among, records, working), partial(screen, records))
    names = [*known, *taxonomy.parents, *taxonomy.names.values()]
    records, sources = _screened(working, records, sources, names, stored_ids)
    set_aside = [path for path, source in sources.items() if source.problem]
    if any(file.read_up_to is not None and file.path in set_aside for file in files):
        # A table's last few rows can look bad, or leave the order of day and month open, where all of it does not.
        whole = [replace(file, read_up_to=None) if file.path in set_aside else file for file in files]
        return _take(working, read_inputs(working.spark, whole, _reading_settings(working)), whole, history, retake)
    taken = [source for source in sources.values() if not source.problem]
    problems = set_aside_messages(sources)
    if not working.has("articles") and not any(source.kinds[Kind.ARTICLE] for source in taken):
        raise InputError("\n".join(["The input holds no usable article.", *problems[:MOST_NAMED]]))

    _report(working, sources)
    _drop_old_rejects(working, records, [file for file in files if history.had_rejects(file.path)])
    if working.run.counts["rejected"] or set_aside:
        bad = rejects(records, set_aside).withColumn("run", F.lit(working.run.run))
        working.append("rejects", without_removed(bad, working.table("removals")))
    # A first build has only now settled a setting that decides what is rejected.
    history = history if working.has("articles") else FileHistory(working, [])
    rows = [history.row(file, sources.get(file.path, Source())) for file in files]
    if not working.run.counts["kept"]:
        return Intake(problems=problems, files=rows)

    spellings = in_stored_form(stored_spellings(written_labels(taken), known), working, working.settings)
    good = records.where(is_kind(Kind.ARTICLE, Kind.LABEL) & ~from_sources(set_aside))
    good = with_categories(good, spellings)
    # The category map is made from these, before the labels are counted.
    working.run.archive["label_names"] = sorted({*working.run.archive["label_names"], *spellings.values()})
    if working.has("undone") and retake:
        working.delete("undone", good.select("id", "revision"))
    has_bare_labels = any(source.kinds[Kind.LABEL] for source in taken)
    return Intake(good, stored_ids, set(spellings.values()), has_bare_labels, problems, rows)


def _drop_old_rejects(working: Transaction, records: DataFrame, files: list[InputFile]) -> None:
    """Those of the records that have just been read again."""
    if whole := [(file.path,) for file in files if file.read_up_to is None]:
        working.delete("rejects", working.spark.createDataFrame(whole, "source string"))
    if partly := [file.path for file in files if file.read_up_to is not None]:
        old, new = (
            frame.where(from_sources(partly)).withColumn("key", F.coalesce("id", "raw"))
            for frame in (working.table("rejects"), records)
        )
        working.delete("rejects", old.join(new, ["source", "key"], "left_semi").select("source", "position", "run"))


def _mark_undone(working: Transaction, records: DataFrame) -> DataFrame:
    undone = working.stage("undone", for_ids(working.table("undone"), records).withColumn("undone", F.lit(True)))
    kind = F.when(F.col("undone") & is_kind(Kind.ARTICLE, Kind.LABEL), UNDONE).otherwise(F.col("kind"))
    return records.join(undone, ["id", "revision"], "left").withColumn("kind", kind).drop("undone")


def _screened(
    working: Transaction, records: DataFrame, sources: dict[str, Source], known: list[str], stored_ids: StoredIds
) -> tuple[DataFrame, dict[str, Source]]:
    """Each check can make more rejects, and so set another file aside."""

    def judge(found: dict[str, Source]) -> dict[str, Source]:
        object_to_one_off_labels(found, known)
        return found

    def go_on_with(checked: DataFrame) -> tuple[DataFrame, dict[str, Source]]:
        """A check that finds nothing returns the same frame."""
        return checked, sources if checked is records else judge(screen(checked))

    sources = judge(sources)
    if working.settings.categories.multi_label is None:
        _decide_on_lists(working, [source for source in sources.values() if not source.problem])
    settings = working.settings
    if any(source.other_ids for source in sources.values()) and working.has("articles"):
        records, sources = go_on_with(refuse_mistaken_ids(working, records))
    if not settings.categories.multi_label and any(source.lists for source in sources.values()):
        records, sources = go_on_with(reject_lists(records))
    if labels := joined_labels(sources, known, settings):
        records, sources = go_on_with(reject_joined_labels(records, labels))
    if labels := disallowed(written_labels(sources.values()), settings.categories):
        records, sources = go_on_with(reject_categories(records, labels))
    # A file that is set aside takes along the articles that other files' labels were for.
    allowed_for = None
    while (set_aside := [path for path, source in sources.items() if source.problem]) != allowed_for:
        if any(source.kinds[Kind.LABEL] for source in sources.values()):
            records, sources = go_on_with(reject_unknown_ids(working, records, set_aside, stored_ids))
        object_to_too_many_categories(sources, working.run.archive["label_names"])
        allowed_for = set_aside
    return records, sources


def _decide_on_lists(working: Transaction, taken: list[Source]) -> None:
    lists = sum(source.lists for source in taken)
    working.run.settings["categories"]["multi_label"] = lists > 0
    if 0 < lists < FEW_LISTS * written_labels(taken).total():
        working.warn(
            f"Only {lists:,} of the records have several categories, but with them any article may be given several. "
            "For one each, build the store anew with --set categories.multi_label=false, which rejects those records."
        )


def _report(working: Transaction, sources: dict[str, Source]) -> None:
    taken = {path: source for path, source in sorted(sources.items()) if not source.problem}
    working.run.counts |= record_counts(sources) | {"files_set_aside": len(sources) - len(taken)}
    working.run.counts["null_words"] = sum(source.warnings.total() for source in taken.values())
    for message in warning_messages(sources):
        working.warn(message)
    if several := sum(source.rejected_lists for source in taken.values()):
        options = "--set read.category_separator=..., if they share a cell"
        if not working.settings.categories.multi_label:
            options = f"--full --set categories.multi_label=true, and with {options}"
        working.warn(
            f"{several:,} records were rejected because they seem to have several categories. "
            f"To take them in, run this again with {options}."
        )
    if derived := sum(source.derived_ids for source in taken.values()):
        working.warn(f"{derived:,} articles have no id, so one was derived from each. They cannot be corrected by id.")
    if undone := [f"{source.passed_over:,} in {path}" for path, source in taken.items() if source.passed_over]:
        working.warn(f"Passed over records that a rollback undid: {named(undone)}. {RETAKE}")
