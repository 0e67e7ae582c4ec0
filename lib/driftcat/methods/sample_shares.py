"""How much of each category and year goes into the training sample."""

from collections.abc import Mapping, Sequence

from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.model.period import Period
from driftcat.settings.job import LimitSettings

# A year this far from the newest period being fitted gets half as many labelled rows.
HALVING_YEARS = 10
# The share of the labelled rows that is set aside, evenly, to keep rare categories.
RARE_RESERVE = 0.1
# A year with a smaller share of labels than this may have none that are representative.
SCARCELY_LABELLED = 0.05
# In a large taxonomy the reserve grows to give each category this many rows, up to this share.
RARE_ROWS, MOST_RESERVED = 20, 0.5
# However many labels there are, unlabelled articles may take this share of `limits.sample_terms`.
UNLABELLED_SHARE = 0.3

# A cell is a category, or None for unlabelled articles, and a year.
Shares = dict[tuple[str | None, int], float]


def sample_shares(archive: ArchiveCounts, periods: Sequence[Period], limits: LimitSettings) -> Shares:
    """The share of each cell to take. Years with few labels are taken whole.

    An article with several categories has the largest of their shares.
    """
    unlabelled = archive.articles - archive.labels
    pools = [
        {year: size for year, size in unlabelled.items() if period.first <= year <= period.last} for period in periods
    ]
    if between := _years_between(archive, periods):
        pools.append({year: unlabelled[year] for year in between})
    labelled_rows = min(limits.labelled_rows, archive.labels.total())
    pool_rows = [min(limits.unlabelled_rows_per_period, sum(pool.values())) for pool in pools]
    most_rows, unlabelled_rows = limits.sample_terms / max(1, archive.mean_terms()), max(1, sum(pool_rows))
    scale = min(1, most_rows * max(UNLABELLED_SHARE / unlabelled_rows, 1 / (labelled_rows + unlabelled_rows)))

    shares: Shares = {}
    for pool, rows in zip(pools, pool_rows, strict=True):
        shares |= {(None, year): scale * rows / sum(pool.values()) for year in pool}

    cells, budget = archive.cells(), min(labelled_rows, most_rows - scale * sum(pool_rows))
    category_sizes = archive.category_sizes()
    wanted = min(RARE_ROWS * len(category_sizes), MOST_RESERVED * budget)
    reserve = max(RARE_RESERVE * budget, wanted) if budget < archive.labels.total() else 0
    by_year = _year_shares(+archive.labels, max(period.last for period in periods), budget - reserve)
    for category, year in cells:
        shares[category, year] = max(by_year.get(year, 1), reserve / len(category_sizes) / category_sizes[category])
    return shares


def _years_between(archive: ArchiveCounts, periods: Sequence[Period]) -> list[int]:
    """The scarcely labelled years that lead up to such a period. Its model adapts through them, fitted or not."""
    between: list[int] = []
    leads_up = False
    for year in sorted(archive.articles, reverse=True):
        is_fitted = any(period.first <= year <= period.last for period in periods)
        leads_up = (leads_up or is_fitted) and archive.labels[year] < SCARCELY_LABELLED * archive.articles[year]
        if leads_up and not is_fitted:
            between.append(year)
    return between


def _year_shares(labels: Mapping[int, int], target: int, budget: float) -> dict[int, float]:
    weights = {year: 1 / (1 + abs(target - year) / HALVING_YEARS) for year in sorted(labels)}
    shares, weight_left = {}, sum(weights.values())
    # What a thin year cannot use goes to the fuller ones.
    for year in sorted(weights, key=lambda year: labels[year] / weights[year]):
        rows = min(labels[year], budget * weights[year] / weight_left)
        shares[year] = round(rows / labels[year], 6)
        budget, weight_left = budget - rows, weight_left - weights[year]
    return shares
