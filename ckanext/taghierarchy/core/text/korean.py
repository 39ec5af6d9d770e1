"""Korean endings, which the tokenizer leaves attached to their word."""

from collections.abc import Container

import regex

# The last three particles are also the final syllable of many short nouns.
_PARTICLE = regex.compile(
    r"(?<=\p{Hangul}{2})(?:[은는을를의에와과]|에서|에는|으로|이다|입니다)$|(?<=\p{Hangul}{3})[이가로]$"
)
_PREDICATE_ENDING = regex.compile(
    r"(?:니다|거나|[하되있없][여어는고며기게지으실]며?|\p{Hangul}{2}[한할된될함됨])$"
)


def strip_korean_particle(form: str, known_forms: Container[str]) -> str:
    """Remove a final particle from `form`, if the rest is one of `known_forms`."""
    if form.isascii():
        return form
    bare = _PARTICLE.sub("", form)
    return bare if bare in known_forms else form


def is_korean_predicate(form: str) -> bool:
    """Return whether `form` has the ending of an inflected verb or adjective."""
    return not form.isascii() and bool(_PREDICATE_ENDING.search(form))
