"""The hierarchy as a SKOS concept scheme, in Turtle.

The text is written directly: rdflib takes many times as long, and reorders the concepts.
"""

import json
from collections.abc import Iterable
from urllib.parse import quote

from ...hierarchy.concepts import Concept, Hierarchy
from ...text.normalizer import collapse_whitespace
from .common import ExportOptions, list_concepts, list_spellings

_PREFIXES = """\
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
_URI_RESERVED_CHARACTERS = ":/?#[]@!$&'()*+,;=%"


def write_skos(hierarchy: Hierarchy, options: ExportOptions) -> str:
    base = quote(options.base_uri, safe=_URI_RESERVED_CHARACTERS)
    scheme, concepts = f"<{base}>", list_concepts(hierarchy)
    uris = {concept: f"<{base}{_get_identifier(hierarchy, concept)}>" for concept in concepts}

    def format_concept(concept: Concept) -> str:
        name, *alternatives = _format_literals(list_spellings(concept))
        definition = concept.topic.get_description(options.language) if concept.topic else ""
        parents = hierarchy.get_parents(concept)
        properties = {
            "skos:prefLabel": [name],
            "skos:altLabel": alternatives,
            "skos:definition": _format_literals([definition] if definition else []),
            "skos:scopeNote": _format_literals(concept.labels),
            "skos:inScheme": [scheme],
            "skos:topConceptOf": [] if parents else [scheme],
            "skos:broader": [uris[parent] for parent in parents],
            "skos:narrower": [uris[child] for child in hierarchy.get_children(concept)],
        }
        return _format_resource(uris[concept], "skos:Concept", properties)

    def format_theme(name: str, members: list[Concept]) -> str:
        properties = {
            "skos:prefLabel": _format_literals([name]),
            "skos:member": [uris[member] for member in members],
        }
        # A blank node, since a theme's members change with each build.
        return _format_resource("[]", "skos:Collection", properties)

    scheme_properties = {
        "dcterms:title": _format_literals([options.title]),
        "skos:prefLabel": _format_literals([options.title]),
        "skos:hasTopConcept": [uris[c] for c in concepts if not hierarchy.get_parents(c)],
    }
    return "\n".join(
        [
            _PREFIXES,
            _format_resource(scheme, "skos:ConceptScheme", scheme_properties),
            *map(format_concept, concepts),
            *(format_theme(*theme) for theme in hierarchy.themes.items()),
        ]
    )


def _get_identifier(hierarchy: Hierarchy, concept: Concept) -> str:
    """Return a topic's id or the shortest spelling, which renaming and usage do not affect."""
    names = concept.tags if concept.tags and not concept.topic else [concept.reference]
    shortest = min(map(hierarchy.build.get_key, names), key=lambda key: (len(key), key))
    return quote(shortest, safe="", errors="replace")


def _format_literals(texts: Iterable[str]) -> list[str]:
    """Return distinct Turtle string literals. JSON's string syntax is a subset of Turtle's."""
    distinct = dict.fromkeys(map(collapse_whitespace, texts))
    return [json.dumps(text, ensure_ascii=False) for text in distinct]


def _format_resource(subject: str, rdf_type: str, properties: dict[str, list[str]]) -> str:
    separator = ",\n        "
    lines = [
        f"    {name} {separator.join(values)}" for name, values in properties.items() if values
    ]
    return " ;\n".join([f"{subject} a {rdf_type}", *lines]) + " .\n"
