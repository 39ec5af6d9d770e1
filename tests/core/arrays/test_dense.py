import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.arrays.dense import get_top_k_indices


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(-1, 4), max_size=40), st.integers(1, 6))
def test_get_top_k_indices_is_stable_sort_of_positive_values(values, count):
    expected = sorted((i for i, v in enumerate(values) if v > 0), key=lambda i: -values[i])
    assert get_top_k_indices(np.array(values), count).tolist() == expected[:count]
