"""The words of titles and descriptions that are characteristic of a concept's datasets."""

import numpy as np
from scipy import sparse

from ...arrays.ragged import RaggedArray
from ...arrays.sparse import count_column_entries, make_incidence_matrix
from ...corpus.corpus import Corpus
from ...hierarchy.word_index import WordTable
from ...text.normalizer import make_search_key
from ...text.stemmer import stem_word
from ...text.stopwords import select_stop_words
from ...text.tokens import PartOfSpeech
from .targets import Targets

#: Only this many tokens of a title or a description are read.
MAX_TOKENS = 100
#: A word is characteristic if it is in this many of the concept's datasets,
MIN_SUPPORT = 2
#: P(concept | word) is at least this, and this many times P(concept),
MIN_PRECISION, MIN_LIFT = 0.3, 2
#: and P(word | concept) is at least this.
MIN_RECALL = 0.02


def index_dataset_words(corpus: Corpus, targets: Targets) -> WordTable:
    """Score each pair by the geometric mean of P(concept | word) and P(word | concept)."""
    stems, dataset_stems = _count_stems(corpus, targets.rows)
    pairs = (targets.concept_datasets @ dataset_stems).tocoo()
    concept_sizes = targets.concept_datasets.sum(axis=1)[pairs.row]
    precision = pairs.data / (count_column_entries(dataset_stems)[pairs.col] + 1)
    recall = pairs.data / (concept_sizes + 1)
    is_kept = (pairs.data >= MIN_SUPPORT) & (precision >= MIN_PRECISION) & (recall >= MIN_RECALL)
    is_kept &= precision >= MIN_LIFT * concept_sizes / len(targets.rows)
    columns, word_indices = np.unique(pairs.col[is_kept], return_inverse=True)
    tags = targets.tags[targets.concepts.searchsorted(pairs.row[is_kept])]
    scores = np.sqrt(precision * recall)[is_kept]
    return WordTable.from_pairs([stems[column] for column in columns], word_indices, tags, scores)


def _count_stems(corpus: Corpus, rows: np.ndarray) -> tuple[list[str], sparse.csr_array]:
    """Return the stems of content nouns, and their incidence matrix of shape (`rows`, stems)."""
    texts = corpus.texts
    counts = np.bincount(texts.tokens, minlength=len(texts.words)).tolist()
    stop_words = select_stop_words({w.form: n for w, n in zip(texts.words, counts, strict=True)})
    column_by_stem: dict[str, int] = {}
    columns = np.array(
        [
            column_by_stem.setdefault(stem_word(make_search_key(form)), len(column_by_stem))
            if part_of_speech == PartOfSpeech.NOUN and form not in stop_words
            else -1
            for form, part_of_speech in texts.words
        ]
    )
    text_indices = np.column_stack([corpus.title_indices[rows], corpus.notes_indices[rows]])
    tokens = texts.token_rows.take(text_indices.ravel(), MAX_TOKENS)
    stems = RaggedArray(tokens.offsets[::2], columns[tokens.items])
    stems = stems.compress(stems.items >= 0)
    shape = len(rows), len(column_by_stem)
    return list(column_by_stem), make_incidence_matrix(stems.get_row_indices(), stems.items, shape)
