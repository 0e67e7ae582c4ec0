"""One period's model: the experts are fitted with each fold held out, blended, and fitted again on everything."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.blend import Blend, Scores
from driftcat.learners.calibration import Calibration, discounted
from driftcat.learners.priors import offsets_for
from driftcat.learners.score_norm import ScoreNorm
from driftcat.methods.adaptive import biased
from driftcat.methods.adaptive.between import walk_between
from driftcat.methods.adaptive.confidence import accuracy_range, agreement_ceilings, fit_coverage
from driftcat.methods.adaptive.experts import Guessed, Learner, other_years_profiles
from driftcat.methods.adaptive.features import Experts, Features
from driftcat.methods.adaptive.self_labelling import running_mean, self_label, with_self_trained
from driftcat.methods.adaptive.shares import Shares
from driftcat.methods.adaptive.target import FEWEST_UNLABELLED, Target
from driftcat.methods.adaptive.topics import TopicVotes
from driftcat.methods.adaptive.validation import Validation
from driftcat.methods.contract import Fit, Guesses
from driftcat.model.coverage import Coverage
from driftcat.model.period_model import PeriodModel
from driftcat.model.scorers.embedding import EmbeddingScorer
from driftcat.model.scorers.linear import LinearScorer
from driftcat.model.self_labelled import SelfLabelled
from driftcat.settings import Settings

# Where a blend starts. Boosting and topics count for nothing until labels speak for them.
USUAL_WEIGHTS = {"svm": 3.0, "chi-square": 0.4, "encoder": 0.2, "boosted": 0.0, "topics": 0.0}
# Guesses at least this sure are reported as the period's pseudo-labels.
SURE = 0.8
# Self-labelling raises confidence more than accuracy. These parts of the rise on the articles that it labelled are
# taken back from new articles, and from those themselves. A period with labels measures the first, and takes back all.
NEW_SHIFT, SELF_LABELLED_SHIFT = 0.15, 0.75
# Other years are suspected of contradicting a period if they alone reach under this part of its held-out accuracy.
SUSPECT = 0.75
_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Shared:
    """What every period's task is sent. `known_shares` has the part of each row's words that is in the vocabulary."""

    features: Features
    vectoriser: Vectoriser
    categories: tuple[str, ...]
    settings: Settings
    known_shares: np.ndarray


def fit_period(shared: Shared, item: tuple[Target, TopicVotes | None]) -> Fit:
    target, topics = item
    fitting = _Fitting(shared, target, topics)
    if fitting.suspects_other_years():
        alone = _Fitting(shared, target.without_other_years(), topics)
        gains = alone.held_out_hits().astype(int) - fitting.held_out_hits()
        if gains.sum() > np.linalg.norm(gains):
            fitting = alone
            fitting.choices["other_years"] = "left out"
    if target.biased.any():
        fitting.add_biased_labels()
    if target.self_labels(shared.settings.adaptive):
        fitting.add_self_labelling()
    fitting.lower_confidence()
    return fitting.result()


class _Fitting:
    """Starts as the blend of what the unbiased labels teach. Of the folds' experts only the scores are kept."""

    def __init__(self, shared: Shared, target: Target, topics: TopicVotes | None) -> None:
        self.shared, self.target, self.topics, self.settings = shared, target, topics, shared.settings
        self.unlabelled, self.rng = shared.features[target.unlabelled], np.random.default_rng(shared.settings.seed)
        self.validation, self.norm = Validation(target), ScoreNorm()
        self.choices: dict[str, Any] = {
            "calibrated_on": target.validated_on,
            "held_out_labels": int(self.validation.measured.sum()),
        }

        # What each fold's experts make of the unlabelled articles.
        self.fold_guesses: list[Scores] = []
        biased_rows = np.flatnonzero(target.biased)
        for fold in target.folds:
            experts = self._learner(np.union1d(fold.hidden, biased_rows)).from_labels()
            self.validation.folds.append(shared.features[fold.rows].scores(experts))
            self.fold_guesses.append(self.unlabelled.scores(experts))
        if target.validated_on == "other years":
            [backtest] = self.validation.folds
            self.norm = ScoreNorm.fit(backtest["svm"], self.validation.answers)
            backtest["svm"] = self.norm(backtest["svm"])
        self.experts: Experts = self._learner(biased_rows).from_labels()
        # The same from the experts that were fitted on everything. Self-labelling starts from these.
        self.guesses: Scores = self.unlabelled.scores(self.experts)
        self.blend = self.validation.blend({name: USUAL_WEIGHTS[name] for name in self.experts})
        if target.validated_on == "other years" and self._follows_unlabelled:
            has_labels = target.count(target.own_labelled) > 0
            self.blend = biased.levelled(self.blend, self.validation.scores, self.guesses, has_labels)
        # The blend that the folds have scores for.
        self.validated = self.blend
        self.shares = self._estimate_shares()
        self.calibration = self._calibrate()
        self.self_labelled: SelfLabelled | None = None
        self.coverage: Coverage | None = None
        self.between = Guessed.none(target.categories)

    def held_out_hits(self) -> np.ndarray:
        return self.validation.hits(self.validated)

    def suspects_other_years(self) -> bool:
        target = self.target
        if target.validated_on != "period" or not target.lacks_labels(self.settings.adaptive):
            return False
        if not np.any(target.labels[~target.own] >= 0):
            return False
        terms = self.shared.features.terms
        guesses = other_years_profiles(terms, target).scores(terms[target.held_out]).argmax(axis=1)
        return bool(np.mean(guesses == self.validation.answers) < SUSPECT * self.held_out_hits().mean())

    def add_biased_labels(self) -> None:
        """Corrections teach which articles belong to a category. That there are many of them teaches nothing."""
        typical = self.shared.features[self.target.typical]
        taught = biased.without_lift(self._learner(_NO_ROWS).from_labels(), self.experts, typical)
        self.guesses = biased.overturned(self.blend, self.guesses, self.unlabelled.scores(taught))
        self.shares = self._estimate_shares()
        # Self-labelling is the safer way to learn them: among its guesses, no category alone has the new terms.
        if not self.target.self_labels(self.settings.adaptive):
            self.experts = taught
            self.calibration = replace(self.calibration, offsets=self._offsets())

    def add_self_labelling(self) -> None:
        """Each fold labels for itself, so no held-out label reaches its own validation through a guess."""
        target, confidence = self.target, self._unlabelled_probabilities().max(axis=1).mean()
        if len(target.between):
            self._walk_between()
        teacher = self._teacher()
        self_trained = self._self_label(_NO_ROWS, self.guesses, teacher)
        self.blend = with_self_trained(self.blend, self_trained)
        if target.validated_on == "period":
            for done, (fold, scores) in enumerate(zip(target.folds, self.validation.folds, strict=True)):
                experts = self._self_label(fold.hidden, self.fold_guesses[done], teacher)
                scores |= self.shared.features[fold.rows].scores(experts)
                # Each run of self-labelling makes its own mistakes, so the folds' are worth averaging in.
                self_trained = running_mean(self_trained, experts, done + 2)
        self.experts |= self_trained
        if target.validated_on == "period":
            self.blend = self.validated = self.validation.blend(self.blend.weights)
            self.calibration = self._calibrate()
        else:
            # A backtest holds too little drift to show what self-labelling is worth, so the usual share stands.
            self.calibration = replace(self.calibration, offsets=self._offsets())

        shift = self.calibration.shift_for(self._unlabelled_evidence(), confidence)
        on_all, on_own = (0, 1) if target.validated_on == "period" else (NEW_SHIFT, SELF_LABELLED_SHIFT)
        self.calibration = replace(self.calibration, shift=self.calibration.shift + on_all * shift)
        self.self_labelled = SelfLabelled.of(self.unlabelled.terms, (on_own - on_all) * shift)

    def lower_confidence(self) -> None:
        """For what validation cannot see: articles unlike the labelled ones, and drift beyond a backtest's."""
        target, shared = self.target, self.shared
        self.coverage = fit_coverage(target, shared.features.terms, shared.known_shares, len(shared.vectoriser.terms))
        if target.validated_on == "other years" and len(self.unlabelled) >= FEWEST_UNLABELLED:
            svms = (self._learner(half).svm() for half in target.halves())
            halves = [svm.scores(self.unlabelled.terms).argmax(axis=1) for svm in svms]
            ceilings = agreement_ceilings(self._unlabelled_probabilities(), halves)
            self.calibration = replace(self.calibration, ceilings=ceilings)

    def result(self) -> Fit:
        target, shared, validation = self.target, self.shared, self.validation
        probabilities = self._unlabelled_probabilities()
        weights, intercepts = self._blended(LinearScorer)
        scorer = LinearScorer(weights, (intercepts + self.blend.biases).astype(np.float32))
        parts = (shared.categories, shared.vectoriser, scorer, self.calibration, self.self_labelled)
        model = PeriodModel(target.period, *parts, coverage=self.coverage)
        if "encoder" in self.experts:
            model = replace(model, embedding_scorer=EmbeddingScorer(*self._blended(EmbeddingScorer)))
        held_out = _guesses(_NO_ROWS, np.zeros((0, target.categories)))
        if target.validated_on == "period":
            evidence = self.blend.evidence(validation.scores)[validation.measured]
            held_out = _guesses(target.held_out[validation.measured], self.calibration.probabilities(evidence))
        choices = self.choices | {"expert_weights": {name: round(part, 2) for name, part in self.blend.weights.items()}}
        if target.folds:
            accuracy, error = validation.accuracy(self.validated, self.shares.of_period)
            estimate = probabilities.max(axis=1).mean() if len(probabilities) >= FEWEST_UNLABELLED else accuracy
            choices["estimated_accuracy"] = accuracy_range(estimate, accuracy, error, target.validated_on != "period")
        return Fit(model, held_out, _guesses(target.unlabelled, probabilities, SURE), choices)

    def _blended(self, kind: type) -> tuple[np.ndarray, np.ndarray]:
        """The weights and intercepts of one kind of expert, summed as the blend weighs them."""
        parts = [(self.blend.weights[name], expert) for name, expert in self.experts.items() if type(expert) is kind]
        weights = sum(np.float32(part) * expert.weights for part, expert in parts)
        return np.asarray(weights), np.asarray(sum(part * expert.intercepts for part, expert in parts))

    def _learner(self, left_out: np.ndarray) -> Learner:
        return Learner(self.shared.features, self.target, left_out, self.settings, self.norm)

    def _estimate_shares(self) -> Shares:
        if self._follows_unlabelled:
            return Shares.from_evidence(self.target, self.blend.evidence(self.guesses))
        return Shares.from_labels(self.target)

    def _calibrate(self) -> Calibration:
        return replace(self.validation.calibration(self.blend, self.shares.of_period), offsets=self._offsets())

    def _offsets(self) -> np.ndarray:
        if self.target.suits_em or not self._follows_unlabelled:
            return np.log(self.shares.of_period)
        return offsets_for(self._unlabelled_evidence(), self.shares.of_unlabelled)

    def _walk_between(self) -> None:
        learner, features = self._learner(np.flatnonzero(self.target.biased)), self.shared.features
        self.between, self.guesses = walk_between(learner, features, self.experts, self.blend, self.guesses)
        # Guesses that were learnt from guesses can swell a category, so they move the shares only halfway.
        self.shares = self.shares.midway_to(self._estimate_shares())

    def _teacher(self) -> Blend:
        if self.topics is None:
            return self.blend
        for fold, scores in zip(self.target.folds, self.validation.folds, strict=True):
            scores["topics"] = self.topics.votes(self.target, fold.hidden, self.settings.lda)[fold.rows]
        teacher = self.validation.blend(self.blend.weights | {"topics": USUAL_WEIGHTS["topics"]})
        self.choices["topic_weight"] = round(teacher.weights["topics"], 2)
        return teacher

    def _self_label(self, hidden: np.ndarray, scores: Scores, teacher: Blend) -> Experts:
        if self.topics is not None:
            votes = self.topics.votes(self.target, hidden, self.settings.lda)
            scores = {**scores, "topics": votes[self.target.unlabelled]}
        learner, rounds = self._learner(hidden), self.settings.adaptive.self_labelling_rounds
        return self_label(
            learner, self.unlabelled, scores, teacher, self.shares.of_unlabelled, rounds, self.rng, self.between
        )

    @property
    def _follows_unlabelled(self) -> bool:
        return self.settings.adaptive.estimate_shares and len(self.target.unlabelled) >= FEWEST_UNLABELLED

    def _unlabelled_evidence(self) -> np.ndarray:
        return self.blend.evidence(self.unlabelled.scores(self.experts))

    def _unlabelled_probabilities(self) -> np.ndarray:
        shift = self.self_labelled.shift if self.self_labelled else 0
        probabilities = self.calibration.probabilities(self._unlabelled_evidence(), shift)
        if self.coverage is None:
            return probabilities
        known_shares = self.shared.known_shares[self.target.unlabelled]
        return discounted(probabilities, self.coverage.factors(self.unlabelled.terms, known_shares))


def _guesses(rows: np.ndarray, probabilities: np.ndarray, least: float = 0.0) -> Guesses:
    confidence = probabilities.max(axis=1)
    return Guesses(*(part[confidence >= least] for part in (rows, probabilities.argmax(axis=1), confidence)))
