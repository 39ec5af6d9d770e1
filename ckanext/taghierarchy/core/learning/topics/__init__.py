"""Topics: classify the datasets, place the concepts, and shape the level under each topic."""

from collections.abc import Sequence

from scipy import sparse

from ...corpus.embeddings import CorpusEmbeddings, normalize_vectors
from ...hierarchy.assemble import assemble_hierarchy
from ...hierarchy.build import Build, LearnedRelations
from ...hierarchy.topic import TopicDefinition
from .concepts import ConceptIndex
from .datasets import classify_datasets
from .keywords import KeywordClassifier, adapt_classifier, make_standard_classifier
from .placement import assign_topics, match_topic_labels
from .relations import TopicRelations, extend_relations, extract_topic_relations, make_label_merge
from .scheme import define_group_topics, load_standard_scheme
from .scoring import score_placements
from .selection import select_nonempty_topics, select_standard_topics


def learn_standard_topics(build: Build, embeddings: CorpusEmbeddings) -> LearnedRelations:
    """Return the relations of `build`, with the standard topics if they divide the catalogue."""
    scheme = load_standard_scheme(embeddings.corpus)
    classifier = make_standard_classifier(scheme, embeddings.model)
    return _learn_topics(build, embeddings, scheme.definitions, classifier, is_standard=True)


def learn_group_topics(build: Build, embeddings: CorpusEmbeddings) -> LearnedRelations:
    """Return the relations of `build`, with a topic for each group."""
    definitions, memberships = define_group_topics(embeddings.corpus)
    if not definitions:
        return build.relations
    return learn_custom_topics(build, embeddings, definitions, memberships)


def learn_custom_topics(
    build: Build,
    embeddings: CorpusEmbeddings,
    definitions: Sequence[TopicDefinition],
    memberships: sparse.csr_array | None = None,
) -> LearnedRelations:
    """Return the relations of `build`, with the topics of `definitions`.

    `memberships`, of shape (datasets, definitions), has the known topics of some datasets.
    """
    standard = make_standard_classifier(load_standard_scheme(embeddings.corpus), embeddings.model)
    classifier = adapt_classifier(standard, definitions, embeddings.model)
    return _learn_topics(build, embeddings, definitions, classifier, memberships)


def retain_topics(build: Build, previous: Build) -> LearnedRelations:
    """Return the relations of `build`, with the placements of `previous` for remaining tags."""
    if not previous.relations.topics:
        return build.relations
    retained = extract_topic_relations(previous.relations, build.spellings.keys())
    return extend_relations(build.relations, retained)


def _learn_topics(
    build: Build,
    embeddings: CorpusEmbeddings,
    definitions: Sequence[TopicDefinition],
    classifier: KeywordClassifier,
    memberships: sparse.csr_array | None = None,
    is_standard: bool = False,
) -> LearnedRelations:
    index = ConceptIndex(embeddings.corpus, assemble_hierarchy(build))
    datasets = classify_datasets(embeddings, classifier, memberships)
    similarities = classifier.compute_similarities(embeddings.tag_vectors)
    scores = score_placements(index, datasets, similarities, len(definitions))
    topic_by_concept = match_topic_labels(index, definitions, scores)
    assignment = assign_topics(index, scores, topic_by_concept)
    if is_standard:
        selected = select_standard_topics(index, assignment, datasets)
    else:
        selected = select_nonempty_topics(assignment)
    if not selected:
        return build.relations
    topics = [definition.topic for definition in definitions]
    vectors = normalize_vectors(index.average_tags(embeddings.tag_vectors))
    relations = TopicRelations(index, topics, scores, assignment, vectors)
    links = [link for topic in selected for link in relations.iter_topic_links(topic)]
    links += relations.iter_conflicts(build.relations.links)
    merges = [
        make_label_merge(topics[topic], index.keys[concept])
        for concept, topic in topic_by_concept.items()
        if topic in selected
    ]
    added = LearnedRelations(links, merges, topics=[topics[topic] for topic in selected])
    return extend_relations(build.relations, added)
