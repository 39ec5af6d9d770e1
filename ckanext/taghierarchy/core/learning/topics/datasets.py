"""The topic distribution of each dataset: from keywords, then by self-training on the site."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ...arrays.dense import compute_idf, get_top_k_indices
from ...arrays.sparse import binarize_matrix, count_column_entries, make_incidence_matrix
from ...corpus.corpus import Corpus
from ...corpus.embeddings import MAX_TOKENS, CorpusEmbeddings, count_tokens
from ...text.tokens import PartOfSpeech
from .keywords import KeywordClassifier, compute_evidence, find_generic

#: Only this many words, the most frequent, are compared with the keywords. A word of a tag
#: counts as `TAG_WORD_BONUS` datasets more.
MAX_CLASSIFIED_WORDS = 20_000
TAG_WORD_BONUS = 20
#: Word evidence is scaled by relative IDF to this power, which damps a site's boilerplate.
IDF_EXPONENT = 0.3
#: Self-training rounds.
ITERATION_COUNT = 3
# The weights of a dataset's logits. The site's prior is subtracted, since the terms of the
# organization and of the words both include it.
KEYWORD_WEIGHT = 6.0
ORGANIZATION_WEIGHT = 0.6
WORD_WEIGHT = 3.0
PRIOR_WEIGHT = 1.5
# Additive smoothing, in datasets, of an organization's and of a word's topic distribution.
ORGANIZATION_SMOOTHING = 5.0
WORD_SMOOTHING = 3.0

_CONTENT_CLASSES = {PartOfSpeech.NOUN, PartOfSpeech.VERB, PartOfSpeech.ADJECTIVE}


class DatasetTopics(NamedTuple):
    #: Shape (datasets, topics). A row sums to 1, unless the dataset is in several groups.
    probabilities: np.ndarray
    #: Shape (datasets, topics): the keyword evidence alone.
    evidence: np.ndarray
    #: Shape (tags, topics): the summed keyword evidence of each tag's words.
    tag_evidence: np.ndarray
    #: Shape (tags, topics): the topic distribution of the datasets that use each tag's words.
    tag_usage: np.ndarray
    #: Shape (tags,): whether all of a tag's content words are generic.
    is_generic_tag: np.ndarray


def classify_datasets(
    embeddings: CorpusEmbeddings,
    classifier: KeywordClassifier,
    memberships: sparse.csr_array | None = None,
) -> DatasetTopics:
    """Estimate each dataset's topics. `memberships` gives those of some, among the first topics."""
    corpus = embeddings.corpus
    tag_words, fields = _count_field_words(corpus)
    occurrences = binarize_matrix(fields[0] + fields[1] + fields[2])
    word_evidence, is_generic = _classify_words(embeddings, classifier, occurrences, tag_words)
    evidence = np.sum([_sum_evidence(field, word_evidence) for field in fields], axis=0)
    probabilities = _self_train(corpus, occurrences, KEYWORD_WEIGHT * evidence, memberships)
    usage = _estimate_word_distributions(occurrences, probabilities)
    tag_usage = softmax(usage.compute_logits(tag_words, smoothing=1e-6), axis=1)
    is_generic_tag = tag_words @ ~is_generic == 0
    return DatasetTopics(
        probabilities, evidence, tag_words @ word_evidence, tag_usage, is_generic_tag
    )


def _count_field_words(corpus: Corpus) -> tuple[sparse.csr_array, list[sparse.csr_array]]:
    """Return content word counts by tag, and by dataset for its title, description and tags."""
    texts = corpus.texts
    is_content = np.array([word.part_of_speech in _CONTENT_CLASSES for word in texts.words])

    def count_words(text_indices: np.ndarray) -> sparse.csr_array:
        token_rows = texts.token_rows.take(text_indices, MAX_TOKENS)
        return count_tokens(token_rows.compress(is_content[token_rows.items]), len(is_content))

    tag_words = count_words(np.arange(len(corpus.tags)))
    titles, notes = count_words(corpus.title_indices), count_words(corpus.notes_indices)
    return tag_words, [titles, notes, binarize_matrix(corpus.tag_matrix) @ tag_words]


