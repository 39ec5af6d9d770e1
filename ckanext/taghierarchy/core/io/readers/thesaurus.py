"""Rules from a SKOS thesaurus.

A thesaurus identifies a concept by URI, and a rule by label. So each label is assigned to at most
one concept: otherwise two concepts that share a label would be merged.
"""

from collections import defaultdict
from typing import NamedTuple

import networkx as nx
import regex

from ...errors import InputError
from ...hierarchy.graphs import eliminate_nodes
from ...hierarchy.rules import Rule
from ...messages import N_
from ...text.normalizer import fold_text
from ..files import check_rule_count
from .languages import UNTAGGED, Label, get_primary_language, rank_languages, select_languages
from .results import ParsedRules, ReadOptions

#: The syntax for each file extension, unless the text starts with another's declarations.
RDF_SYNTAXES = {
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".n3", ".skos"), "Turtle"),
    **dict.fromkeys((".rdf", ".xml", ".owl"), "RDF/XML"),
}
_SYNTAX_SIGNATURES = {
    "RDF/XML": regex.compile(r"\s*+<(?:\?xml|!DOCTYPE|!--|rdf:RDF)"),
    "Turtle": regex.compile(r"\s*+(?:#.*+\s*+){0,1000}+@(?:prefix|base)\s"),
}

#: The labels of each concept URI.
LabelsByConcept = dict[str, list[Label]]


class Thesaurus(NamedTuple):
    #: Deprecated concepts are omitted from the labels and the links.
    labels: LabelsByConcept
    #: (broader, narrower) URIs. Either may have no label in the file.
    links: list[tuple[str, str]]
    #: The concepts that the file declares to be at the top of a scheme.
    top_concepts: set[str]
    deprecated_count: int


def detect_rdf_syntax(text: str, extension: str) -> str | None:
    """Return the RDF syntax of `text`, from a file with `extension`, or None if it is not RDF."""
    matches = (syntax for syntax, start in _SYNTAX_SIGNATURES.items() if start.match(text))
    return next(matches, RDF_SYNTAXES.get(extension))


def parse_thesaurus(text: str, syntax: str) -> Thesaurus:
    """Parse `text`, whose `syntax` is a value of `RDF_SYNTAXES`."""
    # Imported here, so that a web process loads rdflib only for an import.
    from .rdf import parse_skos

    store = parse_skos(text, syntax)
    labels: LabelsByConcept = {}
    for uri, label_text, language_tag, is_preferred in store.iter_labels():
        label = Label(label_text, get_primary_language(language_tag), is_preferred)
        labels.setdefault(uri, []).append(label)
    if not labels:
        raise InputError(N_("The file holds no SKOS concept with a label"))
    deprecated_count = len(store.deprecated & store.concepts)
    return Thesaurus(labels, store.get_links(), store.top_concepts, deprecated_count)


def read_thesaurus(text: str, syntax: str, options: ReadOptions) -> ParsedRules:
    """Return links between preferred labels, and merges of each concept's other labels."""
    thesaurus = parse_thesaurus(text, syntax)
    all_labels = [label for labels in thesaurus.labels.values() for label in labels]
    available_languages = rank_languages(all_labels, options)
    languages = select_languages(available_languages, options.language)
    labels = _filter_labels(thesaurus.labels, languages)

    graph, dangling_problems = _build_graph(thesaurus, labels)
    names, ambiguity_problems = _assign_labels(labels, graph)
    if eliminate_nodes(graph, [concept for concept in graph if concept not in names]):
        raise InputError(N_("Too many paths lead through concepts that have no usable label"))
    links = [Rule("link", names[parent][0], names[child][0]) for parent, child in graph.edges]
    merges = [Rule("merge", name, other) for name, *others in names.values() for other in others]
    return ParsedRules(
        dict.fromkeys(links + merges),
        _report_omitted_concepts(thesaurus, labels) + dangling_problems + ambiguity_problems,
        available_languages=sorted(filter(None, available_languages)),
        selected_languages=list(filter(None, languages)),
    )


def _filter_labels(labels: LabelsByConcept, languages: list[str]) -> LabelsByConcept:
    """Keep the labels in `languages` and the untagged ones: preferred first, then by language."""
    ranks = {UNTAGGED: len(languages)} | {code: rank for rank, code in enumerate(languages)}
    return {
        concept: sorted(selected, key=lambda label: (not label.is_preferred, ranks[label.language]))
        for concept, concept_labels in labels.items()
        if (selected := [label for label in concept_labels if label.language in ranks])
    }


def _get_name(concept: str, labels: LabelsByConcept) -> str:
    return labels[concept][0].text if concept in labels else concept


def _build_graph(
    thesaurus: Thesaurus, labels: LabelsByConcept
) -> tuple[nx.DiGraph, list[InputError]]:
    """Return the graph of the concepts that the file defines, and a problem for each other link."""
    check_rule_count(len(thesaurus.links))
    graph = nx.DiGraph()
    graph.add_nodes_from(thesaurus.labels)
    message = N_("The link from “{broader}” to “{narrower}” was left out: one is not in the file")
    problems = []
    for link in thesaurus.links:
        if not all(concept in graph for concept in link):
            broader, narrower = (_get_name(concept, labels) for concept in link)
            problems.append(InputError(message, broader=broader, narrower=narrower))
        elif link[0] != link[1]:
            graph.add_edge(*link)
    return graph, problems


def _report_omitted_concepts(thesaurus: Thesaurus, labels: LabelsByConcept) -> list[InputError]:
    counts = {
        N_("Deprecated concepts that were left out: {count:,}"): thesaurus.deprecated_count,
        N_("Concepts that were left out, having no label in the chosen language: {count:,}"): (
            len(thesaurus.labels) - len(labels)
        ),
    }
    return [InputError(message, count=count) for message, count in counts.items() if count]


def _assign_labels(
    labels: LabelsByConcept, graph: nx.DiGraph
) -> tuple[dict[str, list[str]], list[InputError]]:
    """Return the texts assigned to each concept, best first, and a problem for each shared one."""
    candidates_by_text: dict[str, dict[str, Label]] = defaultdict(dict)
    for concept, concept_labels in labels.items():
        for label in concept_labels:
            candidates_by_text[fold_text(label.text)].setdefault(concept, label)

    assigned: set[tuple[str, Label]] = set()
    problems = []
    for candidates in candidates_by_text.values():
        owner = _select_owner(candidates, graph)
        if owner:
            assigned.add((owner, candidates[owner]))
        if len(candidates) > 1:
            message = (
                N_("“{label}” names {count} concepts, and was used only for “{concept}”")
                if owner
                else N_("“{label}” names {count} concepts, and was left out")
            )
            text, name = next(iter(candidates.values())).text, _get_name(owner or "", labels)
            problems.append(InputError(message, label=text, count=len(candidates), concept=name))

    names = {
        concept: [label.text for label in dict.fromkeys(own) if (concept, label) in assigned]
        for concept, own in labels.items()
    }
    return {concept: texts for concept, texts in names.items() if texts}, problems


def _select_owner(candidates: dict[str, Label], graph: nx.DiGraph) -> str | None:
    """Return the only concept that prefers a shared label, or the one above all that do."""
    concepts = {c for c, label in candidates.items() if label.is_preferred} or set(candidates)
    roots = [concept for concept in concepts if concepts.isdisjoint(graph.pred[concept])]
    return roots[0] if len(roots) == 1 else None
