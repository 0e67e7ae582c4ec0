"""Whether each claim of the papers held on this corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy import stats

from driftcat.evaluation import variants
from driftcat.evaluation.scores import AVERAGES, SIGNIFICANCE, Difference, compare, gains, macro, paired

# "About 3.5 points" is taken to mean within this range.
LDA_COST = (0.02, 0.05)
GROWS = "The gain grows with distance"


class Claim(NamedTuple):
    text: str
    comparison: str
    difference: Difference
    expected: tuple[float, float] | None = None

    @property
    def verdict(self) -> str:
        mean, _, p = self.difference
        low, high = self.expected or (0, 1)
        if not low < mean <= high:
            return "failed"
        return "held" if p <= SIGNIFICANCE else "not significant"


def claims_table(scores: pd.DataFrame, protocol: str) -> pd.DataFrame:
    """A row for each claim whose experiments were run. Differences are in points of macro-F."""
    claims = {"2015": _claims_2015, "2014": _claims_2014}[protocol](scores) if protocol != "rolling" else []
    rows = [
        (claim.text, claim.comparison, 100 * claim.difference.mean, *claim.difference[1:], claim.verdict)
        for claim in claims
        if claim.difference.pairs
    ]
    return pd.DataFrame(rows, columns=["claim", "comparison", "points", "pairs", "p", "verdict"])


def _claims_2015(scores: pd.DataFrame) -> Iterator[Claim]:
    table, tbtl = scores[scores.study == "table"], variants.TBTL.name
    for learner in variants.LEARNERS_2015:
        yield _ahead("Temporal selection helps every learner", table, f"{learner}/w", f"{learner}/wo")
    yield _ahead("With selection, TbTL beats TrAdaBoost", table, tbtl, "TrAdaB/w")

    # At distance zero there is no other year to transfer from.
    apart = macro(scores[(scores.study == "distance") & (scores.x != 0)])
    gain = gains(apart, tbtl, "SVM/wo", ["tested", "x"])
    distances = abs(gain.index.get_level_values("x"))
    if len(gain) > 2 and distances.nunique() > 1:
        line = stats.linregress(distances, gain)
        yield Claim(
            GROWS, f"{tbtl} − SVM/wo, change per ten years", Difference(10 * line.slope, len(gain), line.pvalue)
        )

    cost = _ahead("LDA labels cost about 3.5 points", scores[scores.study == "lda"], variants.TRUE_LABELS.name, tbtl)
    yield cost._replace(expected=LDA_COST)


def _claims_2014(scores: pd.DataFrame) -> Iterator[Claim]:
    tests = dict(list(scores[scores.study == "table"].groupby("tested", sort=False)))
    tts, knn = variants.TTS.name, variants.KNN.name
    for text, other in {
        "Weighting terms beats weighting documents": variants.SALLES.name,
        "TTS beats kNN": knn,
    }.items():
        for tested, table in tests.items():
            yield Claim(text, f"{tts} − {other}, {tested}", compare(table, tts, other))
    if len(tests) > 1:
        near, *_, far = tests
        near_gain, far_gain = (gains(tests[name], tts, knn, ["category"]) for name in (near, far))
        growth = (far_gain - near_gain).drop(list(AVERAGES), errors="ignore").dropna()
        yield Claim(GROWS, f"{tts} − {knn}, change from {near} to {far}", paired(growth))


def _ahead(text: str, scores: pd.DataFrame, better: str, worse: str) -> Claim:
    return Claim(text, f"{better} − {worse}", compare(scores, better, worse))
