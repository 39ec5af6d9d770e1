"""The differences between two hierarchies, as text for an administrator."""

from typing import TypedDict

from .concepts import Concept, Hierarchy

#: The number of items that a summary lists.
MAX_EXAMPLES = 30


class ItemSummary(TypedDict):
    count: int
    examples: list[str]


def summarize_items(items: list[str], limit: int | None = MAX_EXAMPLES) -> ItemSummary:
    """Return the number of `items` and the first `limit` of them, or all if `limit` is None."""
    return {"count": len(items), "examples": items[:limit]}


def diff_hierarchies(
    old: Hierarchy, new: Hierarchy, limit: int | None = MAX_EXAMPLES
) -> dict[str, ItemSummary]:
    """Summarize each kind of change from `old` to `new`, with `limit` examples of each."""
    old_tags, new_tags = old.build.tag_counts, new.build.tag_counts
    changes = {
        "tags_added": [tag for tag in new_tags if tag not in old_tags],
        "tags_removed": [tag for tag in old_tags if tag not in new_tags],
        "links_added": _list_links_missing_from(old, new),
        "links_removed": _list_links_missing_from(new, old),
        "merges": _list_merges(old, new),
        "separations": _list_merges(new, old, " ≠ "),
        "renames": _list_renames(old, new),
        "exclusions": sorted(new.excluded_tags - old.excluded_tags),
        "inclusions": sorted(new_tags.keys() & old.excluded_tags - new.excluded_tags),
        "groupings_removed": [
            c.name for c in old.concepts if (c.grouping_name or c.topic) and not _match(c, new)
        ],
        "groupings": [c.name for c in new.concepts if c.grouping_name and not _match(c, old)],
    }
    return {kind: summarize_items(items, limit) for kind, items in changes.items()}


def _match(concept: Concept, hierarchy: Hierarchy) -> Concept | None:
    return hierarchy.find_concept(concept.reference)


def _list_links_missing_from(hierarchy: Hierarchy, source: Hierarchy) -> list[str]:
    links = set(hierarchy.get_links())
    matches = {concept: _match(concept, hierarchy) for concept in source.concepts}
    return [
        f"{broader.name} → {narrower.name}"
        for broader, narrower in source.get_links()
        if (matches[broader], matches[narrower]) not in links
    ]


def _list_merges(split: Hierarchy, merged: Hierarchy, separator: str = " = ") -> list[str]:
    """List the concepts of `merged` that combine several concepts of `split`."""
    parts_by_concept = {
        concept: dict.fromkeys(filter(None, map(split.concept_by_tag.get, concept.tags)))
        for concept in merged.concepts
    }
    for part in split.concepts:
        if not part.tags and (concept := _match(part, merged)):
            parts_by_concept[concept][part] = None
    return [
        separator.join(c.name for c in parts)
        for parts in parts_by_concept.values()
        if len(parts) > 1
    ]


def _list_renames(old: Hierarchy, new: Hierarchy) -> list[str]:
    return [
        f"{previous.name} ⇒ {concept.name}"
        for concept in new.concepts
        if (previous := _match(concept, old)) and previous.name != concept.name
        if concept.is_named_by_rule or previous.is_named_by_rule
    ]
