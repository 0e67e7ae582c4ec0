"""From a sample of recent articles and one of labelled articles, to the subjects that only the first has."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from driftcat.features.counts import commonest_of
from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser
from driftcat.monitoring.content_words import is_content_word
from driftcat.monitoring.subjects import NAMING_TERMS, NO_SUBJECT, Subject, Subjects
from driftcat.monitoring.topics import Topic, new_topics

# The most articles in each sample, and the fewest that are worth a search.
SAMPLE, FEWEST_RECENT, FEWEST_LABELLED = 4_000, 100, 100
# The search covers this many months, and earlier ones too until it has this many articles.
MONTHS, ENOUGH_RECENT = 12, 2_000
MOST_TERMS, FEWEST_HOLDERS = 8_000, 4
# A subject holds this share of the recent articles, or the second share of the latest tenth of them.
LEAST_SHARE, LEAST_LATEST_SHARE = 0.03, 0.1
LATEST, FEWEST_LATEST = 0.1, 200
FEWEST_MEMBERS, MOST_SUBJECTS = 40, 10
# One story of a few in a hundred is ordinary news, so all subjects together must hold this share and number.
LEAST_TOTAL_SHARE, FEWEST_IN_TOTAL = 0.05, 75
# A smaller topic, or a later search's subject, is the same subject when they share this part of their articles.
OVERLAP = 0.5
# So are two topics whose term weights have this cosine.
SAME_TERMS = 0.5


@dataclass(frozen=True)
class Search:
    """`earlier` is what the last search found. Its subjects hand on their numbers, and others take `numbers`."""

    seed: int
    run: int
    numbers: Iterator[int]
    earlier: Subjects | None = None

    def find(self, recent: pa.Table, labelled: pa.Array) -> Subjects | None:
        """`recent` has the `date` and `tokens` of unlabelled articles, and `labelled` is tokens. Both are shuffled."""
        if len(recent) < FEWEST_RECENT or len(labelled) < FEWEST_LABELLED:
            return None
        recent = _last_months(recent)[:SAMPLE]
        tokens = [*recent["tokens"].cast(pa.large_string()).chunks, labelled.cast(pa.large_string())]
        documents = Documents.from_tokens(pa.chunked_array(tokens))
        vectoriser = _vectoriser(documents)
        if not len(vectoriser.terms):
            return None
        vectors = vectoriser.transform(documents)
        if not (recent_vectors := vectors[: len(recent)]).nnz:
            return None
        topics = new_topics(recent_vectors, vectors[len(recent) :], self.seed)
        if not (groups := _large(_grouped(topics), recent_vectors, np.array(recent["date"].to_pylist()))):
            return None

        before = self.earlier.assign(documents)[: len(recent)] if self.earlier else np.full(len(recent), NO_SUBJECT)
        found: list[Subject] = []
        for group in groups:
            # The terms that do most to put its articles in it.
            totals = sum(topic.weights * recent_vectors[topic.members].sum(axis=0) for topic in group)
            best = np.argsort(-totals, kind="stable")[: min(NAMING_TERMS, np.count_nonzero(totals))]
            found.append(self._subject(vectoriser.terms.take(best).to_pylist(), _members(group), before, found))
        weights = sparse.csr_array(np.array([topic.weights for group in groups for topic in group], np.float32))
        numbers = np.repeat([subject.number for subject in found], list(map(len, groups)))
        return Subjects(found, vectoriser, weights, numbers)

    def _subject(self, terms: list[str], members: np.ndarray, before: np.ndarray, others: list[Subject]) -> Subject:
        for earlier in self.earlier.found if self.earlier else []:
            shared, size = (int(np.sum(part == earlier.number)) for part in (before[members], before))
            if shared and shared >= OVERLAP * min(size, len(members)):
                is_taken = any(other.number == earlier.number for other in others)
                return Subject(next(self.numbers) if is_taken else earlier.number, terms, earlier.found_run)
        return Subject(next(self.numbers), terms, self.run)


def _last_months(articles: pa.Table) -> pa.Table:
    months = np.array([date[:7] for date in articles["date"].to_pylist()])
    enough_since = np.sort(months)[-ENOUGH_RECENT:][0]
    return articles.filter(months >= min(np.unique(months)[-MONTHS:][0], enough_since))


def _vectoriser(documents: Documents) -> Vectoriser:
    holders = np.bincount(documents.frequencies().indices, minlength=len(documents.terms))
    common = np.flatnonzero((holders >= FEWEST_HOLDERS) & (holders < len(documents)))
    usable = common[np.array([is_content_word(term) for term in documents.terms.take(common).to_pylist()], bool)]
    kept = commonest_of(usable, holders, MOST_TERMS)
    return Vectoriser(documents.terms.take(kept), np.log(len(documents) / holders[kept]).astype(np.float32))


def _grouped(topics: list[Topic]) -> list[list[Topic]]:
    groups: list[list[Topic]] = []
    for topic in topics:
        if group := next((group for group in groups if _belongs(topic, group)), None):
            group.append(topic)
        else:
            groups.append([topic])
    return groups


def _belongs(topic: Topic, group: list[Topic]) -> bool:
    first = group[0].weights
    similarity = topic.weights @ first / (np.linalg.norm(topic.weights) * np.linalg.norm(first))
    return bool(similarity >= SAME_TERMS or np.isin(_members(group), topic.members).mean() >= OVERLAP)


def _large(groups: list[list[Topic]], vectors: sparse.csr_array, dates: np.ndarray) -> list[list[Topic]]:
    """An article counts for one group only. The smallest is dropped first, since others may gain its articles."""
    is_latest = dates >= np.sort(dates)[-max(FEWEST_LATEST, int(LATEST * len(dates))) :][0]
    # Cross-validated members only, since the weights flatter the articles that they were fitted to.
    scores = np.zeros((len(groups), len(dates)))
    for row, group in zip(scores, groups, strict=True):
        for topic in group:
            row[topic.members] = np.maximum(row[topic.members], vectors[topic.members] @ topic.weights)
    kept = list(range(len(groups)))
    while kept:
        owners = np.where(scores[kept].any(axis=0), scores[kept].argmax(axis=0), -1)
        is_member = owners == np.arange(len(kept))[:, None]
        shares, latest_shares = is_member.mean(axis=1), is_member[:, is_latest].mean(axis=1)
        sizes = np.maximum(shares / LEAST_SHARE, latest_shares / LEAST_LATEST_SHARE)
        sizes = np.minimum(sizes, is_member.sum(axis=1) / FEWEST_MEMBERS)
        if sizes.min() >= 1 and len(kept) <= MOST_SUBJECTS:
            least_total = max(LEAST_TOTAL_SHARE * len(dates), FEWEST_IN_TOTAL)
            is_notable = is_member.sum() >= least_total or latest_shares.sum() >= LEAST_LATEST_SHARE
            return [groups[kept[at]] for at in np.argsort(-shares, kind="stable")] if is_notable else []
        del kept[sizes.argmin()]
    return []


def _members(group: list[Topic]) -> np.ndarray:
    return np.unique(np.concatenate([topic.members for topic in group]))
