import pytest

from ckanext.taghierarchy.core.suggest.string_features import (
    compute_overlap_features,
    compute_substring_features,
)


def test_substring_features_distinguish_whole_words():
    features = compute_substring_features(
        ["bus", "stop", "mini", "tram"], " minibus stops, by bus "
    )
    assert features["is_substring"].tolist() == [1, 1, 1, 0]
    assert (
        features["substring_ends_word"].tolist()
        == features["substring_is_whole_words"].tolist()
        == [1, 0, 0, 0]
    )


def test_overlap_features_compare_labels_with_entered_tag():
    features = compute_overlap_features(
        ["bus", "night bus stop", "fare"], ["bus stop"], " bus stop fare "
    )
    assert features["is_substring_of_entered_tag"].tolist() == [True, False, False]
    assert features["contains_entered_tag"].tolist() == [False, True, False]
    assert features["entered_tag_mention_agreement"].tolist() == [1, -1, 1]
    assert features["entered_tag_proximity"] == pytest.approx([1, 0, 0.5**0.5])
