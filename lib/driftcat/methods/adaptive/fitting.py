"""One period's model: the experts are fitted with each fold held out, blended, and fitted again on everything."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.blend import Blend, Scores
from driftcat.learners.calibration import Calibration
from driftcat.learners.priors import offsets_for
from driftcat.methods.adaptive.experts import Learner, other_years_profiles
from driftcat.methods.adaptive.features import Experts, Features
from driftcat.methods.adaptive.self_labelling import running_mean, self_label, with_self_trained
from driftcat.methods.adaptive.shares import Shares
from driftcat.methods.adaptive.target import FEWEST_UNLABELLED, Target
from driftcat.methods.adaptive.topics import TopicVotes
from driftcat.methods.contract import Fit, Guesses
from driftcat.model.embedding_scorer import EmbeddingScorer
from driftcat.model.period_model import PeriodModel
from driftcat.model.scorer import LinearScorer
from driftcat.model.self_labelled import SelfLabelled
from driftcat.settings import Settings

# Where a blend starts. Boosting and topics count for nothing until labels speak for them.
USUAL_WEIGHTS = {"svm": 3.0, "chi-square": 0.4, "encoder": 0.2, "boosted": 0.0, "topics": 0.0}
# Guesses at least this sure are reported as the period's pseudo-labels.
SURE = 0.8
# Self-labelling inflates confidence on new articles by about this part of what it does on those it labelled.
# A period with labels of its own measures it instead.
UNVALIDATED_SHIFT = 1 / 3
# Biased labels overturn an earlier guess only by this much in log-odds. Less may be their bias alone.
DECISIVE = 2.0
# Other years are suspected of contradicting a period if they alone reach under this part of its held-out accuracy.
SUSPECT = 0.75
_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Shared:
    """What every period's task is sent."""

    features: Features
    vectoriser: Vectoriser
    categories: tuple[str, ...]
    settings: Settings
    known_shares: np.ndarray | None = None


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
    return fitting.result()


