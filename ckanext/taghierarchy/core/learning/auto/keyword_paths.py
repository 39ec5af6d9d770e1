"""Tags that state their own ancestors, such as "Environment > Energy > Wind energy"."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from ...corpus.dataset import Dataset
from ...hierarchy.build import Link
from ...hierarchy.reasons import Reason
from ...text.normalizer import collapse_whitespace, fold_text
from .merging import HIGH_CONFIDENCE

#: A tag with more segments is not read as a path.
MAX_SEGMENT_COUNT = 8

# A comparison, such as "age > 65", is not a separator.
_SEPARATOR = regex.compile(r">(?!\s*[=\d])")

_Path = tuple[str, ...]


def split_keyword_path(tag: str) -> _Path:
    """Return the segments of `tag`, or none if it is not a path.

    >>> split_keyword_path("Energy > Wind"), split_keyword_path("age > 65")
    (('Energy', 'Wind'), ())
    """
    segments = tuple(map(collapse_whitespace, _SEPARATOR.split(tag)))
    is_path = 1 < len(segments) <= MAX_SEGMENT_COUNT and all(segments) and "<" not in tag
    return segments if is_path else ()


def add_path_ancestors(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Return `datasets` with a further tag for each ancestor that one of their tags states."""
    ancestors = _name_ancestors({tag for dataset in datasets for tag in dataset.tags})
    return [
        replace(dataset, tags=(*dataset.tags, *added))
        if (added := [name for tag in dataset.tags for name in ancestors.get(tag, ())])
        else dataset
        for dataset in datasets
    ]


def link_keyword_paths(tags: Collection[str]) -> list[Link]:
    """Link each path among `tags` to those of its ancestors that are among them too."""
    keys, pairs = set(map(fold_text, tags)), set[tuple[str, str]]()
    for tag, ancestors in _name_ancestors(tags).items():
        pairs.update(pairwise(key for key in map(fold_text, [*ancestors, tag]) if key in keys))
    reason = Reason("keyword_path")
    return [Link(a, b, HIGH_CONFIDENCE, reason) for a, b in sorted(pairs) if a != b]


def _name_ancestors(tags: Collection[str]) -> dict[str, list[str]]:
    """Return the names of the ancestors of each path among `tags`, from the top.

    A name is the tag that spells the prefix, else its last segment if unique, else the prefix.
    """
    paths = {tag: path for tag in sorted(tags) if (path := split_keyword_path(tag))}
    prefixes = {_fold_path(p): p for path in paths.values() for p in _get_prefixes(path)}
    last_segment_counts = Counter(folded[-1] for folded in prefixes)
    names = {
        folded: prefix[-1] if last_segment_counts[folded[-1]] == 1 else " > ".join(prefix)
        for folded, prefix in prefixes.items()
    }
    names |= {_fold_path(path): tag for tag, path in paths.items()}
    return {tag: [names[_fold_path(p)] for p in _get_prefixes(path)] for tag, path in paths.items()}


def _get_prefixes(path: _Path) -> list[_Path]:
    return [path[:length] for length in range(1, len(path))]


def _fold_path(path: _Path) -> _Path:
    return tuple(map(fold_text, path))
