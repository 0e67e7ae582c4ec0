"""Tables of categories that stay short however many there are: by month, and by branch of the taxonomy."""

from collections import Counter, defaultdict
from typing import NamedTuple

from driftcat.monitoring.branches import branch_level
from driftcat.quality.confusion import CategoryCounts
from driftcat.report.drift_facts import DriftFacts
from driftcat.report.quality import Quality

MOST_BY_MONTH = 20
# A smaller category stays pale in every month.
LEAST_PEAK = 0.05
MOST_BRANCHES = 200


class MonthCell(NamedTuple):
    share: float
    # From 0 to 1, against the category's highest month.
    shade: float
    has_jumped: bool


class Branch(NamedTuple):
    category: str
    labelled: int
    predicted: int
    # Of the articles of the newest model's years, and of all before them.
    share_now: float
    share_before: float | None
    held_out: CategoryCounts | None
    # The categories in it, the largest first.
    members: list[str]


def shares_by_month(facts: DriftFacts) -> dict[str, list[MonthCell]]:
    """The largest branches, and any category whose share jumped."""
    sizes = {name: sum(month.shares.get(name, 0) * month.articles for month in facts.months) for name in facts.branches}
    jumped = [(month.month, jump.category) for month in facts.months for jump in month.jumps if jump.category]
    largest = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])[:MOST_BY_MONTH]
    rows = {}
    for name in dict.fromkeys(largest + [category for _, category in reversed(jumped)][:MOST_BY_MONTH]):
        shares = {month.month: month.shares.get(name, 0) for month in facts.months}
        peak = max(*shares.values(), LEAST_PEAK)
        rows[name] = [MonthCell(share, share / peak, (month, name) in jumped) for month, share in shares.items()]
    return rows


def branch_rows(facts: DriftFacts, newest: Quality, measured: Quality | None) -> list[Branch]:
    """The largest first. With no taxonomy each category is a branch."""
    level, first = branch_level(facts.taxonomy, facts.categories), newest.years.first
    labelled, predicted, recent = Counter[str](), Counter[str](), Counter[str]()
    for sizes, table in ((labelled, facts.labels), (predicted, facts.predicted)):
        sizes.update(table.groupby("category").articles.sum().to_dict())
        recent.update(table[table.year >= first].groupby("category").articles.sum().to_dict())
    sizes, members = labelled + predicted, defaultdict(list)
    for category in sorted(facts.categories, key=lambda name: -sizes[name]):
        if (branch := facts.taxonomy.at_level(category, level)) != category:
            members[branch].append(category)
    now, before = facts.articles.loc[first:].sum(), facts.articles.loc[: first - 1].sum()
    held_out = measured.held_out.rolled_up(facts.taxonomy, level).confusion.covered if measured else {}
    return [
        Branch(
            name,
            labelled[name],
            predicted[name],
            recent[name] / now,
            (sizes[name] - recent[name]) / before if before else None,
            held_out.get(name),
            members[name],
        )
        for name in sorted(facts.branches, key=lambda name: -sizes[name])[:MOST_BRANCHES]
    ]
