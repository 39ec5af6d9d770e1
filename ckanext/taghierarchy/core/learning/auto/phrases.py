"""A shallow parser for tags: terms, head, list items, initials and a spelling-invariant key."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from ...text.japanese import analyze_japanese
from ...text.lexicon import FUNCTION_WORDS, GRAMMARS, LEADING_ADJECTIVES, LINKING_WORDS, NEGATIONS
from ...text.normalizer import strip_accents
from ...text.scripts import detect_script
from ...text.stemmer import stem_word
from ...text.tokenizer import TAG_PATTERN, scan_tokens

#: Initials of two letters match a phrase by chance too often.
MIN_INITIALS_LENGTH = 3
#: A longer tag is not parsed, and has no terms.
MAX_PHRASE_LENGTH = 500
#: Only this many characters of a tag are looked up as a place name.
MAX_PLACE_NAME_LENGTH = 20

_JAPANESE_CONJUNCTIONS = {"と", "や", "及び", "並びに", "又"}
_ADMINISTRATIVE_SUFFIXES = "都道府県市区町村"
# The syntactic roles of tokens that are not terms.
_LIST_SEPARATOR, _QUALIFIER_START, _IGNORED = ",", "(", ""
_ROLE_BY_CATEGORY = {"list_separator": _LIST_SEPARATOR, "qualifier_start": _QUALIFIER_START}
_ASCII_LETTERS = regex.compile("[a-z]+")


class Phrase(NamedTuple):
    #: Equal for all spellings of one tag.
    spelling_key: str
    #: The stems of the content words, in order.
    terms: tuple[str, ...]
    #: The syntactic head: "pollution" in "water pollution".
    head: str
    is_head_initial: bool
    #: The terms of each item, if this is a list such as "crime and justice".
    items: tuple[tuple[str, ...], ...]
    #: The initials with and without those of the function words.
    initials: tuple[str, ...]
    script: str
    #: Whether UniDic has the whole tag as a place name.
    is_place_name: bool

    @property
    def is_numbered(self) -> bool:
        return any(map(_is_number, self.terms))

    @property
    def non_numeric_terms(self) -> tuple[str, ...]:
        """The terms other than numbers, which are equal for 補正1号 and 補正2号."""
        return tuple(term for term in self.terms if not _is_number(term))

    @property
    def negations(self) -> frozenset[str]:
        return NEGATIONS.intersection(self.terms)


def parse_phrase(tag: str, language: str = "en") -> Phrase:
    """Parse a folded `tag` with the word order of `language`, a key of `GRAMMARS`.

    >>> parse_phrase("water pollution").head, parse_phrase("pollution de l'eau", "fr").head
    ('pollution', 'pollution')
    >>> parse_phrase("crime and justice").items
    (('crime',), ('justice',))
    """
    text = tag.removeprefix("#") if len(tag) <= MAX_PHRASE_LENGTH else ""
    tokens = _remove_own_initials(list(_iter_tokens(text)))
    terms, items = _extract_terms(tokens, language)
    script = detect_script(tag)
    is_head_initial = GRAMMARS[language].head_first and script == "Latin"
    return Phrase(
        _make_spelling_key(tokens) or tag,
        tuple(terms),
        _select_head([term for item in items for term in item], is_head_initial),
        is_head_initial,
        tuple(map(tuple, items)) if len(items) > 1 else (),
        _get_initials(tokens),
        script,
        script == "Japanese" and _is_place_name(tag),
    )


def _iter_tokens(tag: str) -> Iterator[str]:
    for token in scan_tokens(tag, TAG_PATTERN):
        if token.morpheme:
            yield token.morpheme.lemma
        else:
            yield _ROLE_BY_CATEGORY.get(token.category) or strip_accents(token.text)


def _extract_terms(tokens: list[str], language: str) -> tuple[list[str], list[list[str]]]:
    """Return all terms, and those before any qualifier, split at list separators."""
    roles = [_get_token_roles(language).get(token) for token in tokens]
    # A function word cannot end a phrase: the last word of "vitamine d" is a letter.
    if tokens and tokens[-1].isascii() and tokens[-1].isalpha():
        roles[-1] = None
    terms: list[str] = []
    items: list[list[str]] = [[]]
    is_in_qualifier = False
    for token, role in zip(tokens, roles, strict=True):
        if role is None and any(map(str.isalnum, token)):
            terms.append(stem_word(token))
            if not is_in_qualifier:
                items[-1].append(terms[-1])
        elif role == _QUALIFIER_START:
            is_in_qualifier = bool(terms)
        elif role == _LIST_SEPARATOR and not is_in_qualifier:
            items.append([])
    return terms, [item for item in items if item]


@cache
def _get_token_roles(language: str) -> dict[str, str]:
    """Return the syntactic role of each token that is not a term in `language`."""
    roles = {_QUALIFIER_START: _QUALIFIER_START, "の": _IGNORED, "等": _IGNORED}
    roles |= dict.fromkeys([_LIST_SEPARATOR, "및", *_JAPANESE_CONJUNCTIONS], _LIST_SEPARATOR)
    # English tags occur on sites in every language.
    for grammar in GRAMMARS["en"], GRAMMARS[language]:
        roles |= dict.fromkeys(grammar.articles.split(), _IGNORED)
        roles |= dict.fromkeys(grammar.conjunctions.split(), _LIST_SEPARATOR)
        roles |= dict.fromkeys(grammar.prepositions.split(), _QUALIFIER_START)
    return roles


def _select_head(terms: list[str], is_head_initial: bool) -> str:
    """Return the first or last of `terms`, skipping numbers ("budget 2020") and adjectives."""
    nouns = [term for term in terms if not _is_number(term) and term not in LEADING_ADJECTIVES]
    return (nouns or terms or [""])[0 if is_head_initial else -1]


def _is_number(term: str) -> bool:
    return term[-1].isdigit()


def _get_initials(tokens: list[str]) -> tuple[str, ...]:
    words = [token for token in tokens if token[0].isalnum()]
    if len(words) < MIN_INITIALS_LENGTH:
        return ()
    content_words = [word for word in words if word not in FUNCTION_WORDS]
    variants = {"".join(word[0] for word in selected) for selected in (words, content_words)}
    return tuple(
        initials
        for initials in sorted(variants)
        if len(initials) >= MIN_INITIALS_LENGTH and _ASCII_LETTERS.fullmatch(initials)
    )


def _remove_own_initials(tokens: list[str]) -> list[str]:
    """Remove "gps" from "global positioning system (gps)" and "gps global positioning system"."""
    if len(tokens) > MIN_INITIALS_LENGTH:
        for initials, remainder in (tokens[-1], tokens[:-1]), (tokens[0], tokens[1:]):
            if initials in _get_initials(remainder):
                return remainder
    return tokens


def _is_place_name(tag: str) -> bool:
    letters = "".join(filter(str.isalnum, tag[:MAX_PLACE_NAME_LENGTH]))
    first, *suffixes = analyze_japanese(letters or "_")
    return first.is_place_name and all(s.surface in _ADMINISTRATIVE_SUFFIXES for s in suffixes)


def _make_spelling_key(tokens: list[str]) -> str:
    """Concatenate the stems of `tokens`, without punctuation or inner `LINKING_WORDS`."""
    key = ""
    for index, token in enumerate(tokens):
        is_between_words = 0 < index < len(tokens) - 1 and not tokens[index + 1][0].isdigit()
        is_punctuation = token in (_LIST_SEPARATOR, _QUALIFIER_START)
        if is_punctuation or (is_between_words and token in LINKING_WORDS):
            continue
        # "1 2" is not "12".
        separator = " " if token[0].isdigit() and key[-1:].isdigit() else ""
        key += separator + stem_word(token)
    return key
