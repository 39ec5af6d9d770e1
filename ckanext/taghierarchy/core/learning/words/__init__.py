"""Precompute the tags that single words lead to, for `hierarchy.lookup`."""

from ...arrays.threads import limit_blas_threads
from ...corpus.corpus import Corpus
from ...corpus.dictionary import select_dictionary_words
from ...corpus.embeddings import CorpusEmbeddings
from ...hierarchy.concepts import Hierarchy
from ...hierarchy.word_index import WordIndex
from .associations import index_dataset_words
from .similarity import index_dictionary_words
from .targets import select_targets


@limit_blas_threads
def build_word_index(
    corpus: Corpus, hierarchy: Hierarchy, embeddings: CorpusEmbeddings | None
) -> WordIndex:
    """Index words for the concepts of `hierarchy`. Without `embeddings`, none has a meaning."""
    targets = select_targets(corpus, hierarchy)
    if not len(targets.tags):
        return WordIndex.make_empty()
    words = select_dictionary_words(corpus)
    return WordIndex(
        dictionary_words=index_dictionary_words(words, targets, embeddings),
        dataset_words=index_dataset_words(corpus, targets),
    )
