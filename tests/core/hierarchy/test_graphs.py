import random

import networkx as nx
import pytest

from ckanext.taghierarchy.core.hierarchy import graphs

pytestmark = pytest.mark.parametrize("seed", range(20))


def make_random_edges(seed, count):
    rng = random.Random(seed)
    return [(rng.randrange(25), rng.randrange(25)) for _ in range(count)]


def test_has_path_agrees_with_networkx(seed):
    graph = nx.DiGraph(make_random_edges(seed, 30))
    for a in graph:
        reached = {b for b in graph if graphs.has_path(a, b, graph.successors, graph.predecessors)}
        assert reached == {a} | nx.descendants(graph, a)


def test_build_acyclic_graph_skips_exactly_the_edges_that_close_a_cycle(seed):
    edges, expected = make_random_edges(seed, 80), nx.empty_graph(25, nx.DiGraph)
    for a, b in edges:
        if not nx.has_path(expected, b, a):
            expected.add_edge(a, b)
    assert set(graphs.build_acyclic_graph(edges).edges) == set(expected.edges)


def test_transitive_reduction_agrees_with_networkx(seed):
    graph = graphs.build_acyclic_graph(make_random_edges(seed, 80))
    assert set(graphs.transitive_reduction(graph)) == set(nx.transitive_reduction(graph).edges)


def test_eliminate_nodes_preserves_reachability(seed):
    graph = graphs.build_acyclic_graph(make_random_edges(seed, 40))
    expected = nx.transitive_closure(graph).subgraph(node for node in graph if node % 2)
    assert graphs.eliminate_nodes(graph, [node for node in graph if not node % 2]) == []
    assert set(nx.transitive_closure(graph).edges) == set(expected.edges)
