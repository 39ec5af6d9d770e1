"""The hierarchy as one self-contained HTML page without scripts."""

from graphlib import TopologicalSorter
from importlib.resources import files

import jinja2

from ...hierarchy.concepts import Concept, Hierarchy
from ...messages import N_
from .common import ExportOptions, list_spellings

#: Browsers flatten elements that are nested more than a few hundred deep.
MAX_NESTING = 40

_MESSAGES = {
    "summary": N_("Concepts: {concepts}. Links: {links}. Longest chain of links: {depth}."),
    "legend": N_(
        "A number counts the datasets in a branch. The words beside it are typical of their"
        " titles and descriptions. An arrow leads to a concept that is listed elsewhere."
    ),
    "empty": N_("No hierarchy was found. The datasets may have too few tags."),
    "topics": N_("Topics"),
    "themes": N_("Themes"),
    "branches": N_("Other branches"),
    "unlinked": N_("Other tags"),
    "continued": N_("Deep branches, continued"),
    "concepts": N_("Concepts: {count}"),
    "datasets": N_("datasets"),
    "spellings": N_("Also tagged:"),
}


def write_html(hierarchy: Hierarchy, options: ExportOptions) -> str:
    source = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    roots = [root for root in hierarchy.roots if not root.topic or hierarchy.branch_sizes[root]]
    topics = [root for root in roots if hierarchy.topics and (root.topic or root.grouping_name)]
    themes = {} if hierarchy.topics else hierarchy.themes
    listed = {*topics, *(concept for members in themes.values() for concept in members)}
    others = [root for root in roots if root not in listed]
    primary_parents, continued = _select_primary_parents(hierarchy)
    return template.render(
        options=options,
        messages={name: options.translate(text) for name, text in _MESSAGES.items()},
        hierarchy=hierarchy,
        topics=topics,
        themes=themes,
        sections={
            "branches": [root for root in others if hierarchy.get_children(root)],
            "unlinked": [root for root in others if not hierarchy.get_children(root)],
            "continued": continued,
        },
        primary_parents=primary_parents,
        anchors={concept: f"c{i}" for i, concept in enumerate(hierarchy.concepts)},
        list_spellings=list_spellings,
        format_number="{:,}".format,
    )


def _select_primary_parents(hierarchy: Hierarchy) -> tuple[dict[Concept, Concept], list[Concept]]:
    """Return the parent under which each concept is listed, and the concepts too deep to nest.

    A concept is listed once, under its most confident link, and its other parents link to it.
    Repeating it under each would make the page size exponential in the depth.
    """
    primary_parents: dict[Concept, Concept] = {}
    continued: list[Concept] = []
    depths: dict[Concept, int] = {}
    for concept in TopologicalSorter(hierarchy.parents).static_order():
        if links := hierarchy.get_parents(concept):
            parent = max(links, key=lambda parent: links[parent].confidence)
            depths[concept] = depths.get(parent, 0) + 1
            if depths[concept] % MAX_NESTING:
                primary_parents[concept] = parent
            else:
                continued.append(concept)
    return primary_parents, continued
