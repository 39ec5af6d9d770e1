"""Remove from a build what it derived from datasets that are no longer public."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .build import DEFAULT_MIN_CONFIDENCE, Build, Link, Merge
from .reasons import Reason

Relation = TypeVar("Relation", Link, Merge)


def redact_datasets(build: Build, dataset_keys: Collection[str]) -> Build:
    """Return `build` without the datasets that have these keys. Unknown keys are ignored.

    Their rows are removed, so tag counts are exact and a tag on no other dataset is excluded on
    assembly. Labels and figures that they contributed to are removed as by `redact_tags`.
    """
    is_removed = np.fromiter(map(set(dataset_keys).__contains__, build.dataset_keys), bool)
    if not is_removed.any():
        return build
    rows_by_tag = build.rows_by_tag.compress(~is_removed[build.rows_by_tag.items])
    changed = np.flatnonzero(rows_by_tag.get_sizes() != build.rows_by_tag.get_sizes())
    return replace(redact_tags(build, [build.tags[i] for i in changed]), rows_by_tag=rows_by_tag)


def redact_tags(build: Build, tags: Iterable[str]) -> Build:
    """Return `build` without the labels and the reasons' figures of branches with any of `tags`."""
    affected = _find_containing_branches(build, map(build.get_key, tags))
    redacted = Reason("redacted")

    def redact_reasons(relations: list[Relation]) -> list[Relation]:
        return [
            relation._replace(reason=redacted)
            if relation.reason.numbers and not affected.isdisjoint(relation[:2])
            else relation
            for relation in relations
        ]

    learned = build.relations
    links, merges = redact_reasons(learned.links), redact_reasons(learned.merges)
    return replace(
        build,
        relations=replace(learned, links=links, merges=merges),
        labels={key: labels for key, labels in build.labels.items() if key not in affected},
    )


def _find_containing_branches(build: Build, keys: Iterable[str]) -> set[str]:
    """Return the keys of every concept whose branch held one of `keys` when it was labelled.

    Labels are computed without rules, at the default confidence.
    """
    containers = defaultdict(list)
    for link in build.relations.links:
        if link.confidence >= DEFAULT_MIN_CONFIDENCE:
            containers[link.narrower].append(link.broader)
    for first, second in build.iter_merged_keys():
        containers[first].append(second)
        containers[second].append(first)
    queue = list(set(keys))
    affected = set(queue)
    for key in queue:
        unvisited = set(containers.get(key, ())) - affected
        affected |= unvisited
        queue += unvisited
    return affected
