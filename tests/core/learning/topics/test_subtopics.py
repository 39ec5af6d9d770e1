import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from ckanext.taghierarchy.core.corpus.embeddings import normalize_vectors
from ckanext.taghierarchy.core.learning.topics.concepts import compute_transitive_closure
from ckanext.taghierarchy.core.learning.topics.subtopics import TopicChildren, nest_children


@pytest.mark.parametrize("seed", range(10))
def test_nesting_is_forest_that_keeps_every_child_and_dataset(seed):
    rng = np.random.default_rng(seed)
    branches = rng.random((40, 30)) < rng.random((40, 1)) / 2
    branches[np.arange(40), rng.integers(30, size=40)] = True
    vectors = normalize_vectors(rng.normal(size=(40, 8)))
    matrix = sparse.csr_array(branches.astype(np.float32))
    children = TopicChildren(100 + np.arange(40), matrix, vectors, rng.random(40) < 0.5)
    nestings, remaining = nest_children(children)
    assert nx.is_branching(nx.DiGraph(nesting[:2] for nesting in nestings))
    assert sorted([*remaining.concepts, *(n.child for n in nestings)]) == list(children.concepts)
    assert (remaining.branches.toarray().any(axis=0) == branches.any(axis=0)).all()
    assert all(0.5 <= nesting.confidence < 1 for nesting in nestings)


def test_unrelated_subjects_stay_siblings():
    branches = sparse.csr_array(np.eye(3, dtype=np.float32).repeat(4, axis=1))
    nestings, _ = nest_children(TopicChildren(np.arange(3), branches, np.eye(3), np.ones(3, bool)))
    assert nestings == []


@pytest.mark.parametrize("seed", range(5))
def test_transitive_closure_matches_networkx(seed):
    graph = nx.gnm_random_graph(25, 30, seed, directed=True)
    closure = compute_transitive_closure(np.array(graph.edges), 25)
    expected = nx.transitive_closure(graph, reflexive=True)
    assert set(zip(*closure.nonzero(), strict=True)) == set(expected.edges)
