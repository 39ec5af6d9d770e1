"""Read the hierarchy as an anonymous visitor may see it."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from ckan import model
from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ...adapters.solr import make_any_of_clause
from ...core.hierarchy.concepts import Concept
from ...core.hierarchy.reasons import Reason
from ...core.text.normalizer import collapse_whitespace
from ...query.levels import get_sorted_children
from ...query.matching import search_concepts
from ...query.themes import VisibleTheme, find_theme, get_visible_themes
from ...query.types import ConceptDict
from ...query.visibility import MAX_SPELLINGS, HierarchyView, VisibleConcept
from ...snapshot import get_snapshot
from .. import schema
from ..types.browse import (
    ConceptMatchDict,
    ConceptShowReply,
    LinkedConceptDict,
    TagCountDict,
    TagPlaceDict,
    ThemeDict,
    TopConceptsReply,
)
from .base import define_action, paginate_items

SAMPLE_DATASET_COUNT = 5
#: `tag_places` describes this many tags, each with this many narrower concepts.
MAX_PLACED_TAGS, MAX_NARROWER_PER_TAG = 20, 5


@tk.side_effect_free
@define_action(schema.make_top_concepts_schema)
def taghierarchy_top_concepts(context: Context, data: DataDict) -> TopConceptsReply:
    """List the concepts that have no broader one: topics first, then the largest branch first.

    :param theme: list the concepts of this theme instead: a topic's id or name (optional)
    :param limit: 50 by default, 200 at most
    :param offset: the ``next_offset`` of the previous page
    :returns: ``concepts``, ``next_offset`` and the requested ``theme``
    """
    view = HierarchyView.for_public(get_snapshot())
    theme = find_theme(view, data["theme"]) if data["theme"] else None
    if data["theme"] and not theme:
        raise tk.ObjectNotFound(tk._("Theme not found"))
    concepts, next_offset = paginate_items(theme.members if theme else view.hierarchy.roots, data)
    return {
        "theme": {"name": theme.name, "display_name": theme.display_name} if theme else None,
        "concepts": _list_concepts(view, concepts),
        "next_offset": next_offset,
    }


@tk.side_effect_free
@define_action(schema.make_theme_list_schema)
def taghierarchy_theme_list(context: Context, data: DataDict) -> list[ThemeDict]:
    """List the topics, the largest first. Without topics, list learned groups of top concepts.

    :param limit: the number of concepts for each theme; 6 by default, 20 at most
    :returns: themes with ``name``, ``display_name``, ``concepts`` and ``has_more``, and for
        topics ``topic``, ``description`` and ``count``
    """
    view = HierarchyView.for_public(get_snapshot())
    themes = get_visible_themes(view, data["limit"])
    return [_describe_theme(view, theme, data["limit"]) for theme in themes]


@tk.side_effect_free
@define_action(schema.make_concept_show_schema)
def taghierarchy_concept_show(context: Context, data: DataDict) -> ConceptShowReply:
    """Show a concept with its spellings, and its broader and narrower concepts.

    :param name: any spelling of the concept, or a topic's id
    :param include_datasets: add a few of its datasets (optional)
    :param limit: the number of narrower concepts; 50 by default, 200 at most
    :param offset: the ``next_offset`` of the previous page
    :returns: the concept with ``tags``, ``path``, ``broader``, ``narrower`` and ``next_offset``
    """
    view = HierarchyView.for_public(get_snapshot())
    if not (visible := view.find_requested_concept(data["name"])):
        raise tk.ObjectNotFound(tk._("Concept not found"))
    concept, hierarchy = visible.concept, view.hierarchy
    page, next_offset = paginate_items(get_sorted_children(view, concept), data)
    ancestors = [*hierarchy.get_parents(concept), *hierarchy.get_primary_ancestors(concept)]
    view.get_visible_concepts([*page, *ancestors])
    parents, children = view.get_visible_parents(concept), view.replace_hidden_by_children(page)
    tag_counts = view.get_tag_counts(concept.tags[:MAX_SPELLINGS])
    reply: ConceptShowReply = {
        **view.to_dict(visible),
        "tags": [{"name": tag, "count": count} for tag, count in tag_counts.items()],
        "spellings": _count_spellings(view, tag_counts),
        "path": [view.to_dict(ancestor) for ancestor in view.get_visible_path(concept)],
        "broader": [_describe_link(view, parent, visible, parent) for parent in parents],
        "narrower": [_describe_link(view, visible, child, child) for child in children],
        "next_offset": next_offset,
    }
    if data["include_datasets"]:
        is_branch = concept.topic or not tag_counts
        tags = hierarchy.get_branch_tags(concept) if is_branch else concept.tags
        reply["datasets"] = _sample_datasets(view, tags)
    return reply


@tk.side_effect_free
@define_action(schema.make_concept_search_schema)
def taghierarchy_concept_search(context: Context, data: DataDict) -> list[ConceptMatchDict]:
    """Find concepts by spelling, an exact match first, then by typo correction and by meaning.

    :param q: the text; width, case, accents and kana type are ignored
    :param limit: 30 by default, 200 at most
    :param offset: the number of matches to skip; 1,000 at most
    :returns: concepts with their ``path``, the kind of ``match`` and a ``match_reason``
    """
    view = HierarchyView.for_public(get_snapshot())
    items = search_concepts(view, data["q"], data["offset"] + data["limit"])[data["offset"] :]
    concepts = [item.concept for item in items]
    ancestors = (a for c in concepts for a in view.hierarchy.get_primary_ancestors(c))
    view.get_visible_concepts([*concepts, *ancestors])
    return [
        {
            **view.to_dict(visible),
            "path": [view.to_dict(ancestor) for ancestor in view.get_visible_path(item.concept)],
            "match": item.match.kind,
            "match_reason": item.format_reason(),
        }
        for item in items
        if (visible := view.get_visible_concept(item.concept))
    ]


@tk.side_effect_free
@define_action(schema.make_tag_places_schema)
def taghierarchy_tag_places(context: Context, data: DataDict) -> list[TagPlaceDict]:
    """Locate a dataset's tags in the hierarchy, those under a topic first.

    Tags without links are left out, and so are those on the path to another.

    :param tags: a list of tag names, or a comma-separated string
    :returns: concepts with their ``path`` from the top and their first ``narrower`` concepts
    """
    view = HierarchyView.for_public(get_snapshot(), with_counts=False)
    hierarchy = view.hierarchy
    concepts = filter(None, map(hierarchy.find_concept, data["tags"]))
    paths = {
        c: [c, *hierarchy.get_primary_ancestors(c)] for c in concepts if hierarchy.is_linked(c)
    }
    ancestors = {ancestor for path in paths.values() for ancestor in path[1:]}
    lowest = sorted((c for c in paths if c not in ancestors), key=lambda c: not paths[c][-1].topic)
    children = {
        concept: list(islice(hierarchy.get_children(concept), MAX_NARROWER_PER_TAG))
        for concept in lowest[:MAX_PLACED_TAGS]
    }
    view.get_visible_concepts(n for c in children for n in (*paths[c], *children[c]))
    places: list[TagPlaceDict] = [
        {
            **visible.get_names(),
            "path": [ancestor.get_names() for ancestor in view.get_visible_path(visible.concept)],
            "narrower": [
                c.get_names() for c in view.get_visible_concepts(children[visible.concept])
            ],
        }
        for visible in view.get_visible_concepts(children)
    ]
    return [place for place in places if place["path"] or place["narrower"]]


def _list_concepts(view: HierarchyView, concepts: Sequence[Concept]) -> list[ConceptDict]:
    visible_concepts = view.replace_hidden_by_children(concepts)
    return [view.to_dict(v) for v in visible_concepts if v.count or not v.concept.topic]


def _count_spellings(view: HierarchyView, tags: Iterable[str]) -> list[TagCountDict]:
    """Count the datasets of `tags`, combining the tags that differ only in whitespace."""
    groups: dict[str, list[str]] = {}
    for tag in tags:
        groups.setdefault(collapse_whitespace(tag), []).append(tag)
    queries = {name: view.make_tag_query(*group) for name, group in groups.items()}
    view.prefetch_counts(queries.values())
    return [{"name": name, "count": view.get_count(query)} for name, query in queries.items()]


def _describe_theme(view: HierarchyView, theme: VisibleTheme, limit: int) -> ThemeDict:
    topic = view.to_dict(theme.topic) if theme.topic else None
    return {
        "name": theme.name,
        "display_name": theme.display_name,
        "topic": topic["topic"] if topic else None,
        "reference": topic["reference"] if topic else theme.name,
        "description": topic["description"] if topic else "",
        "count": topic["count"] if topic else None,
        "concepts": _list_concepts(view, theme.members[:limit]),
        "has_more": len(theme.members) > limit,
    }


def _describe_link(
    view: HierarchyView, broader: VisibleConcept, narrower: VisibleConcept, listed: VisibleConcept
) -> LinkedConceptDict:
    """Return `listed`, which is one end of the link, with the link's confidence and reason."""
    link = view.hierarchy.get_parents(narrower.concept).get(broader.concept)
    reason = view.redaction.get_reason(link) if link else Reason("through")
    names = (v.display_name if v.concept.topic else v.name.strip() for v in (broader, narrower))
    return {
        **view.to_dict(listed),
        "confidence": round(link.confidence, 2) if link else None,
        "reason": reason.format_message(next(names), next(names), tk._),
        "by_rule": reason.kind == "rule",
    }


def _sample_datasets(view: HierarchyView, tags: Sequence[str]) -> list[dict[str, Any]]:
    """Return the last modified public datasets with any of `tags`, whoever the user is."""
    filters = [*view.access_filters, make_any_of_clause("tags", tags)]
    reply = tk.get_action("package_search")(
        {"user": "", "auth_user_obj": model.AnonymousUser(), "ignore_auth": True},
        {"fq_list": filters, "rows": SAMPLE_DATASET_COUNT, "sort": "metadata_modified desc"},
    )
    fields = "name", "type", "title", "title_translated"
    return [
        {field: dataset[field] for field in fields if field in dataset}
        for dataset in reply["results"]
    ]
