"""A topic: a top concept with a stable id and a name per language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import regex

from ..text.normalizer import fold_text

#: The most topics that a site's own scheme can have.
MAX_TOPIC_COUNT = 100


@dataclass(frozen=True, eq=False)
class Topic:
    id: str
    #: The name in the main language of the catalogue.
    name: str
    #: By language code, such as "ja". A site's own scheme may have neither.
    names: Mapping[str, str] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    #: The code of the corresponding EU data theme, such as "TRAN".
    eu_theme: str = ""

    @property
    def key(self) -> str:
        """The string by which links and merges refer to the topic. No folded tag equals it."""
        return f"TOPIC:{self.id}"

    @property
    def reference(self) -> str:
        """The unambiguous name of the topic in rules and URLs."""
        return f"topic:{self.id}"

    def get_name(self, locale: str) -> str:
        """Return the name for a `locale` such as "pt_BR", or else `name`."""
        return self.names.get(_get_language(locale), self.name)

    def get_description(self, locale: str) -> str:
        """Return the description in the language of `get_name(locale)`, or else any, or ""."""
        name = self.get_name(locale)
        languages = [_get_language(locale), *(k for k, v in self.names.items() if v == name)]
        return next(filter(None, map(self.descriptions.get, [*languages, *self.descriptions])), "")

    def get_aliases(self) -> list[str]:
        """Return the folded strings that address the topic, unless one of them is a tag."""
        return [*map(fold_text, (self.reference, self.name, self.id, *self.names.values()))]


class TopicDefinition(NamedTuple):
    """A topic, with the terms from which a build learns what belongs under it."""

    topic: Topic
    #: Tags that mean the topic itself, in addition to its names.
    synonyms: tuple[str, ...] = ()
    #: Subjects within the topic.
    keywords: tuple[str, ...] = ()

    def get_labels(self) -> tuple[str, ...]:
        """Return the topic's distinct names and synonyms."""
        return (*dict.fromkeys([self.topic.name, *self.topic.names.values(), *self.synonyms]),)


def make_topic_ids(names: Iterable[str]) -> list[str]:
    """Return a distinct id for each of `names`.

    >>> make_topic_ids(["Parks & Trees", "parks, trees", "防災"])
    ['parks-trees', 'parks-trees-2', '防災']
    """
    ids: dict[str, None] = {}
    for name in names:
        base = "-".join(regex.findall(r"\w+", fold_text(name))) or "topic"
        candidates = (f"{base}-{number}" if number > 1 else base for number in count(1))
        ids[next(candidate for candidate in candidates if candidate not in ids)] = None
    return list(ids)


def _get_language(locale: str) -> str:
    return locale.partition("_")[0]
