"""Directed graph algorithms that stay near linear on long chains and large hubs."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

import networkx as nx

Node = TypeVar("Node", bound=Hashable)
GetNeighbors = Callable[[Node], Iterable[Node]]

#: The work that `eliminate_nodes` may do, in edges. A node with m parents and n children takes m×n.
MAX_BYPASS_EDGES = 300_000


def has_path(
    source: Node, target: Node, get_successors: GetNeighbors, get_predecessors: GetNeighbors
) -> bool:
    """Return whether `target` is reachable from `source`.

    The two directions of the search alternate edge by edge, so it costs at most twice the smaller
    of the two reachable subgraphs. `nx.has_path` can traverse the larger one.
    """
    forward, backward = {source}, {target}
    searches = (
        _iter_reachable(source, get_successors, forward),
        _iter_reachable(target, get_predecessors, backward),
    )
    steps = zip(*searches, strict=False)
    return any(a in backward or b in forward for a, b in steps)


def _iter_reachable(start: Node, get_neighbors: GetNeighbors, visited: set[Node]) -> Iterable[Node]:
    """Yield `start`, then the end of each traversed edge, adding them to `visited`."""
    yield start
    queue = [start]
    for node in queue:
        for neighbor in get_neighbors(node):
            if neighbor not in visited:
                visited.add(neighbor)
                queue.append(neighbor)
            yield neighbor


def get_component_indices(graph: nx.DiGraph) -> dict[Node, int]:
    """Return the index of each node's strongly connected component."""
    components = nx.strongly_connected_components(graph)
    return {node: index for index, nodes in enumerate(components) for node in nodes}


def build_acyclic_graph(edges: Iterable[tuple[Node, Node]]) -> nx.DiGraph:
    """Add `edges` in order, skipping each that would close a cycle.

    >>> list(build_acyclic_graph(["ab", "bc", "ca"]).edges)
    [('a', 'b'), ('b', 'c')]
    """
    edges = [(a, b) for a, b in edges if a != b]
    graph = nx.DiGraph()
    graph.add_edges_from(edges)
    # Only an edge inside a strongly connected component can be on a cycle.
    component: dict[Node, int] = get_component_indices(graph)
    accepted = nx.DiGraph()
    for a, b in edges:
        if component[a] == component[b]:
            accepted.add_nodes_from((a, b))
            if has_path(b, a, accepted.successors, accepted.predecessors):
                graph.remove_edges_from([(a, b)])
            else:
                accepted.add_edge(a, b)
    return graph


def eliminate_nodes(graph: nx.DiGraph, nodes: Iterable[Node]) -> list[Node]:
    """Remove `nodes`, adding an edge for each path through them between two remaining nodes.

    Return the nodes whose paths were dropped instead, since they exceeded `MAX_BYPASS_EDGES`.
    """
    eliminated = dict.fromkeys(nodes)
    connecting = _find_reachable(graph.succ, eliminated) & _find_reachable(graph.pred, eliminated)
    graph.remove_nodes_from([node for node in eliminated if node not in connecting])
    budget, dropped = MAX_BYPASS_EDGES, []
    for node in filter(connecting.__contains__, eliminated):
        parents, children = graph.pred[node], graph.succ[node]
        # A chain, which has one parent and one child at each step, is free.
        if (cost := len(parents) * len(children) - 1) <= budget:
            budget -= max(cost, 0)
            graph.add_edges_from([(a, b) for a in parents for b in children])
        else:
            dropped.append(node)
        graph.remove_node(node)
    return dropped


def _find_reachable(adjacency: nx.classes.coreviews.AdjacencyView, nodes: Collection[Node]) -> set:
    """Return those of `nodes` that some node outside them reaches."""
    queue = [node for node in adjacency if node not in nodes]
    reached = set()
    for node in queue:
        unvisited = [other for other in adjacency[node] if other in nodes and other not in reached]
        reached.update(unvisited)
        queue += unvisited
    return reached


def transitive_reduction(graph: nx.DiGraph) -> list[tuple[Node, Node]]:
    """Return the edges of the acyclic `graph` that no longer path implies.

    Ancestor sets are bit masks, which is much faster than `nx.transitive_reduction` on the dense
    graphs of the paper's method.

    >>> transitive_reduction(nx.DiGraph([("a", "b"), ("b", "c"), ("a", "c")]))
    [('a', 'b'), ('b', 'c')]
    """
    # Only an edge into a node with several parents can be redundant, so only those get a bit.
    shared = (parent for parents in graph.pred.values() if len(parents) > 1 for parent in parents)
    bit_index = {node: index for index, node in enumerate(dict.fromkeys(shared))}
    unvisited_children = dict(graph.out_degree)
    ancestors: dict[Node, int] = {}
    edges = []
    for node in nx.topological_sort(graph):
        parents, mask = graph.pred[node], 0
        for parent in parents:
            mask |= ancestors[parent]
            unvisited_children[parent] -= 1
            if not unvisited_children[parent]:
                del ancestors[parent]
        edges += [(p, node) for p in parents if len(parents) == 1 or not mask >> bit_index[p] & 1]
        if unvisited_children[node]:
            for parent in parents:
                mask |= 1 << bit_index[parent] if parent in bit_index else 0
            ancestors[node] = mask
    return edges
