import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from driftcat.cli.shared.options import Invocation, command, store_option

if TYPE_CHECKING:
    from driftcat.commands.explain import Explanation
    from driftcat.model.explanation import Candidate

KINDS = {"lasting": "lasting", "period": "of its period", None: ""}
# A terminal would obey these in an article's title.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@command
@click.argument("article_id", metavar="ID")
@store_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def explain(call: Invocation, article_id: str, store: str, as_json: bool) -> None:
    """Show the terms behind one article's categories, and the runners-up."""
    snapshot = call.snapshot(store)
    from driftcat.commands import explain as explanation

    found = explanation.explain(snapshot, article_id, call.overrides)
    if as_json:
        click.echo(json.dumps(asdict(found), ensure_ascii=False, indent=2))
    else:
        click.echo("\n".join(CONTROL_CHARACTERS.sub(" ", line).rstrip() for line in _lines(found)))


def _lines(found: "Explanation") -> Iterator[str]:
    yield f"{found.id}  {found.date}  {found.title}"
    if found.labels:
        yield f"A person labelled it {'; '.join(found.labels)}, and that stands. The model may have learnt from it."
    yield ""
    names = dict(zip(found.categories, found.names, strict=False))
    if found.category is None:
        yield f"No category from {found.model}. {found.reason}"
    else:
        shown = _shown(found.category, names.get(found.category))
        yield f"{shown}, with confidence {found.confidence:.2f}, from {found.model}"
        yield from _evidence_lines(found)
    for other in found.also_given:
        yield ""
        yield f"{_shown(other.category, other.name)}, with confidence {other.probability:.2f}"
        yield from _evidence_lines(other)
    own = {found.category, *(other.category for other in found.also_given)}
    if implied := [pair for pair in zip(found.categories, found.confidences, strict=True) if pair[0] not in own]:
        yield ""
        yield from (f"Implied: {_shown(above, names[above])}, {confidence:.2f}" for above, confidence in implied)
    for other in found.runners_up:
        yield ""
        role = "Runner-up" if found.category else "Candidate"
        yield f"{role}: {_shown(other.category, other.name)}, {other.probability:.2f}"
        yield from _evidence_lines(other)


def _shown(category: str, name: str | None) -> str:
    return category if name in (None, category) else f"{name} ({category})"


def _evidence_lines(view: "Explanation | Candidate") -> Iterator[str]:
    if view.encoder_weight is not None:
        yield f"  {view.encoder_weight:+7.3f}  the encoder's reading of the text"
    yield from (f"  {term.weight:+7.3f}  {KINDS[term.kind]:<13}  {term.term}" for term in view.terms)
