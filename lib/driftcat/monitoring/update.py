"""Bringing the months and the new subjects up to date with a run's articles and predictions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

import pyarrow as pa
from pyspark.sql import DataFrame

from driftcat.model.packing import pack, unpack
from driftcat.monitoring import queries
from driftcat.monitoring.counting import Counting
from driftcat.monitoring.new_subjects import ADVICE, new_subjects, without_terms
from driftcat.monitoring.search import Search
from driftcat.monitoring.state import State, recent_years, stored_part, stored_subjects
from driftcat.monitoring.subjects import Subjects
from driftcat.monitoring.tally import Tally
from driftcat.monitoring.topics import import_nmf
from driftcat.runtime.threads import meanwhile, together
from driftcat.scoring.edits import Edits
from driftcat.store.compatibility import changes_publishing
from driftcat.store.history import readable_runs
from driftcat.store.taxonomy import stored_taxonomy
from driftcat.store.writing.transaction import Transaction


def update_monitoring(working: Transaction, edits: Edits | None) -> None:
    """An ordinary night counts only its own articles. A run that scored whole years again starts afresh."""
    state, years = State.from_json(working.run.monitoring), recent_years(working.run.archive)
    if not working.has("monitoring") or state.years != years or _scores_differently(working):
        _start_afresh(working)
    elif edits and (edits.stored or set(edits.years) & set(years)):
        with working.step("monitoring"):
            vocabulary, subjects = _stored(working, "vocabulary"), stored_subjects(working)
            counting = Counting(vocabulary, subjects, stored_taxonomy(working))
            if state.add_night(queries.count_edits(working, edits, years, counting)):
                with meanwhile(working.spark, import_nmf):
                    recent = queries.recent_sample(working, years)
                if (found := _search(working, state, recent, _stored(working, "labelled"))) or subjects:
                    # Replacing the last search's row would have Delta read its log, which takes as long as the search.
                    write = partial(working.append, "monitoring", _rows(working, found))
                    _count_again(working, state, vocabulary, found, write)
            working.run.monitoring = state.to_json()


def forget_removed(working: Transaction) -> None:
    """After articles were taken out. Earlier warnings may quote their terms, and a run's row is kept for ever."""
    runs, _ = readable_runs(working.store)
    erased = [replace(run, warnings=list(map(without_terms, run.warnings))) for run in runs]
    if erased != runs:
        working.rewritten_runs = erased
    if working.run.counts["removed"]:
        _start_afresh(working)


def _scores_differently(working: Transaction) -> bool:
    now, then = (
        ([(model.period, model.fitted_run) for model in side.run.models], side.settings.categories)
        for side in (working, working.before)
    )
    return now != then or changes_publishing(working.before, working)


def _start_afresh(working: Transaction) -> None:
    with working.step("monitoring"):
        state = replace(State.from_json(working.run.monitoring), years=recent_years(working.run.archive))

        def search() -> tuple[pa.Array, Subjects | None]:
            with meanwhile(working.spark, import_nmf):
                recent, labelled = queries.both_samples(working, state.years)
            return labelled, _search(working, state, recent, labelled)

        (labelled, found), vocabulary = together(working.spark, search, lambda: queries.labelled_vocabulary(working))
        rows = _rows(working, found, vocabulary=vocabulary, labelled=labelled)
        _count_again(working, state, vocabulary, found, partial(working.overwrite, "monitoring", rows))
        working.run.monitoring = state.to_json()


def _search(working: Transaction, state: State, recent: pa.Table, labelled: pa.Array) -> Subjects | None:
    search = Search(working.settings.seed, working.run.run, count(state.last_number + 1), stored_subjects(working))
    found = search.find(recent, labelled)
    state.last_number = next(search.numbers) - 1
    state.unsearched_articles = state.unsearched_runs = 0
    return found


def _rows(working: Transaction, found: Subjects | None, **used: pa.Array) -> DataFrame:
    parts = {part: pack(terms) for part, terms in used.items()} | {"subjects": found.to_bytes() if found else b""}
    rows = [{"part": part, "bytes": packed, "run": working.run.run} for part, packed in parts.items()]
    return working.frame_of("monitoring", rows)


def _count_again(
    working: Transaction, state: State, vocabulary: pa.Array, found: Subjects | None, write: Callable[[], None]
) -> None:
    """Count the recent years by what a search found while that is written, and name the subjects that are new."""
    counting, state.tally = Counting(vocabulary, found, stored_taxonomy(working)), Tally()
    with meanwhile(working.spark, write):
        state.tally.add(queries.count_years(working, state.years, counting))
    for subject in new_subjects(found.found if found else [], state.tally):
        working.warn(f"{subject.describe(counting.taxonomy.name)} {ADVICE}")


def _stored(working: Transaction, part: str) -> pa.Array:
    return unpack(stored_part(working, part) or pack(pa.array([], pa.string())))
