"""A build: what was learned, before any rule or threshold is applied."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from sys import intern
from typing import Any, NamedTuple

import numpy as np

from ..arrays.archive import open_archive, pack_archive
from ..arrays.dense import sort_unique
from ..arrays.ragged import RaggedArray
from ..text.normalizer import fold_text
from .reasons import Reason
from .topic import Topic
from .word_index import WordIndex

#: The version of the stored form, and all versions that `Build.from_bytes` reads.
BUILD_FORMAT = 2
READABLE_FORMATS = (1, 2)
#: Links and merges with a lower confidence await review.
DEFAULT_MIN_CONFIDENCE = 0.5


class Link(NamedTuple):
    broader: str
    narrower: str
    confidence: float
    reason: Reason


class Merge(NamedTuple):
    first: str
    second: str
    confidence: float
    reason: Reason


class BuildWarning(NamedTuple):
    """A fault that degraded a build without stopping it."""

    code: str
    cause: str


@dataclass
class LearnedRelations:
    """The output of a learning method. It refers to tags by key (see `Build.get_key`)."""

    links: list[Link] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    #: Tags that do not describe a dataset's subject, such as "open data".
    boilerplate: list[str] = field(default_factory=list)
    #: A placement is a link from `Topic.key`. A tag that means the topic is merged with that key.
    topics: list[Topic] = field(default_factory=list)


@dataclass(eq=False)
class Build:
    method: str
    dataset_count: int
    tags: list[str]
    #: For each of `tags`, the sorted rows of the datasets that have it.
    rows_by_tag: RaggedArray
    relations: LearnedRelations
    #: By the key of a concept's tag or topic.
    labels: dict[str, list[str]] = field(default_factory=dict)
    #: The keys of the roots in each theme. Empty if there are topics.
    themes: list[list[str]] = field(default_factory=list)
    warnings: list[BuildWarning] = field(default_factory=list)
    #: `dataset_keys` as JSON, which takes less than half the memory of a list.
    dataset_keys_json: str = "[]"
    word_index: WordIndex = field(default_factory=WordIndex.make_empty)

    @classmethod
    def make_empty(cls) -> "Build":
        return cls("auto", 0, [], RaggedArray.from_lists([]), LearnedRelations())

    @property
    def preserves_spellings(self) -> bool:
        """Whether this is the paper's method, which merges no spellings and drops unlinked tags."""
        return self.method == "paper"

    @property
    def dataset_keys(self) -> list[str]:
        """The key of the dataset in each row, decoded on each access. Empty in format 1."""
        return json.loads(self.dataset_keys_json)

    def iter_merged_keys(self) -> Iterator[tuple[str, str]]:
        """Yield the pairs of keys that are merged unless a rule intervenes, the surest first."""
        # Names are addresses, so a tag that spells a topic's name is that topic's tag.
        yield from ((topic.key, fold_text(topic.name)) for topic in self.relations.topics)
        for merge in sorted(self.relations.merges, key=lambda merge: -merge.confidence):
            if merge.confidence >= DEFAULT_MIN_CONFIDENCE:
                yield merge.first, merge.second

    def get_key(self, tag: str) -> str:
        """Return the string by which `relations` refer to `tag`."""
        return tag if self.preserves_spellings else fold_text(tag)

    @cached_property
    def tag_counts(self) -> dict[str, int]:
        """The number of datasets with each tag."""
        return dict(zip(self.tags, self.rows_by_tag.get_sizes().tolist(), strict=True))

    @cached_property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """The tags with each folded form. The garbage collector skips tuples of strings."""
        spellings: dict[str, list[str]] = {}
        for tag in self.tags:
            spellings.setdefault(intern(fold_text(tag)), []).append(tag)
        return {folded: tuple(tags) for folded, tags in spellings.items()}

    def get_rows(self, tags: Iterable[str]) -> np.ndarray:
        """Return the sorted rows of the datasets that have any of `tags`."""
        indices = [self._index_by_tag[tag] for tag in tags]
        if len(indices) == 1:
            return self.rows_by_tag.get_row(indices[0])
        return sort_unique(self.rows_by_tag.take(np.array(indices, np.intp)).items)

    @cached_property
    def _index_by_tag(self) -> dict[str, int]:
        return {tag: i for i, tag in enumerate(self.tags)}

    def to_bytes(self) -> bytes:
        document = {
            "format": BUILD_FORMAT,
            "method": self.method,
            "datasets": self.dataset_count,
            "tags": self.tags,
            "labels": self.labels,
            "theme_members": self.themes,
            "links": self.relations.links,
            "merges": self.relations.merges,
            "boilerplate": self.relations.boilerplate,
            "topics": [
                {
                    "id": topic.id,
                    "name": topic.name,
                    "names": dict(topic.names),
                    "descriptions": dict(topic.descriptions),
                    "eu_theme": topic.eu_theme,
                }
                for topic in self.relations.topics
            ],
            "warnings": self.warnings,
            "dataset_keys": self.dataset_keys_json,
        }
        arrays = {"rows": self.rows_by_tag.items, "offsets": self.rows_by_tag.offsets}
        return pack_archive(document, arrays | self.word_index.to_arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Build":
        # Every web process holds a build, so equal strings and reasons are stored once.
        make_reason = cache(Reason)

        def decode_pairs(pairs: list) -> Iterator[tuple[str, str, float, Reason]]:
            for a, b, confidence, (kind, numbers) in pairs:
                yield intern(a), intern(b), confidence, make_reason(kind, tuple(numbers))

        with open_archive(data) as (stored, arrays):
            document = stored if "format" in stored else _upgrade_format_1(stored)
            return cls(
                document["method"],
                document["datasets"],
                [intern(tag) for tag in document["tags"]],
                RaggedArray(arrays["offsets"], arrays["rows"]),
                LearnedRelations(
                    [Link(*pair) for pair in decode_pairs(document["links"])],
                    [Merge(*pair) for pair in decode_pairs(document["merges"])],
                    document["boilerplate"],
                    [
                        Topic(t["id"], t["name"], t["names"], t["descriptions"], t["eu_theme"])
                        for t in document["topics"]
                    ],
                ),
                {intern(key): labels for key, labels in document["labels"].items()},
                [[*map(intern, members)] for members in document["theme_members"]],
                [BuildWarning(code, cause) for code, cause in document["warnings"]],
                document["dataset_keys"],
                WordIndex.from_arrays(arrays),
            )


def _upgrade_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """Return a format 1 `document` with the keys of format 2."""
    theme_members = [members for _name, members in document["themes"]]
    return document | {
        "topics": [],
        "warnings": [],
        "dataset_keys": "[]",
        "theme_members": theme_members,
    }
