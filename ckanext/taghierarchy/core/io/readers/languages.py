"""SKOS labels, and the choice among their languages.

A word can mean different things in two languages ("Art" is German for "species"), and a tag has no
language. So only the labels in the language of the site's tags are used by default.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError
from ...messages import N_
from ...text.normalizer import fold_text
from .results import ALL_LANGUAGES, AUTO_LANGUAGE, ReadOptions

#: The language of a label without a language tag. Such labels are always used.
UNTAGGED = ""
#: The site's locale breaks a tie only if it has this fraction of the main language's labels.
MIN_LOCALE_COVERAGE = 0.5


class Label(NamedTuple):
    text: str
    #: The primary subtag, or `UNTAGGED`.
    language: str
    is_preferred: bool


def get_primary_language(language_tag: str) -> str:
    """Return the primary subtag of a language tag or a locale.

    >>> get_primary_language("en-GB"), get_primary_language("pt_BR")
    ('en', 'pt')
    """
    return language_tag.strip().lower().replace("_", "-").partition("-")[0]


def rank_languages(labels: Sequence[Label], options: ReadOptions) -> list[str]:
    """Order the languages of `labels`: by site tags matched, the site's locale, then coverage."""
    preferred_counts = Counter(label.language for label in labels if label.is_preferred)
    matched_tags = defaultdict(set)
    for label in labels:
        if (folded := fold_text(label.text)) in options.site_tags:
            matched_tags[label.language].add(folded)
    site_language = get_primary_language(options.site_locale)
    min_count = MIN_LOCALE_COVERAGE * max(preferred_counts.values(), default=0)

    def get_score(language: str) -> tuple[int, bool, int]:
        is_site_language = language == site_language and preferred_counts[language] >= min_count
        return len(matched_tags[language]), is_site_language, preferred_counts[language]

    return sorted(sorted({label.language for label in labels}), key=get_score, reverse=True)


def select_languages(ranked_languages: list[str], choice: str) -> list[str]:
    """Return the languages that `choice` selects, in the order in which they name a concept."""
    if choice == ALL_LANGUAGES or ranked_languages == [UNTAGGED]:
        return ranked_languages
    if choice == AUTO_LANGUAGE:
        return ranked_languages[:1]
    selected = list(dict.fromkeys(map(get_primary_language, choice.split(","))))
    for language in selected:
        if language not in ranked_languages:
            message = N_("The file has no label in the language “{language}”. It has: {languages}")
            available = ", ".join(sorted(filter(None, ranked_languages)))
            raise InputError(message, language=language, languages=available)
    return selected
