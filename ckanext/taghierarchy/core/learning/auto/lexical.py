"""Lexical inclusion: pairs of concepts in which one's terms are part of the other's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...arrays.ragged import RaggedArray
from ...arrays.sparse import make_incidence_matrix, normalize_rows
from ...text.lexicon import COMBINING_FORM
from ...text.stemmer import stem_word
from .phrases import Phrase
from .vocabulary import MergedTags

#: The shortest head and modifier of a closed compound. Shorter words occur in others by chance.
MIN_CLOSED_HEAD_LENGTH, MIN_CLOSED_MODIFIER_LENGTH = 5, 3
#: Of the phrases that one phrase includes, only this many of the longest are related to it.
MAX_INCLUDED_PHRASES = 32
#: In syllables.
MIN_KOREAN_NOUN_LENGTH = 2
#: Terms are compared by a prefix of this length, so that "electric" matches "electricity".
TERM_PREFIX_LENGTH = 6


class LexicalRelation(IntEnum):
    """What the broader concept is to the narrower one. The lowest value takes precedence."""

    NONE = 0
    #: pollution > water pollution
    HEAD = 1
    #: water > water pollution
    MODIFIER = 2
    #: biology > neurobiology
    SUFFIX = 3
    #: crime and justice > crime
    ENCLOSING_LIST = 4
    #: crime > crime and justice
    LIST_ITEM = 5


#: The relations in which the narrower concept is a kind of the broader one.
HEAD_RELATIONS = LexicalRelation.HEAD, LexicalRelation.SUFFIX

#: The index of the most used phrase with each set of terms.
_PhraseIndex = dict[frozenset[str], int]


class LexicalMatch(NamedTuple):
    relation: LexicalRelation
    #: The two names whose terms are related.
    broader: str
    narrower: str
    #: The offset of the broader name's terms in the narrower one's, or -1 if not contiguous.
    offset: int


class LexicalIndex:
    """The lexical relations between the concepts of `merged`."""

    def __init__(self, merged: MergedTags) -> None:
        #: By (broader, narrower) concept.
        self.matches = _find_lexical_matches(merged)
        broader, narrower = np.array(list(self.matches), dtype=np.int32).reshape(-1, 2).T
        values = np.array([match.relation for match in self.matches.values()], dtype=np.int8)
        shape = len(merged.concepts), len(merged.concepts)
        #: Shape (narrower concepts, broader concepts): the `LexicalRelation`.
        self.relations = sparse.csr_array((values, (narrower, broader)), shape)
        phrases = merged.concepts.phrases
        prefixes = [[term[:TERM_PREFIX_LENGTH] for term in p.non_numeric_terms] for p in phrases]
        #: Shape (concepts, term prefixes): 1 where the concept has such a term.
        self.term_matrix = _make_string_matrix(prefixes)
        #: Shape (concepts, character trigrams): unit vectors.
        self.trigram_vectors = normalize_rows(_make_string_matrix([*map(_get_trigrams, phrases)]))
        #: Shape (concepts,): equal for concepts with the same head.
        self.head_ids = np.unique([phrase.head for phrase in phrases], return_inverse=True)[1]


def _get_trigrams(phrase: Phrase) -> list[str]:
    text = " " + "".join(phrase.terms)
    return [text[start : start + 3] for start in range(len(text) - 2)]


def _make_string_matrix(rows: Sequence[Sequence[str]]) -> sparse.csr_array:
    """Return a matrix of shape (rows, distinct strings) with 1 where the row has the string."""
    ids: dict[str, int] = {}
    columns = RaggedArray.from_lists([[ids.setdefault(s, len(ids)) for s in row] for row in rows])
    return make_incidence_matrix(columns.get_row_indices(), columns.items, (len(rows), len(ids)))


def _find_lexical_matches(merged: MergedTags) -> dict[tuple[int, int], LexicalMatch]:
    """Return the best match between any names of each (broader, narrower) pair of concepts."""
    names, concept_indices = merged.names, merged.concept_indices.tolist()
    texts = [" ".join(phrase.terms) for phrase in names.phrases]
    relations = _relate_phrases(names.phrases, names.usage.dataset_counts.tolist())
    matches: dict[tuple[int, int], LexicalMatch] = {}
    for relation, broader, narrower in sorted((r, *pair) for pair, r in relations.items()):
        pair = concept_indices[broader], concept_indices[narrower]
        if pair[0] != pair[1] and pair not in matches:
            offset = texts[narrower].find(texts[broader])
            keys = names.keys[broader], names.keys[narrower]
            matches[pair] = LexicalMatch(relation, *keys, offset)
    return matches


def _relate_phrases(
    phrases: Sequence[Phrase], dataset_counts: Sequence[int]
) -> dict[tuple[int, int], LexicalRelation]:
    """Return the relation of each (broader, narrower) pair of `phrases` with equal negations."""
    order = sorted(range(len(phrases)), key=dataset_counts.__getitem__)
    index_by_terms = {frozenset(phrases[index].terms): index for index in order}
    relations = {(a, b): relation for a, b, relation in _split_compounds(phrases, index_by_terms)}
    for shorter, longer in _find_proper_subsets(phrases, index_by_terms):
        if relation := _classify_inclusion(phrases[shorter], phrases[longer]):
            relations[shorter, longer] = relation
            if phrases[shorter].terms in phrases[longer].items:
                relations[longer, shorter] = LexicalRelation.ENCLOSING_LIST
    return {
        (broader, narrower): relation
        for (broader, narrower), relation in relations.items()
        if phrases[broader].negations == phrases[narrower].negations
    }


def _classify_inclusion(shorter: Phrase, longer: Phrase) -> LexicalRelation:
    """Return what `shorter` is to `longer`, which has all of its distinct terms."""
    if any(shorter.terms.count(term) > longer.terms.count(term) for term in shorter.terms):
        return LexicalRelation.NONE
    # Items may share a head, as in "oil and gas industry".
    spans_items = longer.items and not shorter.items and len(shorter.terms) > 1
    if shorter.terms in longer.items or spans_items:
        return LexicalRelation.LIST_ITEM
    return LexicalRelation.HEAD if shorter.head == longer.head else LexicalRelation.MODIFIER


def _find_proper_subsets(
    phrases: Sequence[Phrase], index_by_terms: _PhraseIndex
) -> Iterator[tuple[int, int]]:
    """Yield the pairs in which the first phrase's terms are a proper subset of the second's."""
    frequencies = Counter(term for terms in index_by_terms for term in terms)
    # Indexing each phrase by its rarest term keeps the posting lists short.
    postings = defaultdict(list)
    for terms in filter(None, index_by_terms):
        postings[min(terms, key=frequencies.__getitem__)].append(terms)
    for index, phrase in enumerate(phrases):
        superset = frozenset(phrase.terms)
        subsets = (terms for term in superset for terms in postings[term] if terms < superset)
        ranked = sorted((-len(terms), index_by_terms[terms]) for terms in subsets)
        yield from ((subset_index, index) for _, subset_index in ranked[:MAX_INCLUDED_PHRASES])


def _split_compounds(
    phrases: Sequence[Phrase], index_by_terms: _PhraseIndex
) -> Iterator[tuple[int, int, LexicalRelation]]:
    """Yield (part, compound, relation) for closed compounds: neurobiology, 대기오염."""
    index_by_word = {min(terms): i for terms, i in index_by_terms.items() if len(terms) == 1}
    words = {term for p in phrases for term in p.terms if len(term) >= MIN_CLOSED_HEAD_LENGTH}
    for index, phrase in enumerate(phrases):
        is_korean = phrase.script == "Hangul" and phrase.terms
        parts = _split_korean(phrase) if is_korean else _split_head(phrase.head, words)
        for part, relation in parts:
            if part in index_by_word:
                yield index_by_word[part], index, relation


def _split_head(head: str, words: set[str]) -> Iterator[tuple[str, LexicalRelation]]:
    """Yield each suffix of `head` that follows one of `words` or a combining form."""
    for split in range(MIN_CLOSED_MODIFIER_LENGTH, len(head) - MIN_CLOSED_HEAD_LENGTH + 1):
        if stem_word(head[:split]) in words or COMBINING_FORM.fullmatch(head[:split]):
            yield head[split:], LexicalRelation.SUFFIX


def _split_korean(phrase: Phrase) -> Iterator[tuple[str, LexicalRelation]]:
    """Yield every prefix and suffix that could be a noun, since Korean joins nouns freely."""
    first, head = phrase.terms[0], phrase.head
    for split in range(MIN_KOREAN_NOUN_LENGTH, len(first)):
        yield first[:split], LexicalRelation.MODIFIER
    for split in range(1, len(head) - MIN_KOREAN_NOUN_LENGTH + 1):
        is_compound = split >= MIN_KOREAN_NOUN_LENGTH
        yield head[split:], LexicalRelation.HEAD if is_compound else LexicalRelation.SUFFIX
