"""Substring search for text without spaces, which CKAN's Solr schema does not split into words."""

import unicodedata
from collections.abc import Iterator

import regex

from ..adapters.solr import escape_term
from ..core.text.scripts import UNSPACED_CHARACTERS, is_unspaced
from ..core.text.tokenizer import QUERY_PATTERN, scan_tokens

#: The field that filters by the datasets whose text contains all words of its value.
MENTION_FIELD = "tag_tree_text"
#: Each word makes Solr scan its term dictionary.
MAX_MENTION_WORDS = 6

# The schema splits terms at punctuation, and between letters and digits.
_TERM_PATTERN = regex.compile(
    rf"(?V1)[[{UNSPACED_CHARACTERS}]&&[\p{{L}}\p{{M}}]]+"
    rf"|[[\p{{L}}\p{{M}}]--[{UNSPACED_CHARACTERS}]]+|\d+"
)


def get_mention_text(query: str) -> str:
    """Return the filter value to offer for `query`, without particles, or "" if there is none.

    >>> get_mention_text("火山の観測 2020")
    '火山 観測 2020'
    """
    if not is_unspaced(query):
        return ""
    tokens = list(scan_tokens(query, QUERY_PATTERN))
    if any(token.category == "syntax" for token in tokens):
        return ""
    text = query
    for token in tokens:
        if token.morpheme and token.morpheme.is_particle:
            text = text[: token.start] + " " * len(token.text) + text[token.end :]
    terms = split_terms(text)
    is_searchable = any(map(is_unspaced, terms)) and len(terms) <= MAX_MENTION_WORDS
    return " ".join(text.split()) if is_searchable else ""


def split_terms(text: str) -> list[str]:
    return list(dict.fromkeys(_TERM_PATTERN.findall(text)))


def make_mention_clause(text: str) -> str:
    """Return the Solr clause for the datasets whose text contains every term of `text`."""
    clauses = [f"+({' OR '.join(_iter_term_clauses(term))})" for term in split_terms(text)]
    return " ".join(clauses) or "-*:*"


def make_word_clause(text: str) -> str:
    """Like `make_mention_clause`, but text in a spaced script must match whole words."""
    if is_unspaced(text):
        return make_mention_clause(text)
    return " ".join(f"+text:{escape_term(word)}" for word in text.split())


def _iter_term_clauses(term: str) -> Iterator[str]:
    """Yield a clause for `term` and for its NFKC form. A number must match a whole term."""
    for form in dict.fromkeys([term, unicodedata.normalize("NFKC", term)]):
        if not is_unspaced(form):
            yield f"text:{escape_term(form)}"
        if not form.isdigit():
            yield f"text:*{escape_term(form.lower())}*"
