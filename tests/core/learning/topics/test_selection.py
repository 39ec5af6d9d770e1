from types import SimpleNamespace

import numpy as np
import pytest

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations
from ckanext.taghierarchy.core.learning.topics.concepts import ConceptIndex
from ckanext.taghierarchy.core.learning.topics.selection import select_standard_topics
from ckanext.taghierarchy.core.pipeline import make_build


@pytest.mark.parametrize(
    ("sizes", "evidence", "expected"),
    [
        ([60, 20, 18, 2], 0.5, [0, 1, 2]),
        ([60, 20, 18, 2], 0.2, []),
        ([40, 30, 28, 2], 0.2, [0, 1, 2]),
        ([80, 10, 10], 0.5, []),
        ([50, 50], 0.5, []),
        ([6, 6, 6], 0.5, []),
    ],
)
def test_standard_topics_must_divide_catalogue(sizes, evidence, expected):
    corpus = Corpus(Dataset(tags=(f"t{i}",)) for i, size in enumerate(sizes) for _ in range(size))
    index = ConceptIndex(corpus, assemble_hierarchy(make_build(corpus, "auto", LearnedRelations())))
    assignment = SimpleNamespace(is_member=np.eye(len(sizes), dtype=bool))
    datasets = SimpleNamespace(evidence=np.full((sum(sizes), len(sizes)), evidence))
    assert select_standard_topics(index, assignment, datasets) == expected
