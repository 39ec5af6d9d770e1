import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.arrays.phrase_matcher import SEPARATOR_TOKEN, PhraseMatcher
from ckanext.taghierarchy.core.arrays.ragged import RaggedArray


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.integers(1, 3), max_size=4), max_size=8),
    st.lists(st.integers(SEPARATOR_TOKEN, 3), max_size=30),
)
def test_find_matches_returns_every_occurrence(phrases, text):
    matcher = PhraseMatcher.from_phrases(RaggedArray.from_lists(phrases, np.uint32))
    starts, indices = matcher.find_matches(np.array([*text, SEPARATOR_TOKEN], np.uint32))
    assert sorted(zip(starts.tolist(), indices.tolist(), strict=True)) == [
        (start, index)
        for start in range(len(text))
        for index, phrase in enumerate(phrases)
        if phrase and text[start : start + len(phrase)] == phrase
    ]
