"""The fit for several categories to an article, or for too many categories for one task. They are trained in blocks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from driftcat.features.members import category_sizes
from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.decisions import leaders
from driftcat.learners.one_vs_rest import LANES
from driftcat.methods.adaptive.features import Features
from driftcat.methods.adaptive.per_category.blocks import Shared, fit_block
from driftcat.methods.adaptive.per_category.centres import Whitening
from driftcat.methods.adaptive.per_category.combining import Combiner
from driftcat.methods.adaptive.per_category.names import CategoryNames
from driftcat.methods.adaptive.per_category.plan import Plan
from driftcat.methods.adaptive.target import Target
from driftcat.methods.contract import Cluster, Fit, TrainingSet
from driftcat.model.period import Period
from driftcat.settings import Settings

# The categories of one item of work.
BLOCK = LANES
# So many periods share one round of tasks. Each can send the driver 200 MB, and Spark takes 1 GB at once.
PERIODS_AT_ONCE = 3


def with_rarest_labels(training: TrainingSet) -> TrainingSet:
    """Folds are stratified by `labels`, and of an article's categories the rarest needs it most."""
    sizes = category_sizes(training.members[training.representative])
    rarest, _ = leaders(training.members.multiply(1 / (sizes + 1)))
    return replace(training, labels=rarest)


def fit_per_category(
    training: TrainingSet,
    periods: Sequence[Period],
    settings: Settings,
    cluster: Cluster,
    vectoriser: Vectoriser,
    vectors: sparse.csr_array,
) -> list[Fit]:
    embeddings = training.documents.embeddings
    features, categories = Features(vectors, embeddings), len(training.categories)
    names = CategoryNames.of(training.display_names or training.categories, vectoriser, settings)
    whitening = None if embeddings is None else Whitening.of(embeddings)
    by_category, firsts = training.members.T.tocsr(), range(0, categories, BLOCK)
    combiner = Combiner(training, vectoriser, vectors, names.words, settings.seed)
    has_terms = np.diff(vectors.indptr) > 0

    fits = []
    for start in range(0, len(periods), PERIODS_AT_ONCE):
        targets = [Target.of(training, period, has_terms) for period in periods[start : start + PERIODS_AT_ONCE]]
        plans = [Plan.of(target, vectors, settings) for target in targets]
        shared = Shared(features, by_category, names.vectors, whitening, plans, settings)
        # The periods alternate, so that any run of items is as much work as another.
        items = [(plan, slice(first, first + BLOCK)) for first in firsts for plan in range(len(plans))]
        blocks = cluster.map(fit_block, shared, items)
        fits += [combiner.fit(targets[at], plan, blocks[at :: len(plans)]) for at, plan in enumerate(plans)]
    return fits
