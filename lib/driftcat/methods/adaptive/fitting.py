"""One period's model: the experts are fitted with each fold held out, blended, and fitted again on everything."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.blend import Blend, Scores
from driftcat.learners.calibration import Calibration
from driftcat.learners.priors import likeliest_shares, offsets_for, shares_of
from driftcat.methods.adaptive.experts import Learner
from driftcat.methods.adaptive.features import Experts, Features
from driftcat.methods.adaptive.self_labelling import self_label, with_self_trained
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
_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Shared:
    """What every period's task is sent."""

    features: Features
    vectoriser: Vectoriser
    categories: tuple[str, ...]
    settings: Settings


def fit_period(shared: Shared, item: tuple[Target, TopicVotes | None]) -> Fit:
    fitting = _Fitting(shared, *item)
    if fitting.target.self_labels(shared.settings.adaptive):
        fitting.add_self_labelling()
    return fitting.result()


class _Fitting:
    """Starts as the blend of what people's labels teach. Of the folds' experts only the scores are kept."""

    def __init__(self, shared: Shared, target: Target, topics: TopicVotes | None) -> None:
        self.shared, self.target, self.topics, self.settings = shared, target, topics, shared.settings
        self.unlabelled = shared.features[target.unlabelled]
        self.answers = target.labels[target.held_out]
        # Every held-out label informs the blend. Only the representative ones set confidence and measure quality.
        self.representative = target.representative[target.held_out]
        self.choices: dict[str, Any] = {
            "calibrated_on": target.validated_on,
            "held_out_labels": int(self.representative.sum()),
        }

        # What each fold's experts make of the fold's labelled articles, and of the unlabelled ones.
        self.fold_scores: list[dict[str, np.ndarray]] = []
        self.fold_guesses: list[Scores] = []
        for fold, hidden in zip(target.folds, target.hidden, strict=True):
            experts = self._learner(np.flatnonzero(hidden)).from_labels()
            self.fold_scores.append(shared.features[fold].scores(experts))
            self.fold_guesses.append(self.unlabelled.scores(experts))
        self.experts: Experts = self._learner(_NO_ROWS).from_labels()
        self.blend = self._fit_blend({name: USUAL_WEIGHTS[name] for name in self.experts})
        if target.validated_on == "other years" and self._follows_unlabelled:
            self.blend = self._without_novelty()
        self.shares, self.unlabelled_shares = self._estimate_shares()
        self.calibration = self._calibrate()
        self.self_labelled: SelfLabelled | None = None

    def add_self_labelling(self) -> None:
        """Each fold labels for itself, so no held-out label reaches its own judgement through a guess."""
        target, confidence = self.target, self._unlabelled_probabilities().max(axis=1).mean()
        teacher = self._teacher()
        self.experts |= self._self_label(_NO_ROWS, self.unlabelled.scores(self.experts), teacher)
        self.blend = with_self_trained(self.blend, self.experts)
        if target.validated_on == "period":
            for fold, hidden, scores, guesses in zip(
                target.folds, target.hidden, self.fold_scores, self.fold_guesses, strict=True
            ):
                scores |= self.shared.features[fold].scores(self._self_label(np.flatnonzero(hidden), guesses, teacher))
            self.blend = self._fit_blend(self.blend.weights)
            self.calibration = self._calibrate()
        else:
            # A replay holds too little drift to show what self-labelling is worth, so the usual share stands.
            self.calibration = replace(self.calibration, offsets=self._offsets())

        shift = self.calibration.shift_for(self._unlabelled_evidence(), confidence)
        on_all = 0.0 if target.validated_on == "period" else UNVALIDATED_SHIFT * shift
        self.calibration = replace(self.calibration, shift=self.calibration.shift + on_all)
        self.self_labelled = SelfLabelled.of(self.unlabelled.terms, shift - on_all)

    def result(self) -> Fit:
        target, trust = self.target, self.blend.weights
        weights, intercepts = self._blended(LinearScorer)
        scorer = LinearScorer(weights, (intercepts + self.blend.biases).astype(np.float32))
        model = PeriodModel(
            target.period, self.shared.categories, self.shared.vectoriser, scorer, self.calibration, self.self_labelled
        )
        if "encoder" in self.experts:
            model = replace(model, embedding_scorer=EmbeddingScorer(*self._blended(EmbeddingScorer)))
        held_out = _guesses(_NO_ROWS, np.zeros((0, target.categories)))
        if target.validated_on == "period":
            probabilities = self.calibration.probabilities(self._held_out_evidence()[self.representative])
            held_out = _guesses(target.held_out[self.representative], probabilities)
        choices = self.choices | {"expert_weights": {name: round(weight, 2) for name, weight in trust.items()}}
        return Fit(model, held_out, _guesses(target.unlabelled, self._unlabelled_probabilities(), SURE), choices)

    def _blended(self, kind: type) -> tuple[np.ndarray, np.ndarray]:
        """The weights and intercepts of one kind of expert, summed by trust."""
        trusted = [(self.blend.weights[name], expert) for name, expert in self.experts.items() if type(expert) is kind]
        weights = sum(np.float32(trust) * expert.weights for trust, expert in trusted)
        return np.asarray(weights), np.asarray(sum(trust * expert.intercepts for trust, expert in trusted))

    def _learner(self, held_out: np.ndarray) -> Learner:
        return Learner(self.shared.features, self.target, held_out, self.settings)

    def _fit_blend(self, defaults: dict[str, float]) -> Blend:
        if not self.target.folds:
            return Blend(defaults, np.zeros(self.target.categories))
        return Blend.fit(self._held_out_scores(), self.answers, defaults)

    def _without_novelty(self) -> Blend:
        """A category that alone has labels in the period gets the credit for all that is new in it.

        That lifts even its low scores, which are other categories' articles. Put them back where they were judged.
        """
        has_labels = self.target.count(self.target.own & (self.target.labels >= 0)) > 0
        judged, now = (
            np.quantile(evidence - evidence.mean(axis=1, keepdims=True), 0.25, axis=0)
            for evidence in (self._held_out_evidence(), self._unlabelled_evidence())
        )
        return Blend(self.blend.weights, self.blend.biases + has_labels * (judged - now))

    def _estimate_shares(self) -> tuple[np.ndarray, np.ndarray]:
        """The categories' shares of the period, and of its unlabelled articles."""
        target = self.target
        known = target.count(target.own & target.representative)
        if not self._follows_unlabelled:
            nearby = target.count(target.labels >= 0, target.nearness)
            shares = shares_of(known if target.validated_on == "period" else nearby)
            return shares, shares
        evidence = self._unlabelled_evidence()
        if target.suits_em:
            shares = likeliest_shares(evidence, known)
        else:
            # EM would take a bias in the scores for a change in the shares, and magnify it.
            shares = shares_of(known + np.bincount(evidence.argmax(axis=1), minlength=target.categories))
        return shares, shares_of(np.maximum(shares * (len(evidence) + known.sum()) - known, 0))

    def _calibrate(self) -> Calibration:
        calibration = Calibration(1.0, np.log(self.shares))
        if self.target.folds:
            # Labels may have been picked by quota, so each counts as its category does in the period.
            judges, answers = self.target.held_out[self.representative], self.answers[self.representative]
            weights = self.shares[answers] / (self.target.count(judges)[answers] + 1)
            calibration = calibration.fit_confidence(self._held_out_evidence()[self.representative], answers, weights)
        return replace(calibration, offsets=self._offsets())

    def _offsets(self) -> np.ndarray:
        if self.target.suits_em or not self._follows_unlabelled:
            return np.log(self.shares)
        return offsets_for(self._unlabelled_evidence(), self.unlabelled_shares)

    def _teacher(self) -> Blend:
        if self.topics is None:
            return self.blend
        for fold, hidden, scores in zip(self.target.folds, self.target.hidden, self.fold_scores, strict=True):
            scores["topics"] = self.topics.votes(self.target, np.flatnonzero(hidden), self.settings.lda)[fold]
        teacher = self._fit_blend(self.blend.weights | {"topics": USUAL_WEIGHTS["topics"]})
        self.choices["topic_weight"] = round(teacher.weights["topics"], 2)
        return teacher

    def _self_label(self, held_out: np.ndarray, scores: Scores, teacher: Blend) -> Experts:
        if self.topics is not None:
            votes = self.topics.votes(self.target, held_out, self.settings.lda)
            scores = {**scores, "topics": votes[self.target.unlabelled]}
        learner = self._learner(held_out)
        return self_label(learner, self.unlabelled, scores, teacher, self.unlabelled_shares, self.settings)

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
        return self.calibration.probabilities(
            self._unlabelled_evidence(), self.self_labelled.shift if self.self_labelled else 0
        )


def _guesses(rows: np.ndarray, probabilities: np.ndarray, least: float = 0.0) -> Guesses:
    confidence = probabilities.max(axis=1)
    return Guesses(*(part[confidence >= least] for part in (rows, probabilities.argmax(axis=1), confidence)))
