"""The fit for several categories to an article, or for too many categories for one task. They are trained in blocks."""

from collections.abc import Sequence

import numpy as np

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.one_vs_rest import LANES
from driftcat.methods.adaptive.features import Features
from driftcat.methods.adaptive.per_category.blocks import Shared, fit_block
from driftcat.methods.adaptive.per_category.centres import Whitening
from driftcat.methods.adaptive.per_category.combining import combine
from driftcat.methods.adaptive.per_category.names import CategoryNames
from driftcat.methods.adaptive.per_category.plan import Plan
from driftcat.methods.adaptive.target import Target
from driftcat.methods.contract import Cluster, Fit, TrainingSet
from driftcat.model.period import Period
from driftcat.settings import Settings

# Periods share one round of tasks while they have this many categories in all, which bounds what the driver is sent.
CATEGORIES_AT_ONCE = 3_200


def fit_per_category(
    training: TrainingSet,
    periods: Sequence[Period],
    settings: Settings,
    cluster: Cluster,
    vectoriser: Vectoriser,
) -> list[Fit]:
    vectors, embeddings = vectoriser.transform(training.documents), training.documents.embeddings
    features, categories = Features(vectors, embeddings), len(training.categories)
    names = CategoryNames.of(training.display_names or training.categories, vectoriser, settings)
    whitening = None if embeddings is None else Whitening.of(embeddings)
    by_category, firsts = training.members.T.tocsr(), range(0, categories, LANES)

    fits, step = [], max(1, CATEGORIES_AT_ONCE // categories)
    for start in range(0, len(periods), step):
        targets = [Target.of(training, period, np.diff(vectors.indptr) > 0) for period in periods[start : start + step]]
        plans = [Plan.of(target, vectors, settings) for target in targets]
        shared = Shared(features, by_category, names.vectors, whitening, plans, settings)
        # The periods alternate, so that any run of items is as much work as another.
        blocks = cluster.map(fit_block, shared, [(plan, first) for first in firsts for plan in range(len(plans))])
        for position, (target, plan) in enumerate(zip(targets, plans, strict=True)):
            own = blocks[position :: len(plans)]
            fits.append(combine(own, target, plan, training, vectoriser, vectors, names, settings))
    return fits
