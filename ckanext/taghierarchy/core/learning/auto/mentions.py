"""Statistics of the titles and descriptions: their terms, and their mentions of concepts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ...arrays.phrase_matcher import SEPARATOR_TOKEN, PhraseMatcher
from ...arrays.ragged import RaggedArray
from ...arrays.sparse import binarize_matrix, make_incidence_matrix
from ...corpus.corpus import Corpus
from ...text.stemmer import stem_word
from .usage import TagUsage

#: Tokens read from each text. A description states its subject first, then method and licence.
MAX_LEADING_TOKENS = 60
#: A tag with more terms is not searched for in texts.
MAX_MENTION_LENGTH = 4


def get_leading_tokens(corpus: Corpus, rows: np.ndarray) -> RaggedArray:
    """Return a row for each dataset in `rows`: the leading tokens of its title and description."""
    text_indices = np.column_stack([corpus.title_indices[rows], corpus.notes_indices[rows]])
    tokens = corpus.texts.token_rows.take(text_indices.ravel(), MAX_LEADING_TOKENS)
    return RaggedArray(tokens.offsets[::2], tokens.items)


class TextStatistics:
    """Counts over the text of each tag set's first dataset. `tags` has a tag for each concept."""

    def __init__(self, corpus: Corpus, usage: TagUsage, tags: Sequence[str]) -> None:
        self._corpus, self._usage, self._tags = corpus, usage, tags
        #: The id of each stem, from 1.
        self.term_ids: dict[str, int] = {}
        #: The term ids of each tag set's text.
        self.term_rows = self._convert_to_terms(get_leading_tokens(corpus, usage.first_rows))

    def make_term_matrix(self) -> sparse.csr_array:
        """Return a matrix of shape (tag sets, term ids) with 1 where the text has the term."""
        shape = self.term_rows.row_count, len(self.term_ids) + 1
        return make_incidence_matrix(self.term_rows.get_row_indices(), self.term_rows.items, shape)

    @cached_property
    def mentions(self) -> sparse.csr_array:
        """Shape (tag sets, concepts): 1 where the text has the concept's terms in sequence.

        Of several concepts with the same terms, only the most used one is matched.
        """
        concept_order = np.argsort(-self._usage.dataset_counts, kind="stable")
        matcher = PhraseMatcher.from_phrases(self._get_tag_terms().take(concept_order))
        row_ends, row_indices = self.term_rows.offsets[1:], self.term_rows.get_row_indices()
        terms = np.insert(self.term_rows.items, row_ends, SEPARATOR_TOKEN)
        starts, phrases = matcher.find_matches(terms, max_duplicates=1)
        rows = np.insert(row_indices, row_ends, 0)[starts]
        return make_incidence_matrix(rows, concept_order[phrases], self._usage.tag_sets.shape)

    @cached_property
    def mention_cooccurrence(self) -> sparse.csr_array:
        """Shape (concepts, concepts): tag sets that have the first and mention the second."""
        return self._usage.tag_sets.T.tocsr() @ self.mentions

    @cached_property
    def tagged_or_mentioned(self) -> sparse.csr_array:
        """Shape (tag sets, concepts): 1 where the concept is a tag or is mentioned."""
        return binarize_matrix(self.mentions + self._usage.tag_sets)

    @cached_property
    def extended_cooccurrence(self) -> sparse.csr_array:
        """Shape (concepts, concepts): counts of `tagged_or_mentioned` (rows) with each tag."""
        return self.tagged_or_mentioned.T.tocsr() @ self._usage.tag_sets

    def _get_tag_terms(self) -> RaggedArray:
        """Return each concept's term ids, or none if there are more than `MAX_MENTION_LENGTH`."""
        texts = self._corpus.texts
        text_indices = np.array([texts.index_by_text[tag] for tag in self._tags], dtype=int)
        tokens = texts.token_rows.take(text_indices, MAX_LEADING_TOKENS)
        terms = self._convert_to_terms(tokens.compress(tokens.items > 0))
        return terms.compress((terms.get_sizes() <= MAX_MENTION_LENGTH)[terms.get_row_indices()])

    def _convert_to_terms(self, tokens: RaggedArray) -> RaggedArray:
        """Replace each token with the id of its stem, adding new stems to `term_ids`."""
        words, term_ids = self._corpus.texts.words, self.term_ids
        used_tokens = np.flatnonzero(np.bincount(tokens.items)).tolist()
        term_by_token = np.zeros(len(words), dtype=np.uint32)
        term_by_token[used_tokens] = [
            term_ids.setdefault(stem_word(words[token].form), len(term_ids) + 1)
            for token in used_tokens
        ]
        return RaggedArray(tokens.offsets, term_by_token[tokens.items])
