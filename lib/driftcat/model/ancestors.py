"""Adding the ancestors that an article's categories imply, with a confidence for each."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from driftcat.model.ranking import Ranked, rounded
from driftcat.model.taxonomy import Taxonomy

# Short of 1 by less than is published, so that the chance of the opposite has a logarithm.
NEARLY_SURE = 1 - 1e-9


class Ancestors:
    """For one model's categories. A confidence here is that the article is in a category or in any below it."""

    def __init__(self, taxonomy: Taxonomy, categories: Sequence[str], multi_label: bool) -> None:
        self._taxonomy, self._multi_label = taxonomy, multi_label
        every = taxonomy.with_ancestors(categories)
        self._columns = {name: column for column, name in enumerate(every)}
        links = defaultdict(list)
        for name in every:
            if above := taxonomy.ancestors(name):
                links[len(above)].append((self._columns[name], self._columns[above[0]]))
        # From the deepest level up: the parents' columns, and a matrix that sums each one's children.
        self._levels = []
        for depth in sorted(links, reverse=True):
            children, parent_of_each = np.array(links[depth]).T
            parents, places = np.unique(parent_of_each, return_inverse=True)
            sums = sparse.csr_array((np.ones(len(children)), (np.arange(len(children)), places)))
            self._levels.append((children, parents, sums))

    def added_to(self, lists: list[Ranked], block: np.ndarray) -> list[Ranked]:
        """The lists stay best first. On a tie, a category comes before the ancestors that it implies."""
        found = []
        for (categories, _), row in zip(lists, self._confidences(block), strict=True):
            implied = self._taxonomy.with_ancestors(categories)
            confidences = {name: float(row[self._columns[name]]) for name in implied}
            order = sorted(confidences, key=lambda name: -confidences[name])
            found.append(Ranked(order, [confidences[name] for name in order]))
        return found

    def _confidences(self, block: np.ndarray) -> np.ndarray:
        every = np.pad(rounded(block), [(0, 0), (0, len(self._columns) - block.shape[1])])
        for children, parents, sums in self._levels:
            if self._multi_label:
                # People may give a parent beside its child, so the parent's own probability is no further chance.
                any_child = -np.expm1(np.log1p(-np.minimum(every[:, children], NEARLY_SURE)) @ sums)
                every[:, parents] = rounded(np.maximum(every[:, parents], any_child))
            else:
                every[:, parents] = rounded(np.minimum(1, every[:, parents] + every[:, children] @ sums))
        return every
