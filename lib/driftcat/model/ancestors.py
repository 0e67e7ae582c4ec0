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
        self._every, self._multi_label = taxonomy.with_ancestors(categories), multi_label
        columns = {name: column for column, name in enumerate(self._every)}
        lines = [[columns[above] for above in taxonomy.ancestors(name)] for name in self._every]
        # Each category's ancestors, the nearest first, and then -1.
        self._above = np.full((len(lines), max(map(len, lines))), -1)
        links = defaultdict(list)
        for column, above in enumerate(lines):
            if above:
                self._above[column, : len(above)] = above
                links[len(above)].append((column, above[0]))
        # From the deepest level up: the parents' columns, and a matrix that sums each one's children.
        self._levels = []
        for depth in sorted(links, reverse=True):
            children, parent_of_each = np.array(links[depth]).T
            parents, places = np.unique(parent_of_each, return_inverse=True)
            sums = sparse.csr_array((np.ones(len(children)), (np.arange(len(children)), places)))
            self._levels.append((children, parents, sums))

    def added_to(self, lists: Ranked, block: np.ndarray) -> Ranked:
        """The lists stay best first. On a tie, a category comes before the ancestors that it implies."""
        above = self._above[lists.columns]
        rows = np.concatenate([lists.rows, lists.rows[np.nonzero(above >= 0)[0]]])
        columns = np.concatenate([lists.columns, above[above >= 0]])
        firsts = np.sort(np.unique(rows * len(self._every) + columns, return_index=True)[1])
        return Ranked.of(self._confidences(block), self._every, rows[firsts], columns[firsts])

    def _confidences(self, block: np.ndarray) -> np.ndarray:
        every = np.pad(rounded(block), [(0, 0), (0, len(self._every) - block.shape[1])])
        for children, parents, sums in self._levels:
            if self._multi_label:
                # People may give a parent beside its child, so the parent's own probability is no further chance.
                any_child = -np.expm1(np.log1p(-np.minimum(every[:, children], NEARLY_SURE)) @ sums)
                every[:, parents] = rounded(np.maximum(every[:, parents], any_child))
            else:
                every[:, parents] = rounded(np.minimum(1, every[:, parents] + every[:, children] @ sums))
        return every
