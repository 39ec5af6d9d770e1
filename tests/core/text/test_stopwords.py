from collections import Counter

from ckanext.taghierarchy.core.text.stopwords import select_stop_words


def test_select_stop_words_includes_only_languages_in_use():
    english = Counter(["the", "fire", "research", "of", "the", "city"] * 20 + ["war"])
    german = Counter(["das", "wasser", "war", "nicht", "und", "für", "die", "stadt"] * 20)
    assert select_stop_words(english) & english.keys() == {"the", "of"}
    assert german.keys() - select_stop_words(german) == {"wasser", "stadt"}
