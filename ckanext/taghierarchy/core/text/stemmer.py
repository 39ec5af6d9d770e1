"""The plural stemmer, shared by concept merging, lookup, labels and suggestions."""

from functools import lru_cache

import regex

from .normalizer import strip_accents

#: English and French words whose final s is not a plural ending.
_INVARIANT_WORDS = frozenset(
    """aids arms customs goods means news odds premises securities species
    avis bois cours fois fonds frais mais mars mois paris pays plus pois sens temps""".split()  # noqa: SIM905
)
#: The first matching rule maps a plural and its singular to one stem, which need not be a word.
_SUFFIX_RULES = [
    (regex.compile(suffix + "$"), replacement)
    for suffix, replacement in (
        (r"(?<=..[^aeiou])ies?", "y"),
        (r"(?<=.ss|.x|.ch|.sh|[bpt]us|gas)es?", ""),
        (r"(?<=eau|ieu|jeu)x", ""),
        (r"(?<=...)aux", "al"),
        (r"(?<=ion)es", ""),
        (r"(?<=\p{Latin}{2}[^s])(?<!si|[bpt]u)s", ""),
    )
]


@lru_cache(maxsize=1 << 16)
def stem_word(word: str) -> str:
    """Remove the accents and the plural ending of a folded `word`.

    >>> [stem_word(word) for word in ("cities", "city", "réseaux", "taxes", "class", "news")]
    ['city', 'city', 'reseau', 'tax', 'class', 'news']
    """
    word = strip_accents(word)
    if word.endswith(("s", "x", "e")) and word not in _INVARIANT_WORDS:
        for suffix, replacement in _SUFFIX_RULES:
            if match := suffix.search(word):
                return word[: match.start()] + replacement
    return word
