from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathsieve.numerics.concordance import concordance

patients = st.tuples(st.integers(1, 5), st.integers(0, 1), st.integers(0, 3), st.sampled_from([0.0, 1.0, 2.5]))


@given(st.lists(patients, min_size=1, max_size=20))
def test_concordance_is_the_weighted_share_of_pairs_in_order(rows):
    agreeing = compared = 0
    for (time, event, risk, weight), (other_time, other_event, other_risk, _) in permutations(rows, 2):
        if event and (time < other_time or (time == other_time and not other_event)):
            compared += weight
            agreeing += weight * (1 + np.sign(risk - other_risk)) / 2
    expected = agreeing / compared if compared else np.nan
    assert concordance(*map(np.array, zip(*rows, strict=True))) == pytest.approx(expected, nan_ok=True)


def test_a_large_cohort_in_order_or_reversed():
    time, event = np.arange(3000.0), np.arange(3000) % 3 > 0
    assert (concordance(time, event, -time), concordance(time, event, time)) == (1, 0)
