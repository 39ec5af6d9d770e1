"""Removal of the imported rules that would make a concept its own ancestor."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import networkx as nx

from ...errors import InputError
from ...hierarchy.graphs import build_acyclic_graph, has_path
from ...hierarchy.rules import Rule, get_effective_rules
from ...messages import N_
from ...text.normalizer import fold_text
from .results import LineError, ParsedRules

_MESSAGES = {
    "link": N_("The link from “{subject}” to “{object}” would form a cycle with other rules"),
    "merge": N_("“{subject}” and “{object}” cannot be merged: a rule puts one under the other"),
}


def drop_cyclic_rules(parsed: ParsedRules, site_rules: Sequence[Rule] = ()) -> ParsedRules:
    """Report and drop each rule of `parsed` that closes a cycle.

    `site_rules` take precedence, then the file's merges, then its links in file order.
    """
    effective_rules = get_effective_rules(site_rules)
    site_links = _get_edges(effective_rules, "link")
    merges = _get_edges(effective_rules, "merge") | _get_edges(parsed.rules, "merge")
    groups, cyclic_rules = _merge_names(merges, site_links.values())

    links = site_links | _get_edges(parsed.rules, "link")
    edges = {
        rule: (groups[broader], groups[narrower]) for rule, (broader, narrower) in links.items()
    }
    graph = build_acyclic_graph(edges.values())
    cyclic_rules |= {rule for rule, edge in edges.items() if not graph.has_edge(*edge)}

    rules, problems = {}, list(parsed.problems)
    for rule, line_number in parsed.rules.items():
        if rule in cyclic_rules:
            error = InputError(_MESSAGES[rule.kind], subject=rule.subject, object=rule.object)
            problems.append(LineError(line_number, error) if line_number else error)
        else:
            rules[rule] = line_number
    return replace(parsed, rules=rules, problems=problems)


def _get_edges(rules: Iterable[Rule], kind: str) -> dict[Rule, tuple[str, str]]:
    return {
        rule: (fold_text(rule.subject), fold_text(rule.object))
        for rule in rules
        if rule.kind == kind
    }


def _merge_names(
    merges: dict[Rule, tuple[str, str]], links: Iterable[tuple[str, str]]
) -> tuple[nx.utils.UnionFind, set[Rule]]:
    """Apply `merges` in order. Return the groups, and the merges that `links` rule out."""
    groups = nx.utils.UnionFind()
    # A merge is an edge in both directions, so a path between two groups includes a link.
    graph = nx.DiGraph()
    graph.add_edges_from(links)
    refused = set()
    for rule, (first, second) in merges.items():
        graph.add_nodes_from((first, second))
        if groups[first] != groups[second] and any(
            has_path(source, target, graph.successors, graph.predecessors)
            for source, target in ((first, second), (second, first))
        ):
            refused.add(rule)
        else:
            groups.union(first, second)
            graph.add_edges_from([(first, second), (second, first)])
    return groups, refused
