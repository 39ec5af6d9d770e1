from itertools import chain

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.arrays.ragged import RaggedArray


def to_lists(array):
    return [array.get_row(row).tolist() for row in range(array.row_count)]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 3), max_size=4), min_size=4, max_size=6), st.integers(0, 3))
def test_operations_agree_with_lists(lists, max_per_row):
    array, rows = RaggedArray.from_lists(lists), [3, 0, 3]
    taken = array.take(np.array(rows), max_per_row)
    assert to_lists(taken) == [lists[row][:max_per_row] for row in rows]
    assert to_lists(array.compress(array.items > 1)) == [[x for x in r if x > 1] for r in lists]
    expanded = [[*chain.from_iterable(lists[item] for item in row)] for row in lists]
    assert to_lists(array.expand_items(array)) == expanded
    assert to_lists(RaggedArray.concatenate([array, array])) == lists * 2
    regrouped = RaggedArray.from_row_indices(array.get_row_indices(), array.items, len(lists))
    assert to_lists(regrouped) == lists
