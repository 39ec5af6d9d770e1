"""The first paper's method, with two-dimensional vectors."""

import numpy as np
import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.learning import paper
from ckanext.taghierarchy.core.pipeline import BuildSettings, learn_build, make_build, make_corpus

UNIT_VECTOR = (1, 0)


def make_tagged_corpus(*tag_sets):
    return Corpus(Dataset(key=str(i), tags=tuple(tags)) for i, tags in enumerate(tag_sets))


def learn_hierarchy(tag_sets, vectors, alpha=-1, beta=1):
    corpus = make_tagged_corpus(*tag_sets)
    vectors = {word: np.array(vector, dtype=np.float32) for word, vector in vectors.items()}
    return assemble_hierarchy(
        make_build(corpus, "paper", paper.learn_relations(corpus, vectors, alpha, beta))
    )


def learn_links(*arguments, **bounds):
    return {(a.name, b.name) for a, b in learn_hierarchy(*arguments, **bounds).get_links()}


@pytest.mark.parametrize(
    ("alpha", "beta", "is_linked"),
    [(0.6, 0.7, True), (0.4, 0.6, True), (0.6, 0.6, True), (0.61, 1, False), (-1, 0.59, False)],
)
def test_both_bounds_are_inclusive(alpha, beta, is_linked):
    # The cosine of (1, 0) and (3, 4) is 3/5.
    links = learn_links([["aa", "b"], ["aa"]], {"aa": (1, 0), "b": (3, 4)}, alpha=alpha, beta=beta)
    assert links == ({("aa", "b")} if is_linked else set())


def test_only_tags_that_share_a_dataset_are_linked():
    assert learn_links([["a"], ["b"]], {"a": UNIT_VECTOR, "b": UNIT_VECTOR}) == set()


def test_more_frequent_tag_is_broader():
    assert learn_links([["zzz", "a"], ["zzz"]], {"zzz": UNIT_VECTOR, "a": UNIT_VECTOR}) == {
        ("zzz", "a")
    }


def test_frequency_tie_is_broken_by_length():
    assert learn_links([["aaa", "z"]], {"aaa": UNIT_VECTOR, "z": UNIT_VECTOR}) == {("z", "aaa")}


def test_length_tie_is_broken_by_code_point():
    links = learn_links([["b", "a"], ["c", "b"], ["a", "c"]], dict.fromkeys("abc", UNIT_VECTOR))
    assert links == {("a", "b"), ("b", "c")}


def test_tag_vector_is_mean_of_noun_vectors():
    # 風力 + 発電 is (2, 0) + (1, 4) = (3, 4); the particle's vector plays no part.
    vectors = {"風力": (2, 0), "発電": (1, 4), "電気": (1, 0), "の": (-9, 9)}
    links = learn_links([["電気", "風力の発電"]], vectors, alpha=0.6, beta=0.6)
    assert links == {("電気", "風力の発電")}


@pytest.mark.parametrize(
    ("tag", "nouns"),
    [
        ("製造業", ["製造", "業"]),
        ("省エネルギー", ["省", "エネルギー"]),
        ("再生可能エネルギー", ["再生", "可能", "エネルギー"]),
        ("平成20年度", ["平成", "20", "年度"]),
        ("パンを焼く", ["パン"]),
        ("ＬＰガス", ["lp", "ガス"]),
        ("Water_quality", ["water", "quality"]),
    ],
)
def test_get_tag_nouns_returns_nouns_and_numerals(tag, nouns):
    assert paper.get_tag_nouns(make_tagged_corpus([tag])) == [nouns]


def test_tag_without_known_noun_is_excluded():
    hierarchy = learn_hierarchy([["sea", "sea xyzzy", "plugh"]], {"sea": UNIT_VECTOR}, alpha=1)
    assert [(a.name, b.name) for a, b in hierarchy.get_links()] == [("sea", "sea xyzzy")]
    assert hierarchy.find_concept("plugh") is None


def test_tag_may_have_several_parents():
    tag_sets = [["a", "c"], ["b", "c"], ["a"], ["a"], ["b"], ["b"]]
    assert learn_links(tag_sets, dict.fromkeys("abc", UNIT_VECTOR)) == {("a", "c"), ("b", "c")}


def test_implied_links_and_isolated_tags_are_dropped():
    hierarchy = learn_hierarchy([["a", "b", "c", "d"], ["e"]], dict.fromkeys("abcde", UNIT_VECTOR))
    assert {a.name + b.name for a, b in hierarchy.get_links()} == {"ab", "bc", "cd"}
    assert [concept.name for concept in hierarchy.concepts] == list("abcd")


def test_spellings_are_not_merged():
    assert learn_links([["Sea", "sea"]], {"sea": UNIT_VECTOR}) == {("Sea", "sea")}


def test_exclusion_pattern_removes_english_translations():
    corpus = make_corpus([Dataset(tags=("災害", "disaster"))], BuildSettings(exclude="^[a-z]+$"))
    assert corpus.tags == ["災害"]


@pytest.mark.parametrize(("alpha", "beta"), [(0.8, 0.7), (-1.1, 0), (0, 1.1), (float("nan"), 1)])
def test_invalid_bounds_are_rejected(alpha, beta):
    with pytest.raises(InputError, match="alpha"):
        BuildSettings("paper", alpha, beta)


def test_build_reads_configured_vectors_file(tmp_path):
    (tmp_path / "vectors").write_text("2 2\nSea 1 0\n発電 3 4\n", "utf-8")
    settings = BuildSettings("paper", 0.6, 0.6, vectors=tmp_path / "vectors")
    (link,) = learn_build(make_tagged_corpus(["sea", "発電"]), settings).relations.links
    assert (link.broader, link.narrower, link.reason.numbers) == ("発電", "sea", (0.6,))


@pytest.mark.parametrize("datasets", [[], [Dataset()], [Dataset(title="no tags")]])
def test_empty_corpus_gives_empty_hierarchy(datasets):
    assert assemble_hierarchy(learn_build(Corpus(datasets), BuildSettings("paper"))).concepts == []
