"""No single dataset stops a build."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import Build
from ckanext.taghierarchy.core.learning import paper
from ckanext.taghierarchy.core.learning.auto.lexical import MAX_INCLUDED_PHRASES
from ckanext.taghierarchy.core.learning.auto.statistics import compute_concept_statistics
from ckanext.taghierarchy.core.pipeline import BuildSettings, run_pipeline
from tests.core.learning.auto.catalogues import generate_words, make_corpus
from tests.core.strategies import HUGE_TEXTS, TEXTS

VALID_DATASETS = [
    Dataset(f"{kind}-{year}", f"{kind} energy in {year}", tags=("energy", f"{kind} energy"))
    for kind in ("solar", "wind")
    for year in range(2020, 2025)
]
DATASETS = st.builds(Dataset, TEXTS, TEXTS, TEXTS, st.lists(TEXTS, max_size=5).map(tuple), TEXTS)
SETTINGS = [BuildSettings(), BuildSettings(embedding_model="none")]


def assert_build_succeeds(datasets, build_settings):
    build = run_pipeline(Corpus([*VALID_DATASETS, *datasets]), build_settings)
    hierarchy = assemble_hierarchy(Build.from_bytes(build.to_bytes()))
    ancestors = hierarchy.get_ancestors(hierarchy.find_concept("solar energy"))
    assert hierarchy.find_concept("energy") in ancestors
    assert not build.warnings


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(DATASETS, min_size=1, max_size=4))
def test_build_without_model_succeeds_with_arbitrary_text(datasets):
    assert_build_succeeds(datasets, BuildSettings(embedding_model="none"))


@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(st.lists(DATASETS, min_size=15, max_size=15))
def test_build_with_model_succeeds_with_arbitrary_text(datasets):
    assert_build_succeeds(datasets, BuildSettings())


@pytest.mark.parametrize("build_settings", SETTINGS, ids=["model", "no_model"])
def test_build_succeeds_with_huge_fields(build_settings):
    datasets = [
        Dataset(name, text, text, (text, f"{text} energy", "energy"), text)
        for name, text in HUGE_TEXTS.items()
    ]
    assert_build_succeeds(datasets, build_settings)


def test_lexical_matches_are_linear_in_number_of_nested_tags():
    words = generate_words(9)
    tags = [" ".join(subset) for size in range(1, 10) for subset in combinations(words, size)]
    relations = compute_concept_statistics(make_corpus([tags])).lexical.relations
    assert np.diff(relations.indptr).max() == MAX_INCLUDED_PHRASES


def test_paper_method_ignores_pairs_of_oversized_dataset():
    words = generate_words(paper.MAX_DATASET_TAGS + 1)
    vectors = dict.fromkeys(words, np.ones(2))
    links = paper.learn_relations(make_corpus([words, words[:2]]), vectors, -1, 1).links
    assert [{link.broader, link.narrower} for link in links] == [set(words[:2])]
