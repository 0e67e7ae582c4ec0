import threading

import pytest

from driftcat.runtime.threads import meanwhile


def test_work_runs_beside_the_block_and_is_done_when_it_ends(spark):
    in_block, done = threading.Event(), []
    with meanwhile(spark, lambda: done.append(in_block.wait(60))):
        in_block.set()
    assert done == [True]


def test_a_failure_of_the_work_is_raised_unless_the_block_fails_too(spark):
    with pytest.raises(ZeroDivisionError), meanwhile(spark, lambda: 1 / 0):
        pass
    with pytest.raises(KeyError), meanwhile(spark, lambda: 1 / 0):
        raise KeyError
