from collections import Counter

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.cli import main
from ckanext.taghierarchy.core.labeling.method import (
    order_words,
    rank_words,
    score_word,
    select_words,
)
from ckanext.taghierarchy.core.labeling.texts import label_texts

TABLE_2 = {
    ("生地", "発酵"): 83,
    ("生地", "丸める"): 92,
    ("発酵", "生地"): 78,
    ("発酵", "丸める"): 56,
    ("丸める", "生地"): 88,
    ("丸める", "発酵"): 73,
}


def is_verb(word):
    return word in ("丸める", "包む")


def test_scores_and_ranking_match_table_1():
    counted = [(337, "生地"), (69, "発酵"), (23, "塗る"), (22, "材料"), (17, "パン")]
    scores = [round(score_word(texts, word != "パン"), 1) for texts, word in counted]
    assert scores == [337.0, 69.0, 23.0, 22.0, 22.1]
    assert list(rank_words(counted, "パン".__ne__)) == ["生地", "発酵", "塗る", "パン", "材料"]


def test_word_order_matches_table_2_with_and_without_verb_last():
    words = ["生地", "発酵", "丸める"]
    assert order_words(words, lambda *p: TABLE_2[p], lambda _: False) == ("丸める", "生地", "発酵")
    assert order_words(words, lambda *p: TABLE_2[p], is_verb) == ("発酵", "生地", "丸める")


def test_select_words_skips_second_verb():
    assert select_words(["丸める", "包む", "生地", "発酵", "等分"], is_verb) == [
        "丸める",
        "生地",
        "発酵",
    ]


@settings(derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.integers(0, 30), st.tuples(st.integers(1, 20), st.booleans())))
def test_lazy_ranking_equals_sorting_by_score(words):
    counted = [(words[w][0], w) for w in sorted(words, key=lambda w: (-words[w][0], w))]
    expected = sorted(words, key=lambda w: (-score_word(*words[w]), w))
    assert list(rank_words(counted, lambda w: words[w][1])) == expected


TEXTS = st.lists(st.lists(st.sampled_from(["bean", "flour", "milk", "oven", "salt"]), max_size=7))


@settings(derandomize=True, database=None, deadline=None)
@given(TEXTS, TEXTS)
def test_labels_equal_reference_implementation(target, related):
    target = [*target, ["oven"]]
    counts = Counter(word for text in target if "oven" in text for word in set(text))
    shared = {word for text in related if "oven" in text for word in text}
    best = sorted(counts, key=lambda word: (-score_word(counts[word], word in shared), word))[:3]

    def count_precedence(a, b):
        return sum(a in text and b in text[text.index(a) :] for text in target)

    found = label_texts([*map(" ".join, target)], [*map(" ".join, related)], "oven")
    assert found == ["+".join(order_words(best, count_precedence, is_verb))]


def test_ties_are_broken_by_code_point():
    texts = ["oven salt milk bean", "bean milk salt oven"]
    assert label_texts(texts, word="oven") == ["bean+milk+oven"]


def test_label_is_shorter_with_fewer_than_three_words():
    assert label_texts(["丸めて包む"], word="包む") == ["丸める"]
    assert label_texts(["the oven", "oven door"]) == ["oven+door"]
    assert label_texts(["of the", ""]) == label_texts([]) == []


def test_three_input_words_give_up_to_three_labels():
    texts = ["bus stop map"] * 3 + ["ferry pier fare"] * 3
    assert label_texts(texts) == ["bus+stop+map", "ferry+pier+fare"]


@pytest.mark.parametrize(
    ("texts", "word", "label"),
    [
        (
            ["生地を3つに丸めることができる", "生地は発酵してから丸めた"],
            "丸めた",
            "生地+発酵+丸める",
        ),
        (["The fire at the Stations", "A fire station is on the map"], "FIRE", "fire+station+map"),
        (["La qualité de l'air dans les villes", "Qualité de l'air"], "air", "qualité+air+villes"),
        (["버스 정류장의 위치 및", "버스 정류장 위치를 그리고"], "버스", "버스+정류장+위치"),
        (["war memorial map", "the war memorial"], "war", "war+memorial+map"),
    ],
)
def test_words_are_extracted_in_each_language(texts, word, label):
    assert label_texts(texts, word=word) == [label]


def test_label_command_compares_with_related_sets(tmp_path):
    target, related = tmp_path / "target.txt", tmp_path / "related.txt"
    target.write_text("\ufeffoven bean flour yeast\n\n", encoding="utf-8")
    related.write_text("oven bean\n")

    def run_label_command(*options):
        return CliRunner().invoke(main, ["label", str(target), *options])

    assert run_label_command("--word", "oven").output == "oven+bean+flour\n"
    assert (
        run_label_command("--word", "oven", "--against", str(related)).output
        == "bean+flour+yeast\n"
    )
    missing = run_label_command("--word", "tram")
    assert missing.exit_code == 1
    assert "“tram” is in none of the texts" in missing.output
    target.write_text("生地", encoding="cp932")
    assert "not UTF-8" in run_label_command().output
