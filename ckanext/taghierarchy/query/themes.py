"""Themes: the topics or, in a hierarchy without topics, the learned groups of top concepts."""

from typing import NamedTuple

from ..core.hierarchy.concepts import Concept
from .levels import get_sorted_children
from .visibility import HierarchyView, VisibleConcept

#: A learned theme is titled by this many of its largest visible concepts.
TITLE_CONCEPT_COUNT = 3


class VisibleTheme(NamedTuple):
    name: str
    display_name: str
    #: The largest branch first.
    members: list[Concept]
    topic: VisibleConcept | None = None


def get_visible_themes(view: HierarchyView, prefetch_count: int = 0) -> list[VisibleTheme]:
    """Return the themes with visible datasets, and prefetch each one's first members."""
    hierarchy = view.hierarchy
    if not hierarchy.topics:
        count = max(prefetch_count, TITLE_CONCEPT_COUNT)
        view.get_visible_concepts(
            c for members in hierarchy.themes.values() for c in members[:count]
        )
        themes = (_make_learned_theme(view, members) for members in hierarchy.themes.values())
        return [theme for theme in themes if theme]
    members = (c for t in hierarchy.topics for c in get_sorted_children(view, t)[:prefetch_count])
    view.get_visible_concepts([*hierarchy.topics, *members])
    topics = sorted(view.get_visible_concepts(hierarchy.topics), key=lambda topic: -topic.count)
    return [_make_topic_theme(view, topic) for topic in topics if topic.count]


def find_theme(view: HierarchyView, name: str) -> VisibleTheme | None:
    """Return the theme with this title or, for a topic, with this id or name in any language."""
    if view.hierarchy.topics:
        topic = view.get_visible_concept(view.hierarchy.find_concept(name))
        return _make_topic_theme(view, topic) if topic and topic.concept.topic else None
    if members := view.hierarchy.themes.get(name):
        return _make_learned_theme(view, members)
    return next((theme for theme in get_visible_themes(view) if theme.name == name), None)


def _make_topic_theme(view: HierarchyView, topic: VisibleConcept) -> VisibleTheme:
    members = get_sorted_children(view, topic.concept)
    return VisibleTheme(topic.name, topic.display_name, members, topic)


def _make_learned_theme(view: HierarchyView, members: list[Concept]) -> VisibleTheme | None:
    """Title the theme at request time, since its stored title may hold hidden words."""
    largest = view.replace_hidden_by_children(members[:TITLE_CONCEPT_COUNT])[:TITLE_CONCEPT_COUNT]
    if not largest:
        return None
    name = ", ".join(visible.name.strip() for visible in largest)
    return VisibleTheme(name, ", ".join(visible.display_name for visible in largest), members)
