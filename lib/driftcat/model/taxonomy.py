"""The tree of categories, in the spellings that a store's labels use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Self

from driftcat.errors import named
from driftcat.readers.categories import category_key
from driftcat.readers.taxonomy import Concept, taxonomy_error


@dataclass(frozen=True)
class Taxonomy:
    """A category that it lacks stands at the top, under its own name. So an empty one changes nothing."""

    # Every category of the tree, with None for one at the top.
    parents: dict[str, str | None] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, concepts: Sequence[Concept], categories: Collection[str]) -> Self:
        """`categories` keep their spelling. The others are written as most of those are: by code, URI or name."""
        index = _Index(concepts, categories)
        members = {index.spelling(concept): concept for concept in concepts} | index.found
        spellings = {concept.code: index.spelling(concept) for concept in concepts}
        parents = _parents(concepts)
        return cls(
            {category: spellings.get(parents[concept.code]) for category, concept in members.items()},
            {category: name for category, concept in members.items() if (name := concept.name(index.usual_form))},
        )

    def __bool__(self) -> bool:
        return bool(self.parents)

    def name(self, category: str) -> str:
        """What to show people."""
        return self.names.get(category, category)

    def for_people(self, categories: Iterable[str]) -> list[str]:
        """Display names that a person can also give as labels. One that two categories share cannot be given."""
        names = {category: self.name(category) for category in categories}
        return [name if self._uses[category_key(name)] == 1 else category for category, name in names.items()]

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(
            key for category in self.parents for key in {category_key(category), category_key(self.name(category))}
        )

    def ancestors(self, category: str) -> list[str]:
        """The parent first."""
        found = []
        while parent := self.parents.get(category):
            found.append(category := parent)
        return found

    def with_ancestors(self, categories: Collection[str]) -> list[str]:
        return list(dict.fromkeys([*categories, *(above for name in categories for above in self.ancestors(name))]))

    def levels(self, categories: Iterable[str]) -> range:
        """Those that some of the categories can be rolled up to. The top is level 1."""
        return range(1, 1 + max(map(len, map(self.ancestors, categories)), default=0))

    def at_level(self, category: str, level: int) -> str:
        """Its ancestor at that level, or itself if it is no deeper."""
        return [category, *self.ancestors(category)][-level:][0]

    def rolled_up(self, categories: Iterable[str], level: int) -> list[str]:
        """The distinct categories that these come to at a level, in their order."""
        return list(dict.fromkeys(self.at_level(category, level) for category in categories))

    def warnings(self, categories: Iterable[str]) -> list[str]:
        if not self or not (missing := sorted(set(categories) - self.parents.keys())):
            return []
        return [
            f"categories.taxonomy lacks {len(missing):,} of the categories, or has their name twice, so they stand at "
            f"the top with no parent: {named(list(map(repr, missing)))}. Add them to it, or map them with "
            "categories.rename."
        ]


def respelt(names: Collection[str], concepts: Sequence[Concept], categories: Collection[str]) -> dict[str, str]:
    """Each name as `Taxonomy.of` spells it, as when a person gave the display name and the store has codes."""
    index = _Index(concepts, categories)
    kept = index.found
    if not kept:
        # As in a first build. The names then settle among themselves which form each concept gets.
        index = _Index(concepts, names)
    meant = {name: None if name in kept else index.find(name) for name in names}
    return {name: index.spelling(concept) if concept else name for name, concept in meant.items()}


class _Index:
    """Finds a concept by any of its forms, and first by the form that most of `written` have."""

    def __init__(self, concepts: Sequence[Concept], written: Collection[str]) -> None:
        self._forms: dict[str, dict[str, dict[str, Concept]]] = defaultdict(lambda: defaultdict(dict))
        for concept in concepts:
            for form, text in concept.forms.items():
                self._forms[form][_key(text)].setdefault(_key(concept.code), concept)
        keys = set(map(_key, written))
        self._order = sorted(self._forms, key=lambda form: -len(keys & self._forms[form].keys()))
        self.usual_form = self._order[0]
        self.found = {name: match for name in sorted(written) if (match := self.find(name))}
        usual_first = sorted(self.found, key=lambda name: _key(name) not in self._forms[self.usual_form])
        self._spellings = {self.found[name].code: name for name in reversed(usual_first)}

    def find(self, written: str) -> Concept | None:
        """A name that two concepts share means neither."""
        found = next(filter(None, (self._forms[form].get(_key(written)) for form in self._order)), {})
        return next(iter(found.values())) if len(found) == 1 else None

    def spelling(self, concept: Concept) -> str:
        """No two concepts get the same one, even if one's code is another's name, or the tree could have a cycle."""
        options = (concept.forms.get(self.usual_form, ""), *concept.forms.values())
        its_own = (text for text in options if (found := self.find(text)) and _key(found.code) == _key(concept.code))
        return self._spellings.get(concept.code) or next(its_own, f"({concept.code})")


def _key(written: str) -> str:
    """Annif writes a URI with or without angle brackets."""
    return category_key(written.strip("<>"))


def _parents(concepts: Sequence[Concept]) -> dict[str, str]:
    """Each concept's parent or "", by code, if they form a tree."""
    index = _Index(concepts, {concept.parent for concept in concepts})
    if unknown := [concept for concept in concepts if concept.parent and not index.find(concept.parent)]:
        pairs = named([f"{concept.parent!r} (above {concept.code!r})" for concept in unknown])
        raise taxonomy_error(f"names parents that it does not list: {pairs}. Give each a row, or mend the spelling.")
    by_key: dict[str, str] = {}
    for concept in concepts:
        parent = found.code if (found := index.find(concept.parent)) else ""
        if (other := by_key.setdefault(_key(concept.code), parent)) != parent:
            places = " and ".join(f"under {name!r}" if name else "at the top" for name in (other, parent))
            raise taxonomy_error(f"lists {concept.code!r} both {places}. A category has one parent, so keep one row.")
    parents = {concept.code: by_key[_key(concept.code)] for concept in concepts}
    try:
        TopologicalSorter({code: [parent] for code, parent in parents.items()}).prepare()
    except CycleError as error:
        cycle = " > ".join(map(repr, error.args[1]))
        raise taxonomy_error(f"has a cycle: {cycle}. Leave the parent of the topmost one empty.") from None
    return parents
