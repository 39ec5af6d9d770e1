"""The per-concept statistics from which candidates and features are computed."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...arrays.sparse import binarize_matrix, make_incidence_matrix
from ...corpus.corpus import Corpus
from ...hierarchy.build import Merge
from .lexical import LexicalIndex
from .mentions import TextStatistics
from .roles import ConceptRoles, classify_roles
from .semantic import ConceptEmbeddings
from .tagging_style import VocabularyFeatures, compute_vocabulary_features
from .term_vectors import ConceptTermVectors
from .usage import TagUsage
from .vocabulary import Vocabulary, merge_tags
from .word_classes import WordClasses, estimate_word_classes


@dataclass(frozen=True)
class ConceptStatistics:
    """Every array is indexed as `concepts`."""

    concepts: Vocabulary
    merges: list[Merge]
    text: TextStatistics
    roles: ConceptRoles
    lexical: LexicalIndex
    word_classes: WordClasses
    term_vectors: ConceptTermVectors
    #: Shape (concepts, organizations): 1 where the organization uses the concept.
    organizations: sparse.csr_array
    vocabulary_features: VocabularyFeatures
    embeddings: ConceptEmbeddings | None

    @property
    def usage(self) -> TagUsage:
        return self.concepts.usage


def compute_concept_statistics(
    corpus: Corpus, tag_vectors: np.ndarray | None = None
) -> ConceptStatistics:
    """Merge the tags of `corpus`, which has at least one, and compute the concepts' statistics."""
    merged = merge_tags(corpus)
    concepts, lexical = merged.concepts, LexicalIndex(merged)
    text = TextStatistics(corpus, concepts.usage, concepts.tags)
    roles = classify_roles(concepts, text)
    embeddings = None
    if tag_vectors is not None:
        vectors = tag_vectors[[corpus.texts.index_by_text[tag] for tag in concepts.tags]]
        embeddings = ConceptEmbeddings(vectors, concepts.usage, lexical.relations)
    return ConceptStatistics(
        concepts,
        merged.merges,
        text,
        roles,
        lexical,
        estimate_word_classes(corpus, concepts, text, roles.is_place),
        ConceptTermVectors(concepts.usage, text, lexical.relations),
        _make_organization_matrix(corpus, concepts.usage),
        compute_vocabulary_features(concepts, len(corpus.tags)),
        embeddings,
    )


def _make_organization_matrix(corpus: Corpus, usage: TagUsage) -> sparse.csr_array:
    """Attribute each tag set to the organization of its first dataset."""
    names = [corpus.datasets[row].organization for row in usage.first_rows.tolist()]
    column_by_name = {name: column for column, name in enumerate(dict.fromkeys(names))}
    columns = [column_by_name[name] for name in names]
    owners = make_incidence_matrix(range(len(names)), columns, (len(names), len(column_by_name)))
    return binarize_matrix(usage.tag_sets.T @ owners)
