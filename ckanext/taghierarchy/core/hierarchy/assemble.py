"""The load step: a pure function from a build and the rules to the hierarchy."""

from collections.abc import Collection, Mapping, Sequence

import networkx as nx

from ..errors import InputError
from ..messages import N_
from . import graphs
from .build import DEFAULT_MIN_CONFIDENCE, Build, Link
from .concepts import Concept, Hierarchy, SkippedRule
from .merging import Partition, partition_keys
from .naming import ConceptTable
from .reasons import Reason
from .resolver import KeyPair, RuleResolver
from .rules import Rule

AdjacencyMap = dict[Concept, dict[Concept, Link]]


def assemble_hierarchy(
    build: Build,
    rules: Sequence[Rule] = (),
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    hidden: Collection[str] = (),
) -> Hierarchy:
    """Merge tags into concepts, link them, and take the transitive reduction.

    `rules`, oldest first, override what was learned. Learned links below `min_confidence` await
    review; at 1, all do. Tags that are `hidden`, excluded or on no dataset are left out, and
    paths through them are kept.
    """
    resolver = RuleResolver(build, rules)
    partition, pending_merges = partition_keys(build, resolver)
    excluded_tags, skipped_rules = resolver.find_excluded_tags()
    excluded_tags.update(hidden, (tag for tag, count in build.tag_counts.items() if not count))
    table = ConceptTable(build, resolver, partition, excluded_tags)
    table.add_former_names(rules)
    concepts = table.concepts

    links = _LinkSelection(resolver, partition)
    links.add_learned_links(build, concepts, min_confidence)
    graph = graphs.build_acyclic_graph(links.accepted)
    hubs = graphs.eliminate_nodes(graph, [group for group in graph if group not in concepts])
    graph.remove_edges_from(links.blocked)
    parents, children = _make_adjacency_maps(graph, concepts, links.accepted)
    linked = Hierarchy(build, [], parents, children)

    def is_undecided(first_key: str, second_key: str) -> bool:
        """Return whether the keys are in two concepts, neither of which is under the other."""
        first, second = concepts.get(partition[first_key]), concepts.get(partition[second_key])
        if not first or not second:
            return False
        return not (linked.is_in_branch(first, second) or linked.is_in_branch(second, first))

    def is_kept(concept: Concept) -> bool:
        return linked.is_linked(concept) or not build.preserves_spellings

    return Hierarchy(
        build,
        list(filter(is_kept, concepts.values())),
        parents,
        children,
        [link for link in links.pending.values() if is_undecided(link.broader, link.narrower)],
        [merge for merge in pending_merges if is_undecided(merge.first, merge.second)],
        frozenset(excluded_tags),
        {name: concept for name, concept in table.aliases.items() if is_kept(concept)},
        skipped_rules + [_describe_dropped_hub(hub) for hub in hubs],
    )


class _LinkSelection:
    """Links between groups of keys, in order of priority: rules, then learned links."""

    def __init__(self, resolver: RuleResolver, partition: Partition) -> None:
        self._partition = partition
        verdicts: dict[KeyPair, str] = {}
        for kind, (broader, narrower) in resolver.iter_pairs("link", "block"):
            verdicts.setdefault((partition[broader], partition[narrower]), kind)
        by_rule = Reason("rule")
        self.blocked = {pair for pair, kind in verdicts.items() if kind == "block"}
        self.accepted = {p: Link(*p, 1.0, by_rule) for p in verdicts if p not in self.blocked}
        self.pending: dict[KeyPair, Link] = {}

    def add_learned_links(
        self, build: Build, concepts: Mapping[str, Concept], min_confidence: float
    ) -> None:
        topics = {group for group, concept in concepts.items() if concept.topic}
        for link in sorted(build.relations.links, key=lambda link: -link.confidence):
            broader, narrower = pair = self._partition[link.broader], self._partition[link.narrower]
            # Only a rule can put a topic under another concept.
            if broader != narrower and narrower not in topics and pair not in self.blocked:
                is_accepted = min_confidence <= link.confidence and min_confidence < 1
                (self.accepted if is_accepted else self.pending).setdefault(pair, link)


def _make_adjacency_maps(
    graph: nx.DiGraph, concepts: Mapping[str, Concept], links: Mapping[KeyPair, Link]
) -> tuple[AdjacencyMap, AdjacencyMap]:
    """Return the parents and children in the reduction of `graph`, ordered like `concepts`."""
    rank = {group: index for index, group in enumerate(concepts)}
    edges: list[KeyPair] = graphs.transitive_reduction(graph)
    parents: AdjacencyMap = {}
    children: AdjacencyMap = {}
    indirect = Reason("through")
    for a, b in sorted(edges, key=lambda edge: (rank[edge[0]], rank[edge[1]])):
        link = links.get((a, b)) or Link(a, b, 1.0, indirect)
        children.setdefault(concepts[a], {})[concepts[b]] = link
        parents.setdefault(concepts[b], {})[concepts[a]] = link
    return parents, children


def _describe_dropped_hub(name: str) -> SkippedRule:
    message = N_(
        "Too many paths lead through “{name}”, which is not in the hierarchy, so they were left"
        " out. Add it as a grouping concept."
    )
    return SkippedRule(Rule("link", name), InputError(message, name=name))