def _classify_words(
    embeddings: CorpusEmbeddings,
    classifier: KeywordClassifier,
    occurrences: sparse.csr_array,
    tag_words: sparse.csr_array,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the evidence, of shape (words, topics), and a mask of the generic words."""
    frequencies = count_column_entries(occurrences)
    priorities = frequencies + TAG_WORD_BONUS * (count_column_entries(tag_words) > 0)
    words = get_top_k_indices(priorities, MAX_CLASSIFIED_WORDS)
    similarities = classifier.compute_similarities(embeddings.word_vectors[words])
    evidence = compute_evidence(similarities)
    is_generic = np.zeros(len(frequencies), bool)
    is_generic[words] = find_generic(similarities)
    idf = compute_idf(frequencies[words], occurrences.shape[0] + 1)
    result = np.zeros((len(frequencies), evidence.shape[1]), np.float32)
    result[words] = evidence * (idf / idf.max(initial=1e-9))[:, None] ** IDF_EXPONENT
    return result, is_generic


def _sum_evidence(word_counts: sparse.csr_array, word_evidence: np.ndarray) -> np.ndarray:
    return word_counts @ word_evidence / np.sqrt(word_counts.sum(axis=1).clip(1))[:, None]


def _self_train(
    corpus: Corpus,
    occurrences: sparse.csr_array,
    keyword_logits: np.ndarray,
    memberships: sparse.csr_array | None,
) -> np.ndarray:
    """Alternate between the topics of datasets and those of their words and organizations."""
    organizations = _make_organization_matrix(corpus)
    probabilities = _apply_memberships(softmax(keyword_logits, axis=1), memberships)
    for _ in range(ITERATION_COUNT):
        prior = probabilities.mean(axis=0)
        peers = organizations @ (organizations.T @ probabilities) - probabilities
        peers = peers.clip(0) + ORGANIZATION_SMOOTHING * (prior + 1 / len(prior)) / 2
        words = _estimate_word_distributions(occurrences, probabilities)
        logits = keyword_logits - PRIOR_WEIGHT * np.log(prior + 0.01)
        logits += ORGANIZATION_WEIGHT * np.log(peers)
        logits += WORD_WEIGHT * words.compute_logits(occurrences, smoothing=1)
        probabilities = _apply_memberships(softmax(logits, axis=1), memberships)
    return probabilities


def _make_organization_matrix(corpus: Corpus) -> sparse.csr_array:
    """Return shape (datasets, organizations). Datasets without one count as one organization."""
    names: dict[str, int] = {}
    columns = [names.setdefault(dataset.organization, len(names)) for dataset in corpus.datasets]
    return make_incidence_matrix(np.arange(len(columns)), columns, (len(columns), len(names)))


def _apply_memberships(
    probabilities: np.ndarray, memberships: sparse.csr_array | None
) -> np.ndarray:
    if memberships is not None:
        probabilities[np.diff(memberships.indptr) > 0] = 0
        probabilities[memberships.nonzero()] = 1
    return probabilities


class _WordDistributions(NamedTuple):
    #: Shape (words, topics): log P(topic | word).
    log_probabilities: np.ndarray
    #: Shape (words,): the KL divergence from the site's prior; 0 for a word of one dataset.
    weights: np.ndarray

    def compute_logits(self, word_counts: sparse.csr_array, smoothing: float) -> np.ndarray:
        """Return the weighted mean of `log_probabilities` over each row of `word_counts`."""
        sums = word_counts @ (self.log_probabilities * self.weights[:, None])
        return sums / (word_counts @ self.weights + smoothing)[:, None]


def _estimate_word_distributions(
    occurrences: sparse.csr_array, probabilities: np.ndarray
) -> _WordDistributions:
    prior = probabilities.mean(axis=0) + 1e-6
    distributions = occurrences.T @ probabilities + WORD_SMOOTHING * prior
    distributions /= distributions.sum(axis=1, keepdims=True)
    divergences = (distributions * np.log(distributions * (prior.sum() / prior))).sum(axis=1)
    weights = divergences.clip(0) * (count_column_entries(occurrences) > 1)
    return _WordDistributions(np.log(distributions), weights)
