"""The concepts that were placed because of the datasets of a concept that is being moved."""

from collections.abc import Collection, Sequence

import numpy as np

from ..hierarchy.concepts import Concept, Hierarchy, traverse_breadth_first

#: A concept follows if the moved branches have at least this share of its branch's datasets.
MIN_SHARED_FRACTION = 0.75


def find_followers(
    hierarchy: Hierarchy, moved: Sequence[Concept], target: Concept, pinned: Collection[Concept]
) -> list[Concept]:
    """Return the highest concepts that follow `moved` out of a topic, on a move under `target`.

    A placement is learned from a concept's datasets, so a correction of the topic of those datasets
    applies to it too. Concepts in `pinned`, which rules have placed, stay with their branches.
    """
    kept = {target, *hierarchy.get_ancestors(target)}
    ancestors = {ancestor for concept in moved for ancestor in hierarchy.get_ancestors(concept)}
    former_topics = [c for c in hierarchy.topics if c in ancestors and c not in kept]
    if not former_topics or not any(c.topic or c.grouping_name for c in kept):
        return []
    is_moved = np.zeros(hierarchy.build.dataset_count, dtype=bool)
    is_moved[hierarchy.build.get_rows(t for c in moved for t in hierarchy.get_branch_tags(c))] = 1
    max_size = is_moved.sum() / MIN_SHARED_FRACTION
    skipped = {*moved, *traverse_breadth_first(moved, hierarchy.get_children), *pinned, *kept}
    followers: list[Concept] = []

    def visit_concept(concept: Concept) -> Collection[Concept]:
        """Record `concept` if it follows. Otherwise return the children to examine."""
        if concept in skipped:
            return ()
        if concept not in ancestors and 0 < hierarchy.branch_sizes[concept] <= max_size:
            rows = hierarchy.build.get_rows(hierarchy.get_branch_tags(concept))
            if is_moved[rows].mean() >= MIN_SHARED_FRACTION:
                followers.append(concept)
                return ()
        return hierarchy.get_children(concept)

    traverse_breadth_first(former_topics, visit_concept)
    return followers
