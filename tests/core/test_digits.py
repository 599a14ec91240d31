import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
from flint import ctx

from bandit_bounds import check, prove
from bandit_bounds.core.digits import working_bits, working_digits


@pytest.mark.parametrize(
    ("working", "now"), [(working_digits, lambda: mpmath.mp.dps), (working_bits, lambda: ctx.prec)]
)
def test_a_thread_that_enters_second_and_leaves_last_does_not_restore_the_firsts_precision(working, now):
    before, entered, first_left = now(), threading.Event(), threading.Event()

    def second():
        with working(90):
            entered.set()
            first_left.wait()
            return now()

    with ThreadPoolExecutor(1) as pool:
        with working(70):
            later = pool.submit(second)
            entered.wait(0.1)  # It gets in only if threads do not take turns.
            seen = now()
        first_left.set()
        assert (seen, later.result(), now()) == (70, 90, before)


def test_calls_from_several_threads_leave_the_callers_precision_alone():
    calls = [
        lambda: check("tsallis.thm1.adversarial", losses=(0.3, 0.7), T=4, exact=True, jobs=1).verdict == "vacuous",
        lambda: check("tsallis.lemma15", jobs=1).verdict == "holds",
        lambda: prove("log(1 + x) <= x", "x in [-1/2, 10]").verdict == "holds",
    ]
    assert all(call() for call in calls)  # CPython 3.11 can fail to parse while threads import.
    before, interval = (mpmath.mp.dps, ctx.prec), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(6) as pool:
            assert all(pool.map(lambda call: call(), calls * 3))
    finally:
        sys.setswitchinterval(interval)
    assert (mpmath.mp.dps, ctx.prec) == before
