"""The hierarchy as JSON."""

import json
from typing import Any

from ...hierarchy.concepts import Concept, Hierarchy
from .common import ExportOptions, describe_parent_links, list_concepts


def write_json(hierarchy: Hierarchy, options: ExportOptions) -> str:
    concepts = [_describe_concept(hierarchy, c, options) for c in list_concepts(hierarchy)]
    themes = [
        {"name": name, "concepts": [concept.name for concept in members]}
        for name, members in hierarchy.themes.items()
    ]
    return f'{{"concepts": {_format_records(concepts)}, "themes": {_format_records(themes)}}}\n'


def _describe_concept(
    hierarchy: Hierarchy, concept: Concept, options: ExportOptions
) -> dict[str, Any]:
    return {
        "name": concept.name,
        **({"topic": concept.topic.id} if concept.topic else {}),
        "tags": concept.tags,
        "datasets": concept.dataset_count,
        "broader": [parent.name for parent in hierarchy.get_parents(concept)],
        "links": describe_parent_links(hierarchy, concept, options),
        "labels": concept.labels,
    }


def _format_records(records: list[dict[str, Any]]) -> str:
    """Return a JSON list with one record per line, for grep and diff."""
    return "[" + ",".join(f"\n{json.dumps(r, ensure_ascii=False)}" for r in records) + "\n]"