class _Fitting:
    """Starts as the blend of what the unbiased labels teach. Of the folds' experts only the scores are kept."""

    def __init__(self, shared: Shared, target: Target, topics: TopicVotes | None) -> None:
        self.shared, self.target, self.topics, self.settings = shared, target, topics, shared.settings
        self.unlabelled, self.rng = shared.features[target.unlabelled], np.random.default_rng(shared.settings.seed)
        self.answers = target.labels[target.held_out]
        # Every held-out label informs the blend. Only the representative ones set confidence and measure quality.
        self.measured = target.representative[target.held_out]
        self.choices: dict[str, Any] = {
            "calibrated_on": target.validated_on,
            "held_out_labels": int(self.measured.sum()),
        }

        # What each fold's experts make of the fold's labelled articles, and of the unlabelled ones.
        self.fold_scores: list[dict[str, np.ndarray]] = []
        self.fold_guesses: list[Scores] = []
        biased = np.flatnonzero(target.biased)
        for fold in target.folds:
            experts = self._learner(np.union1d(fold.hidden, biased)).from_labels()
            self.fold_scores.append(shared.features[fold.rows].scores(experts))
            self.fold_guesses.append(self.unlabelled.scores(experts))
        self.experts: Experts = self._learner(biased).from_labels()
        # The same from the experts that were fitted on everything. Self-labelling starts from these.
        self.guesses = self.unlabelled.scores(self.experts)
        self.blend = self._fit_blend({name: USUAL_WEIGHTS[name] for name in self.experts})
        if target.validated_on == "other years" and self._follows_unlabelled:
            self.blend = self._without_novelty()
        self.shares = self._estimate_shares()
        self.calibration = self._calibrate()
        self.self_labelled: SelfLabelled | None = None

    def held_out_hits(self) -> np.ndarray:
        return self._held_out_evidence().argmax(axis=1) == self.answers

    def suspects_other_years(self) -> bool:
        target = self.target
        if target.validated_on != "period" or not target.lacks_labels(self.settings.adaptive):
            return False
        if not np.any(target.labels[~target.own] >= 0):
            return False
        terms = self.shared.features.terms
        guesses = other_years_profiles(terms, target).scores(terms[target.held_out]).argmax(axis=1)
        return bool(np.mean(guesses == self.answers) < SUSPECT * self.held_out_hits().mean())

    def add_biased_labels(self) -> None:
        """Corrections teach which articles belong to a category. That there are many of them teaches nothing.

        So what they add to a category's score on every article is taken off again, and only the guesses that they
        then overturn decisively count towards the shares.
        """
        taught = self._learner(_NO_ROWS).from_labels()
        typical = self.shared.features[self.target.typical]
        before, after = typical.scores(self.experts), typical.scores(taught)
        for name, expert in taught.items():
            lift = np.median(after[name] - before[name], axis=0)
            taught[name] = replace(expert, intercepts=expert.intercepts - lift)

        scores = self.unlabelled.scores(taught)
        evidence, earlier = self.blend.evidence(scores), self.blend.evidence(self.guesses).argmax(axis=1)
        overturned = evidence.max(axis=1) - evidence[np.arange(len(earlier)), earlier] > DECISIVE
        self.guesses = {name: np.where(overturned[:, None], scores[name], old) for name, old in self.guesses.items()}
        self.shares = self._estimate_shares()
        # Self-labelling is the safer way to learn them: among its guesses, no category alone has the new terms.
        if not self.target.self_labels(self.settings.adaptive):
            self.experts = taught
            self.calibration = replace(self.calibration, offsets=self._offsets())

    def add_self_labelling(self) -> None:
        """Each fold labels for itself, so no held-out label reaches its own validation through a guess."""
        target, confidence = self.target, self._unlabelled_probabilities().max(axis=1).mean()
        teacher = self._teacher()
        self_trained = self._self_label(_NO_ROWS, self.guesses, teacher)
        self.blend = with_self_trained(self.blend, self_trained)
        if target.validated_on == "period":
            for done, (fold, scores) in enumerate(zip(target.folds, self.fold_scores, strict=True)):
                experts = self._self_label(fold.hidden, self.fold_guesses[done], teacher)
                scores |= self.shared.features[fold.rows].scores(experts)
                # Each run of self-labelling makes its own mistakes, so the folds' are worth averaging in.
                self_trained = running_mean(self_trained, experts, done + 2)
        self.experts |= self_trained
        if target.validated_on == "period":
            self.blend = self._fit_blend(self.blend.weights)
            self.calibration = self._calibrate()
        else:
            # A backtest holds too little drift to show what self-labelling is worth, so the usual share stands.
            self.calibration = replace(self.calibration, offsets=self._offsets())

        shift = self.calibration.shift_for(self._unlabelled_evidence(), confidence)
        on_all = 0.0 if target.validated_on == "period" else UNVALIDATED_SHIFT * shift
        self.calibration = replace(self.calibration, shift=self.calibration.shift + on_all)
        self.self_labelled = SelfLabelled.of(self.unlabelled.terms, shift - on_all)

    def result(self) -> Fit:
        target, shared = self.target, self.shared
        weights, intercepts = self._blended(LinearScorer)
        scorer = LinearScorer(weights, (intercepts + self.blend.biases).astype(np.float32))
        model = PeriodModel(
            target.period, shared.categories, shared.vectoriser, scorer, self.calibration, self.self_labelled
        )
        if "encoder" in self.experts:
            model = replace(model, embedding_scorer=EmbeddingScorer(*self._blended(EmbeddingScorer)))
        held_out = _guesses(_NO_ROWS, np.zeros((0, target.categories)))
        if target.validated_on == "period":
            probabilities = self.calibration.probabilities(self._held_out_evidence()[self.measured])
            held_out = _guesses(target.held_out[self.measured], probabilities)
        choices = self.choices | {"expert_weights": {name: round(part, 2) for name, part in self.blend.weights.items()}}
        return Fit(model, held_out, _guesses(target.unlabelled, self._unlabelled_probabilities(), SURE), choices)

    def _blended(self, kind: type) -> tuple[np.ndarray, np.ndarray]:
        """The weights and intercepts of one kind of expert, summed as the blend weighs them."""
        parts = [(self.blend.weights[name], expert) for name, expert in self.experts.items() if type(expert) is kind]
        weights = sum(np.float32(part) * expert.weights for part, expert in parts)
        return np.asarray(weights), np.asarray(sum(part * expert.intercepts for part, expert in parts))

    def _learner(self, left_out: np.ndarray) -> Learner:
        return Learner(self.shared.features, self.target, left_out, self.settings)

    def _fit_blend(self, defaults: dict[str, float]) -> Blend:
        if not self.target.folds:
            return Blend(defaults, np.zeros(self.target.categories))
        return Blend.fit(self._held_out_scores(), self.answers, defaults)

    def _without_novelty(self) -> Blend:
        """A category that alone has labels in the period gets the credit for all that is new in it.

        That lifts even its low scores, which are other categories' articles. Put them back where they were validated.
        """
        has_labels = self.target.count(self.target.own_labelled) > 0
        validated, now = (
            np.quantile(evidence - evidence.mean(axis=1, keepdims=True), 0.25, axis=0)
            for evidence in (self._held_out_evidence(), self._unlabelled_evidence())
        )
        return Blend(self.blend.weights, self.blend.biases + has_labels * (validated - now))

    def _estimate_shares(self) -> Shares:
        if self._follows_unlabelled:
            return Shares.from_evidence(self.target, self.blend.evidence(self.guesses))
        return Shares.from_labels(self.target)

    def _calibrate(self) -> Calibration:
        calibration = Calibration(1.0, np.log(self.shares.of_period))
        if self.target.folds:
            # Labels may have been picked by quota, so each counts as its category does in the period.
            rows, answers = self.target.held_out[self.measured], self.answers[self.measured]
            weights = self.shares.of_period[answers] / (self.target.count(rows)[answers] + 1)
            calibration = calibration.fit_confidence(self._held_out_evidence()[self.measured], answers, weights)
        return replace(calibration, offsets=self._offsets())

    def _offsets(self) -> np.ndarray:
        if self.target.suits_em or not self._follows_unlabelled:
            return np.log(self.shares.of_period)
        return offsets_for(self._unlabelled_evidence(), self.shares.of_unlabelled)

    def _teacher(self) -> Blend:
        if self.topics is None:
            return self.blend
        for fold, scores in zip(self.target.folds, self.fold_scores, strict=True):
            scores["topics"] = self.topics.votes(self.target, fold.hidden, self.settings.lda)[fold.rows]
        teacher = self._fit_blend(self.blend.weights | {"topics": USUAL_WEIGHTS["topics"]})
        self.choices["topic_weight"] = round(teacher.weights["topics"], 2)
        return teacher

    def _self_label(self, hidden: np.ndarray, scores: Scores, teacher: Blend) -> Experts:
        if self.topics is not None:
            votes = self.topics.votes(self.target, hidden, self.settings.lda)
            scores = {**scores, "topics": votes[self.target.unlabelled]}
        learner, rounds = self._learner(hidden), self.settings.adaptive.self_labelling_rounds
        return self_label(learner, self.unlabelled, scores, teacher, self.shares.of_unlabelled, rounds, self.rng)

    @property
    def _follows_unlabelled(self) -> bool:
        return self.settings.adaptive.estimate_shares and len(self.target.unlabelled) >= FEWEST_UNLABELLED

    def _held_out_scores(self) -> Scores:
        return {name: np.concatenate([fold[name] for fold in self.fold_scores]) for name in self.fold_scores[0]}

    def _held_out_evidence(self) -> np.ndarray:
        return self.blend.evidence(self._held_out_scores())

    def _unlabelled_evidence(self) -> np.ndarray:
        return self.blend.evidence(self.unlabelled.scores(self.experts))

    def _unlabelled_probabilities(self) -> np.ndarray:
        shift = self.self_labelled.shift if self.self_labelled else 0
        return self.calibration.probabilities(self._unlabelled_evidence(), shift)


def _guesses(rows: np.ndarray, probabilities: np.ndarray, least: float = 0.0) -> Guesses:
    confidence = probabilities.max(axis=1)
    return Guesses(*(part[confidence >= least] for part in (rows, probabilities.argmax(axis=1), confidence)))
