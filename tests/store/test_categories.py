from driftcat.settings.job import CategorySettings
from driftcat.store.categories import category_map


def test_a_category_map_follows_renamings_and_survives_a_swap():
    settings = CategorySettings(rename={"A": "b", "b": "C", "x": "y", "y": "x", "ad": "junk"}, ignore=("Junk",))
    expected = {"a": "C", "b": "C", "c": "C", "x": "y", "y": "x", "ad": None, "other": "other"}
    assert category_map(expected, settings) == expected
