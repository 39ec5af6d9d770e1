"""Find tags and topics for typed text: by spelling, then by typo correction, then by meaning.

`TagLookup.iter_matches` serves a search box for concepts and autocomplete, and
`TagLookup.match_query` a dataset search. Neither applies rules or checks visibility.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Literal, NamedTuple, get_args

import regex

from ..text.normalizer import fold_text, make_search_key
from ..text.scripts import is_unspaced
from ..text.spelling import SpellingCorrector
from .build import Build
from .name_index import NameIndex, stem_key
from .query_terms import QueryTerms
from .word_index import WordIndex

#: How a name matched, in the order of the results.
MatchKind = Literal["exact", "inflection", "partial", "typo", "meaning", "dataset_word"]
MATCH_KINDS = get_args(MatchKind)

#: In a query, a shorter phrase is in too many names to be a partial match.
MIN_PARTIAL_LENGTH, MIN_UNSPACED_PARTIAL_LENGTH = 4, 2
#: The number of partial matches for each phrase of a query.
MAX_PARTIAL_MATCHES = 8

# One character, or two that are not both ideographs or Hangul syllables.
_FRAGMENT = regex.compile(r"(?![\p{Han}\p{Hangul}]{2}).{0,2}")


class Match(NamedTuple):
    #: The tag as stored, or a topic's name. `Hierarchy.find_concept` resolves both.
    name: str
    kind: MatchKind
    #: The typed text that matched, folded. For "dataset_word" it is known only from datasets, so
    #: the caller must check that a public dataset of the concept still contains it.
    phrase: str
    #: The query without `phrase`.
    rest: str = ""

    @property
    def is_exact(self) -> bool:
        """Whether `name` is `phrase`, in any spelling or inflection."""
        return self.kind in ("exact", "inflection")


class TagLookup:
    """Immutable, so threads can share it."""

    def __init__(
        self, names: Sequence[str], tags: Sequence[str] = (), word_index: WordIndex | None = None
    ) -> None:
        """Index `names`, the preferred first. `word_index` refers to `tags` by index."""
        keys = [*map(make_search_key, names)]
        self._spellings = NameIndex(names, keys)
        self._stems = NameIndex(names, [*map(stem_key, keys)])
        self._corrector = SpellingCorrector(chain.from_iterable(map(str.split, keys)))
        self._tags, self._word_index = tags, word_index or WordIndex.make_empty()

    @classmethod
    def from_build(cls, build: Build) -> "TagLookup":
        """Index the topics' names in all languages, then the tags, the most used first."""
        counts = build.tag_counts
        topics = (name for t in build.relations.topics for name in (t.name, *t.names.values()))
        tags = sorted(filter(counts.get, counts), key=lambda tag: -counts[tag])
        return cls(list(dict.fromkeys(chain(topics, tags))), build.tags, build.word_index)

    def find_exact_names(self, text: str) -> tuple[str, ...]:
        """Return the names that equal `text` apart from case, width, accents and separators."""
        return self._spellings.find_equal(make_search_key(text))

    def iter_matches(self, text: str) -> Iterator[Match]:
        """Yield the names for `text`, which may be incomplete, each once and the best first.

        Later kinds are computed only if they are consumed. A partial match contains `text`.
        """
        return _deduplicate(self._iter_text_matches(text))

    def _iter_text_matches(self, text: str) -> Iterator[Match]:
        key, phrase = make_search_key(text), fold_text(text)
        if not key:
            return
        yield from self._find_equal(key, phrase)
        partial = chain(self._spellings.iter_containing(key), self._iter_containing_words(key))
        has_partial = False
        for name in partial:
            has_partial = True
            yield Match(name, "partial", phrase)
        for match in self.match_query(text):
            # A prefix that is still being typed is no typo, and a part of a name is not the name.
            if not (has_partial and match.kind == "typo"):
                yield match._replace(kind="partial") if match.is_exact else match

    def match_query(self, query: str) -> list[Match]:
        """Return the names for the phrases of `query`, by kind, and longer phrases first.

        A partial match contains the phrase as whole words. Solr syntax matches nothing.
        """
        terms, correct_word = QueryTerms(query), cache(self._correct_word)
        matches: list[Match] = []
        # The terms in a phrase that is a name, and those in a longer dictionary word.
        resolved: set[int] = set()
        compounded: set[int] = set()
        for span in terms.iter_spans():
            if not resolved.isdisjoint(span):
                continue
            phrase, is_whole_query = fold_text(terms.get_phrase(span)), len(span) == len(terms)
            key = make_search_key(phrase)
            found, is_name = self._match_spelling(key, phrase, correct_word)
            if is_name or (found and is_whole_query):
                resolved.update(span)
            is_word = is_whole_query or (
                compounded.isdisjoint(span) and not _FRAGMENT.fullmatch(key)
            )
            if is_word and not (found and found[0].is_exact):
                found += self._match_word_index(key, phrase)
            if self._word_index.dictionary_words.has_word(key):
                compounded.update(span)
            matches += (match._replace(rest=terms.remove_phrase(span)) for match in found)
        return _rank_matches(matches)

    def _match_spelling(
        self, key: str, phrase: str, correct_word: Callable[[str], str]
    ) -> tuple[list[Match], bool]:
        """Return the matches of `key` or else of its correction, and whether one is equal to it."""
        if not (found := self._find_equal_or_containing(key, phrase)):
            corrected = " ".join(map(correct_word, key.split()))
            if corrected != key and (found := self._find_equal_or_containing(corrected, phrase)):
                return [match._replace(kind="typo") for match in found], found[0].is_exact
        return found, bool(found) and found[0].is_exact

    def _find_equal_or_containing(self, key: str, phrase: str) -> list[Match]:
        partial = islice(self._iter_containing_words(key), MAX_PARTIAL_MATCHES)
        return self._find_equal(key, phrase) + [Match(name, "partial", phrase) for name in partial]

    def _find_equal(self, key: str, phrase: str) -> list[Match]:
        exact = [Match(name, "exact", phrase) for name in self._spellings.find_equal(key)]
        return exact + [
            Match(n, "inflection", phrase) for n in self._stems.find_equal(stem_key(key))
        ]

    def _iter_containing_words(self, key: str) -> Iterator[str]:
        if is_unspaced(key):
            if len(key) >= MIN_UNSPACED_PARTIAL_LENGTH:
                yield from self._spellings.iter_containing(key)
        elif len(key) >= MIN_PARTIAL_LENGTH:
            yield from self._stems.iter_containing(f" {stem_key(key)} ")

    def _correct_word(self, word: str) -> str:
        """Correct `word`, unless it is a dictionary word."""
        is_known = self._word_index.dictionary_words.has_word(word)
        return word if is_known else self._corrector.correct_word(word)

    def _match_word_index(self, key: str, phrase: str) -> list[Match]:
        dictionary_words, dataset_words = self._word_index
        similar = dictionary_words.get_scores(key) or dictionary_words.get_scores(stem_key(key))
        characteristic = dataset_words.get_scores(stem_key(key))
        return [
            *(Match(self._tags[index], "meaning", phrase) for index in similar),
            *(Match(self._tags[index], "dataset_word", phrase) for index in characteristic),
        ]


def _rank_matches(matches: list[Match]) -> list[Match]:
    """Sort by kind, then by the number of phrases that lead to the name, and deduplicate."""
    support = Counter(name for name, _ in {(match.name, match.phrase) for match in matches})
    ranked = sorted(matches, key=lambda m: (MATCH_KINDS.index(m.kind), -support[m.name]))
    return list(_deduplicate(ranked))


def _deduplicate(matches: Iterable[Match]) -> Iterator[Match]:
    seen = set()
    for match in matches:
        if match.name not in seen:
            seen.add(match.name)
            yield match
