"""Proposals of synonyms, with the default embedding model."""

import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from tests.core.learning.auto.catalogues import generate_datasets, learn_with_embeddings

SYNONYMS = [("bike", "bicycle"), ("covid-19", "covid"), ("taxi", "taxicab")]
DISTINCT_PAIRS = [
    ("budget 2020", "budget"),
    ("coal imports", "coal exports"),
    ("dcla", "dcas"),
    ("neurobiology", "biology"),
    ("zone 1", "zone 2"),
]


@pytest.fixture(scope="module")
def hierarchy():
    tags = [tag for first, second in SYNONYMS + DISTINCT_PAIRS for tag in (first, first, second)]
    datasets = [Dataset(f"added {index}", tags=(tag,)) for index, tag in enumerate(tags)]
    return learn_with_embeddings(Corpus([*generate_datasets(100), *datasets]))


@pytest.mark.parametrize("pair", SYNONYMS)
def test_synonyms_await_review_and_are_not_linked(hierarchy, pair):
    (merge,) = [merge for merge in hierarchy.pending_merges if merge[:2] == pair]
    assert merge.reason.kind == "synonym"
    assert hierarchy.find_concept(pair[0]) is not hierarchy.find_concept(pair[1])
    assert set(pair) not in [set(link[:2]) for link in hierarchy.build.relations.links]


@pytest.mark.parametrize("pair", DISTINCT_PAIRS)
def test_tags_with_common_parts_are_not_proposed(hierarchy, pair):
    assert set(pair) not in [set(merge[:2]) for merge in hierarchy.build.relations.merges]
