"""Comparing what two set-ups made of the same input."""

import pytest

from support import contents

# Confidences are stored to six places, and the last can differ from one set-up to another.
TOLERANCE = 1e-4


def close_to(rows):
    return {key: pytest.approx(row, abs=TOLERANCE) for key, row in rows.items()}


def assert_same_stores(one, other):
    expected = contents(other)
    assert contents(one) == expected | {"predictions": close_to(expected["predictions"])}
