"""What a user would write without driftcat: TF-IDF and LinearSVC on old and new labels pooled."""

import numpy as np
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser, inverse_document_frequency
from driftcat.learners.decisions import one_each
from driftcat.methods.contract import TrainingSet


def pooled_guesses(training: TrainingSet, tested: Documents, seed: int) -> sparse.csr_array:
    """A boolean row for each article: its best category and, if it can have several, all that score above zero."""
    from sklearn.svm import LinearSVC

    labelled, categories = training.labels >= 0, len(training.categories)
    documents = training.documents.take(labelled).compacted()
    if not len(documents.terms):
        return sparse.csr_array((len(tested), categories), dtype=bool)
    holders = np.bincount(documents.frequencies().indices)
    tfidf = Vectoriser(documents.terms, inverse_document_frequency(holders, len(documents)))
    vectors, tested_vectors = tfidf.transform(documents), tfidf.transform(tested.compacted())
    svm, ones = (
        LinearSVC(C=0.5, class_weight="balanced", dual=True, random_state=seed % 2**32),
        np.ones(len(tested), bool),
    )
    if not training.multi_label:
        return one_each(svm.fit(vectors, training.labels[labelled]).predict(tested_vectors), ones, categories)

    # One category at a time, since the weights or the scores of thousands would not fit.
    best, best_scores, columns = np.zeros(len(tested), int), np.full(len(tested), -np.inf), []
    for category, column in enumerate(training.members[labelled].T.tocsr()):
        is_member = column.toarray().ravel()
        if is_member.any() and not is_member.all():
            scores = svm.fit(vectors, is_member).decision_function(tested_vectors)
        else:
            scores = np.full(len(tested), np.inf if is_member.any() else -np.inf)
        best[scores > best_scores], best_scores = category, np.maximum(scores, best_scores)
        columns.append(sparse.csc_array((scores > 0)[:, None]))
    return sparse.hstack(columns, format="csr") + one_each(best, ones, categories)
