"""Inverted indexes whose terms are token unigrams and bigrams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays.dense import compute_idf, find_in_sorted, find_run_starts, invert_index, sum_by_bin
from ..arrays.phrase_matcher import SEPARATOR_TOKEN, update_rolling_hash
from ..arrays.ragged import RaggedArray
from .hashing import TokenizedDocuments

#: An occurrence in the title counts as this many in the description.
TITLE_WEIGHT = 3.0
#: The weight of a bigram, relative to a unigram.
BIGRAM_WEIGHT = 0.7
#: The IDF of a term that is in every document.
IDF_OFFSET = 0.5
#: Above this many postings, an index keeps only the best terms of each document.
MAX_POSTINGS = 3_000_000
#: A query reads about this many postings, those of its rarest terms first.
MAX_POSTINGS_READ = 30_000
#: The weight of a posting is stored in one byte.
QUANTIZATION_LEVELS = 255

_MAX_BUCKETS = 1 << 22


class TermVectors(NamedTuple):
    """The distinct terms of each document, with a weight for each."""

    terms: RaggedArray
    weights: np.ndarray

    @classmethod
    def from_documents(cls, documents: TokenizedDocuments) -> "TermVectors":
        """Weight each term by its sublinear frequency."""
        tokens = documents.tokens.items
        is_word = tokens != SEPARATOR_TOKEN
        # A key packs (document, term, is bigram, is in title), so one sort groups the repeats.
        context = documents.tokens.get_row_indices().astype(np.int64) << 34 | documents.in_title
        unigrams = tokens.astype(np.int64) << 2 | context
        bigrams = update_rolling_hash(tokens[:-1], tokens[1:]).astype(np.int64) << 2 | 2
        bigrams |= context[:-1]
        keys = np.concatenate([unigrams[is_word], bigrams[is_word[:-1] & is_word[1:]]])
        keys.sort()
        starts = find_run_starts(keys >> 2)
        counts = np.add.reduceat(np.where(keys & 1, TITLE_WEIGHT, 1), starts)
        keys = keys[starts]
        weights = (1 + np.log(counts)) * np.where(keys & 2, BIGRAM_WEIGHT, 1)
        sizes = np.bincount(keys >> 34, minlength=documents.tokens.row_count)
        terms = RaggedArray.from_sizes(sizes, (keys >> 2).astype(np.uint32))
        return cls(terms, weights.astype(np.float32))


class DocumentFrequencies(NamedTuple):
    """The number of documents with each term. Terms share buckets, so a count can be too high."""

    #: The length is a power of two.
    buckets: np.ndarray
    document_count: int

    @classmethod
    def from_batches(cls, batches: Sequence[TermVectors]) -> "DocumentFrequencies":
        posting_count = sum(len(batch.weights) for batch in batches)
        buckets = np.zeros(min(4 << posting_count.bit_length(), _MAX_BUCKETS), np.int32)
        for batch in batches:
            np.add.at(buckets, batch.terms.items & np.uint32(len(buckets) - 1), np.int32(1))
        document_count = sum(batch.terms.row_count for batch in batches)
        return cls(buckets.clip(max=np.iinfo(np.uint16).max).astype(np.uint16), document_count)

    def get_counts(self, terms: np.ndarray) -> np.ndarray:
        return self.buckets[terms & np.uint32(len(self.buckets) - 1)].astype(np.float32)

    def compute_term_weights(self, counts: np.ndarray) -> np.ndarray:
        """Return the smoothed IDF for the document frequencies `counts`."""
        return compute_idf(counts, self.document_count + 1) + IDF_OFFSET


class InvertedIndex(NamedTuple):
    #: Sorted.
    terms: np.ndarray
    #: The documents that have each term.
    postings: RaggedArray
    #: The weight of each posting, from 0 to `QUANTIZATION_LEVELS`.
    weights: np.ndarray

    @classmethod
    def from_batches(cls, batches: Sequence[TermVectors]) -> "InvertedIndex":
        """Index vectors whose weights are from 0 to 1."""
        terms = np.concatenate([batch.terms.items for batch in batches])
        sizes = np.concatenate([batch.terms.get_sizes() for batch in batches])
        levels = np.ceil(np.concatenate([batch.weights for batch in batches]) * QUANTIZATION_LEVELS)
        # Sorting packed (term, document, weight) keys is several times faster than an argsort.
        keys = terms.astype(np.uint64) << 32
        keys |= np.arange(len(sizes), dtype=np.uint32).repeat(sizes) << 8
        keys |= levels.clip(1, QUANTIZATION_LEVELS).astype(np.uint8)
        keys.sort()
        terms = (keys >> 32).astype(np.uint32)
        starts = find_run_starts(terms)
        documents = (keys.astype(np.uint32) >> 8).astype(np.min_scalar_type(len(sizes)))
        offsets = np.append(starts, len(keys)).astype(np.int32)
        return cls(terms[starts], RaggedArray(offsets, documents), keys.astype(np.uint8))

    def search(self, terms: np.ndarray, weights: np.ndarray) -> "MatchedPostings":
        """Return the postings of the query `terms`, up to `MAX_POSTINGS_READ`."""
        is_found, rows = find_in_sorted(self.terms, terms)
        sizes = self.postings.get_sizes(rows)
        order = sizes.argsort(kind="stable")
        order = order[: sizes[order].cumsum().searchsorted(MAX_POSTINGS_READ) + 1]
        positions, sizes = self.postings.get_positions(rows[order])
        postings = RaggedArray.from_sizes(sizes, self.postings.items[positions].astype(np.intp))
        posting_weights = self.weights[positions] / QUANTIZATION_LEVELS
        return MatchedPostings(weights[is_found][order], postings, posting_weights)


class MatchedPostings(NamedTuple):
    """The part of an inverted index that a query reads."""

    #: The weight of each term in the query.
    query_weights: np.ndarray
    #: The documents that have each term, and the weight of each posting.
    postings: RaggedArray
    weights: np.ndarray

    def compute_dot_products(self, document_count: int) -> np.ndarray:
        """Return the product of the query and each document, of shape (document_count,)."""
        products = self.query_weights.repeat(self.postings.get_sizes()) * self.weights
        return sum_by_bin(self.postings.items, products, document_count)

    def get_dense_vectors(self, documents: np.ndarray, document_count: int) -> np.ndarray:
        """Return the weights of `documents`, of shape (documents, query terms)."""
        rows = invert_index(documents, document_count).take(self.postings.items)
        positions = (rows < len(documents)).nonzero()[0]
        terms = self.postings.offsets[1:].searchsorted(positions, side="right")
        vectors = np.zeros((len(documents), len(self.query_weights)), np.float32)
        vectors[rows[positions], terms] = self.weights[positions]
        return vectors


class TfidfIndex(NamedTuple):
    """An index of unit TF-IDF vectors, so that dot products are cosines."""

    frequencies: DocumentFrequencies
    inverted_index: InvertedIndex

    @classmethod
    def from_batches(cls, batches: Sequence[TermVectors]) -> "TfidfIndex":
        frequencies = DocumentFrequencies.from_batches(batches)
        needs_pruning = sum(len(batch.weights) for batch in batches) > MAX_POSTINGS
        weighted_batches = []
        for batch in batches:
            rows, counts = batch.terms.get_row_indices(), frequencies.get_counts(batch.terms.items)
            weights = batch.weights * frequencies.compute_term_weights(counts)
            weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
            vectors = TermVectors(batch.terms, weights)
            if needs_pruning:
                # A term of only one document is unlikely to be in a query.
                scores = weights * (1 - 1 / counts)
                vectors = _prune_terms(vectors, scores, MAX_POSTINGS // frequencies.document_count)
            weighted_batches.append(vectors)
        return cls(frequencies, InvertedIndex.from_batches(weighted_batches))

    def search(self, query: TermVectors, is_indexed: bool) -> MatchedPostings:
        """Match one document. Unless it `is_indexed`, it is added to the document frequencies."""
        counts = self.frequencies.get_counts(query.terms.items) + (not is_indexed)
        weights = query.weights * self.frequencies.compute_term_weights(counts)
        weights /= np.sqrt(weights @ weights)
        return self.inverted_index.search(query.terms.items, weights)


def _prune_terms(vectors: TermVectors, scores: np.ndarray, max_terms: int) -> TermVectors:
    """Keep the `max_terms` terms of each document with the highest `scores`, from 0 to 1."""
    keys = vectors.terms.get_row_indices().astype(np.int64) << 44 | np.arange(len(scores))
    keys |= ((1 - scores) * 0xFFF).astype(np.int64) << 32
    keys.sort()
    ranked = RaggedArray(vectors.terms.offsets, keys.astype(np.uint32))
    kept = ranked.take(np.arange(ranked.row_count), max_terms)
    terms = RaggedArray(kept.offsets, vectors.terms.items[kept.items])
    return TermVectors(terms, vectors.weights[kept.items])


def build_coverage_index(vectors: TermVectors) -> InvertedIndex:
    """Index L1-normalized IDF, so that a query of ones scores the fraction that it covers."""
    frequencies, rows = DocumentFrequencies.from_batches([vectors]), vectors.terms.get_row_indices()
    weights = frequencies.compute_term_weights(frequencies.get_counts(vectors.terms.items))
    normalized = TermVectors(vectors.terms, weights / np.bincount(rows, weights)[rows])
    return InvertedIndex.from_batches([normalized])
