"""Which datasets the hierarchy reaches."""

from collections.abc import Iterable

from ..hierarchy.build import Build
from ..hierarchy.concepts import Hierarchy

#: A catalogue in which a smaller fraction of the datasets has a tag is sparsely tagged.
MIN_TAGGED_FRACTION = 0.25


def count_tagged_datasets(build: Build) -> int:
    return len(build.get_rows(build.tags))


def is_sparsely_tagged(build: Build) -> bool:
    return count_tagged_datasets(build) < MIN_TAGGED_FRACTION * build.dataset_count


class Coverage:
    """Tests whether the tags of a dataset reach a topic, or are any if there are no topics."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._has_topics = bool(hierarchy.topics)
        self._topic_tags = {t for c in hierarchy.topics for t in hierarchy.get_branch_tags(c)}

    def is_covered(self, tags: Iterable[str]) -> bool:
        if self._has_topics:
            return not self._topic_tags.isdisjoint(tags)
        return any(map(str.strip, tags))
