"""How well the top of a hierarchy retrieves the categories that publishers assigned."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..hierarchy.concepts import Concept, Hierarchy
from ..io.files import decode_text, read_file

#: How many top concepts a visitor is assumed to read, and how many children of each.
ENTRY_COUNT = 20
CHILD_COUNT = 10
#: A category with fewer tagged datasets is not scored.
MIN_CATEGORY_SIZE = 20


class NavigationScore(NamedTuple):
    """An *entry* is one of the largest topics or, without topics, of the largest top concepts."""

    #: The mean over categories of the best entry's F1, on the datasets that have a category.
    category_f1: float
    #: The share of the tagged datasets that are in an entry's branch.
    coverage: float
    #: The share of the entries' datasets that their own tags and largest children retrieve.
    child_coverage: float
    #: The share of (concept, dataset) pairs whose concept is a topic or has a broader one.
    with_broader: float


def read_categories(path: Path, encoding: str = "utf-8") -> dict[str, set[str]]:
    """Read lines of a dataset's name, a tab and a category. Return the names by category."""
    categories: dict[str, set[str]] = {}
    for number, line in enumerate(decode_text(read_file(path), encoding).splitlines(), 1):
        fields = [field.strip() for field in line.split("\t")]
        if len(fields) == 2 and all(fields):
            categories.setdefault(fields[1], set()).add(fields[0])
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: expected a dataset name, a tab and a category"
            )
    return categories


def score_navigation(
    hierarchy: Hierarchy, categories: Mapping[str, Collection[str]]
) -> NavigationScore:
    """Score `hierarchy` against `categories`, which has dataset keys by category."""
    build = hierarchy.build
    roots = [concept for concept in hierarchy.concepts if not hierarchy.get_parents(concept)]
    entries = _select_largest(hierarchy, [c for c in roots if c.topic] or roots, ENTRY_COUNT)
    results = [build.get_rows(hierarchy.get_branch_tags(entry)) for entry in entries]
    tagged_rows = build.get_rows(build.tags)
    category_f1 = _compute_category_f1(results, _get_category_rows(hierarchy, categories))
    covered_count = len({row for rows in results for row in rows.tolist()})
    reachable_count = sum(_count_reachable_datasets(hierarchy, entry) for entry in entries)
    placed = [c for c in hierarchy.concepts if c.topic or hierarchy.get_parents(c)]
    return NavigationScore(
        category_f1,
        covered_count / len(tagged_rows),
        reachable_count / max(sum(map(len, results)), 1),
        _count_assignments(placed) / max(_count_assignments(hierarchy.concepts), 1),
    )


def _select_largest(hierarchy: Hierarchy, concepts: Iterable[Concept], count: int) -> list[Concept]:
    return hierarchy.sort_by_branch_size(sorted(concepts, key=lambda c: c.name))[:count]


def _get_category_rows(
    hierarchy: Hierarchy, categories: Mapping[str, Collection[str]]
) -> list[set[int]]:
    """Return the rows of each category's tagged datasets."""
    build = hierarchy.build
    keys = build.dataset_keys
    row_by_key = {keys[row]: row for row in build.get_rows(build.tags).tolist()}
    return [{row_by_key[k] for k in members if k in row_by_key} for members in categories.values()]


def _compute_category_f1(results: list[np.ndarray], category_rows: list[set[int]]) -> float:
    categorized = set().union(*category_rows)
    retrieved = [categorized.intersection(rows.tolist()) for rows in results]
    scores = [
        max((2 * len(rows & found) / (len(rows) + len(found)) for found in retrieved), default=0)
        for rows in category_rows
        if len(rows) >= MIN_CATEGORY_SIZE
    ]
    if not scores:
        raise InputError(f"No category has {MIN_CATEGORY_SIZE} or more tagged datasets")
    return sum(scores) / len(scores)


def _count_reachable_datasets(hierarchy: Hierarchy, entry: Concept) -> int:
    children = _select_largest(hierarchy, hierarchy.get_children(entry), CHILD_COUNT)
    child_tags = (tag for child in children for tag in hierarchy.get_branch_tags(child))
    return len(hierarchy.build.get_rows([*entry.tags, *child_tags]))


def _count_assignments(concepts: Iterable[Concept]) -> int:
    return sum(concept.dataset_count for concept in concepts)
