"""A first look at what a store holds."""

from collections.abc import Iterator
from itertools import islice

import pyarrow.compute as pc

from driftcat.monitoring.content_words import is_content_word
from driftcat.store.snapshot import Snapshot

PREDICTIONS = 6
CATEGORIES = 8
TERMS = 6


def example_lines(snapshot: Snapshot) -> Iterator[str]:
    store, versions = snapshot.store, snapshot.run.tables
    yield "\nSome predictions"
    for row in store.head("predictions", versions["predictions"], PREDICTIONS).to_pylist():
        answer = f"{row['confidence']:.2f}  {row['category']}" if row["category"] else row["reason"]
        yield f"  {row['id']}  {row['date']}  {answer}"

    terms = store.arrow("terms", versions["terms"]).sort_by([("score", "descending"), ("term", "ascending")])
    newest = pc.max(terms["year"]).as_py()
    kinds = {"Independent terms, which last": pc.field("kind") == "independent"}
    if newest is not None:
        kinds[f"Dependent terms of {newest}"] = pc.field("year") == newest
    for heading, condition in kinds.items():
        yield f"\n{heading}"
        for category in snapshot.run.archive["categories"][:CATEGORIES]:
            best = terms.filter(condition & (pc.field("category") == category))["term"].to_pylist()
            yield f"  {category}: {', '.join(islice(filter(is_content_word, best), TERMS))}"
