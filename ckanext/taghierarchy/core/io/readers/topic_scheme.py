"""A site's own topics from a file: a list of names, or the top concepts of a SKOS scheme."""

from collections import Counter
from pathlib import Path

import networkx as nx

from ...errors import InputError
from ...hierarchy.topic import MAX_TOPIC_COUNT, Topic, TopicDefinition, make_topic_ids
from ...messages import N_
from ...text.normalizer import collapse_whitespace, fold_text
from ..files import decode_text, get_extension
from .thesaurus import detect_rdf_syntax, parse_thesaurus

#: A SKOS top concept's keywords are this many labels of its descendants, the nearest first.
MAX_KEYWORD_COUNT = 300


def read_topic_scheme(path: Path) -> list[TopicDefinition]:
    """Read the UTF-8 file at `path`, whose extension tells SKOS from a list."""
    try:
        text = decode_text(path.read_bytes())
        syntax = detect_rdf_syntax(text, get_extension(path.name))
        return _parse_skos(text, syntax) if syntax else _parse_list(text)
    except (OSError, InputError) as error:
        message = N_(
            "Cannot read the topics file {path}: {cause}. topics is standard, groups, none or the"
            " path of a file."
        )
        raise InputError(message, path=path, cause=error) from error


def _check_topic_count(count: int) -> None:
    if not 1 <= count <= MAX_TOPIC_COUNT:
        message = N_("It has {count} topics, and needs from 1 to {limit}")
        raise InputError(message, count=count, limit=MAX_TOPIC_COUNT)


def _parse_list(text: str) -> list[TopicDefinition]:
    """Parse lines of a name, optionally with a tab and comma-separated keywords."""
    entries: dict[str, tuple[str, tuple[str, ...]]] = {}
    for line in text.splitlines():
        name, _, keywords = map(collapse_whitespace, line.strip().partition("\t"))
        if name and not name.startswith("#"):
            terms = keywords.replace("、", ",").split(",")
            entries.setdefault(fold_text(name), (name, (*filter(None, map(str.strip, terms)),)))
    _check_topic_count(len(entries))
    return [
        TopicDefinition(Topic(topic_id, name), keywords=keywords)
        for topic_id, (name, keywords) in zip(
            make_topic_ids(entries), entries.values(), strict=True
        )
    ]


def _parse_skos(text: str, syntax: str) -> list[TopicDefinition]:
    thesaurus = parse_thesaurus(text, syntax)
    labels: dict[str, list[str]] = {}
    names: dict[str, dict[str, str]] = {}
    for concept, concept_labels in thesaurus.labels.items():
        labels[concept] = [label.text for label in concept_labels]
        for label in concept_labels:
            if label.is_preferred:
                names.setdefault(concept, {}).setdefault(label.language, label.text)
    graph = nx.DiGraph([link for link in thesaurus.links if link[0] in labels])
    graph.add_nodes_from(names)
    roots = sorted(thesaurus.top_concepts & names.keys() or (c for c in names if not graph.pred[c]))
    _check_topic_count(len(roots))
    languages = Counter(language for root in roots for language in names[root])
    # An id is the last segment of the URI, so that it survives a change of label.
    ids = make_topic_ids(root.replace("#", "/").rstrip("/").rpartition("/")[2] for root in roots)
    definitions = []
    for topic_id, root in zip(ids, roots, strict=True):
        language = max(names[root], key=lambda code: (languages[code], code == "en"))
        topic = Topic(topic_id, names[root][language], {k: v for k, v in names[root].items() if k})
        keywords = [
            text for _, child in nx.bfs_edges(graph, root) for text in labels.get(child, ())
        ]
        definitions.append(
            TopicDefinition(topic, (*labels[root],), (*keywords[:MAX_KEYWORD_COUNT],))
        )
    return definitions
