"""Hasegawa and Yamada's method: link tags that share a dataset and have similar vectors."""

from collections.abc import Iterator

import numpy as np

from ..arrays.sparse import PAIR_BATCH_SIZE
from ..corpus.corpus import Corpus
from ..corpus.embeddings import normalize_vectors
from ..corpus.word2vec import WordVectors
from ..hierarchy.build import LearnedRelations, Link
from ..hierarchy.reasons import Reason
from ..text.tokens import PartOfSpeech

DEFAULT_ALPHA = 0.4
DEFAULT_BETA = 0.7

#: The tags of a dataset with more are not paired, since pairs are quadratic in number.
MAX_DATASET_TAGS = 500
#: A cosine is rounded to this many digits, so that rounding errors cannot put it outside a bound.
COSINE_DIGITS = 6


def get_tag_nouns(corpus: Corpus) -> list[list[str]]:
    """Return the nouns and numerals of each of ``corpus.tags``."""
    return [
        [
            word.form
            for word in corpus.texts.get_words(tag)
            if word.part_of_speech <= PartOfSpeech.NUMERAL
        ]
        for tag in corpus.tags
    ]


def iter_cosines(corpus: Corpus, vectors: WordVectors) -> Iterator[tuple[str, str, float]]:
    """Yield (broader, narrower, cosine) for each two tags that have a vector and share a dataset.

    The broader tag is on more datasets, else has fewer characters, else comes first by code point.
    """
    tag_vectors = compute_tag_vectors(corpus, vectors)
    known = np.flatnonzero(tag_vectors.any(axis=1)).tolist()
    counts, tags = corpus.tag_matrix.sum(axis=0), corpus.tags
    order = sorted(known, key=lambda index: (-counts[index], len(tags[index]), tags[index]))
    matrix = tag_vectors[order]
    paired_rows = np.flatnonzero(np.diff(corpus.tag_matrix.indptr) <= MAX_DATASET_TAGS)
    tag_matrix = corpus.tag_matrix[paired_rows][:, order]
    pairs = np.transpose((tag_matrix.T @ tag_matrix).sorted_indices().nonzero())
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    for start in range(0, len(pairs), PAIR_BATCH_SIZE):
        batch = pairs[start : start + PAIR_BATCH_SIZE]
        cosines = np.einsum("ij,ij->i", matrix[batch[:, 0]], matrix[batch[:, 1]])
        rows = zip(batch.tolist(), cosines.round(COSINE_DIGITS).tolist(), strict=True)
        for (broader, narrower), cosine in rows:
            yield tags[order[broader]], tags[order[narrower]], cosine


def compute_tag_vectors(corpus: Corpus, vectors: WordVectors) -> np.ndarray:
    """Return shape (tags, dimension): the normalized mean of the known nouns' vectors, or zeros."""
    sums = np.zeros((len(corpus.tags), len(next(iter(vectors.values()), ()))))
    for index, nouns in enumerate(get_tag_nouns(corpus)):
        for noun in filter(vectors.__contains__, nouns):
            sums[index] += vectors[noun]
    return normalize_vectors(sums)


def learn_relations(
    corpus: Corpus, vectors: WordVectors, alpha: float, beta: float
) -> LearnedRelations:
    """Link the pairs with ``alpha <= cosine <= beta``.

    `assemble_hierarchy` does the method's last step, which drops isolated tags and implied links.
    """
    return LearnedRelations(
        [
            Link(broader, narrower, 1.0, Reason("cosine", (round(cosine, 2),)))
            for broader, narrower, cosine in iter_cosines(corpus, vectors)
            if alpha <= cosine <= beta
        ]
    )
