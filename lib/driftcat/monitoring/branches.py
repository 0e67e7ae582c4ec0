"""The level of a taxonomy at which `status` and the report sum up."""

from collections.abc import Collection

from driftcat.model.taxonomy import Taxonomy


def branch_level(taxonomy: Taxonomy, categories: Collection[str]) -> int:
    """The highest that has more than one category. A tree may have a single root."""
    levels = taxonomy.levels(categories)
    return next((level for level in levels if len(taxonomy.rolled_up(categories, level)) > 1), levels.stop)


def branches(taxonomy: Taxonomy, categories: Collection[str]) -> list[str]:
    """With no tree, each category is one."""
    return taxonomy.rolled_up(categories, branch_level(taxonomy, categories))
