"""The SKOS statements of a Turtle or RDF/XML text, parsed without opening any other resource."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.store import Store

from ...errors import InputError
from ...messages import N_
from ...text.normalizer import collapse_whitespace
from ..files import check_rule_count
from .rdf_xml import make_syntax_error, parse_rdf_xml

MAX_LABELS = 400_000
#: A long prefix or base is copied into every URI that uses it.
MAX_URI_LENGTH = 4000

_SKOS_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_ISO_25964 = Namespace("http://purl.org/iso25964/skos-thes#")
#: For each label property, whether its value is a preferred label.
_LABEL_PROPERTIES = {
    vocabulary[name]: name == "prefLabel"
    for vocabulary in (SKOS, _SKOS_XL)
    for name in ("prefLabel", "altLabel", "hiddenLabel")
}
#: For each link property, whether its value is the broader concept, and whether it is transitive.
_LINK_PROPERTIES = {
    vocabulary[direction + suffix]: (direction == "broader", suffix == "Transitive")
    for vocabulary, suffixes in (
        (SKOS, ("", "Transitive")),
        (_ISO_25964, ("Generic", "Partitive", "Instantial")),
    )
    for suffix in suffixes
    for direction in ("broader", "narrower")
}
# Bound once, since attribute access on a namespace is slow and every triple is compared.
_TYPE, _CONCEPT, _RDFS_LABEL, _DEPRECATED = RDF.type, SKOS.Concept, RDFS.label, OWL.deprecated
_TOP_CONCEPT_OF, _HAS_TOP_CONCEPT = SKOS.topConceptOf, SKOS.hasTopConcept
_LITERAL_FORM = _SKOS_XL.literalForm
# Relative URIs would otherwise be resolved against the server's working directory.
_BASE_URI = "file:///"


class SkosStore(Store):
    """An rdflib store that keeps only concepts, labels and links, in the order of the file."""

    def __init__(self) -> None:
        super().__init__()
        self.concepts: set[str] = set()
        self.top_concepts: set[str] = set()
        self.deprecated: set[str] = set()
        self._direct_links: dict[tuple[str, str], None] = {}
        self._transitive_links: dict[tuple[str, str], None] = {}
        self._skos_labels: dict[str, list[tuple[Any, bool]]] = defaultdict(list)
        self._rdfs_labels: dict[str, list[tuple[Any, bool]]] = defaultdict(list)
        self._label_count = 0
        self._literal_forms: dict[Any, Literal] = {}

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = triple
        uri = _get_uri(subject)
        if predicate in _LABEL_PROPERTIES:
            self._skos_labels[uri].append((value, _LABEL_PROPERTIES[predicate]))
            self._label_count += 1
            if self._label_count > MAX_LABELS:
                raise InputError(N_("The file holds more than {limit} labels"), limit=MAX_LABELS)
        elif predicate in _LINK_PROPERTIES:
            self._add_link(uri, _get_uri(value), *_LINK_PROPERTIES[predicate])
        elif predicate == _TYPE and value == _CONCEPT:
            self.concepts.add(uri)
        elif predicate == _LITERAL_FORM:
            self._literal_forms[subject] = value
        elif predicate == _RDFS_LABEL:
            self._rdfs_labels[uri].append((value, True))
        elif predicate in (_TOP_CONCEPT_OF, _HAS_TOP_CONCEPT):
            self.top_concepts.add(uri if predicate == _TOP_CONCEPT_OF else _get_uri(value))
        elif predicate == _DEPRECATED and str(value).strip().lower() in ("true", "1"):
            self.deprecated.add(uri)

    def get_links(self) -> list[tuple[str, str]]:
        """Return (broader, narrower) URIs. Transitive links count only in place of direct ones."""
        has_direct_parent = {narrower for _, narrower in self._direct_links}
        fallback_links = (
            link for link in self._transitive_links if link[1] not in has_direct_parent
        )
        links = [*self._direct_links, *fallback_links]
        return [link for link in links if self.deprecated.isdisjoint(link)]

    def iter_labels(self) -> Iterator[tuple[str, str, str, bool]]:
        """Yield the concept URI, text, language tag and preferred flag of each label.

        `rdfs:label` is the preferred label of a concept that has no other.
        """
        for uri in self._skos_labels | self._rdfs_labels:
            if uri in self.deprecated or not (uri in self.concepts or uri in self.top_concepts):
                continue
            labels = self._skos_labels.get(uri, [])
            if not any(is_preferred for _, is_preferred in labels):
                labels = self._rdfs_labels.get(uri, []) + labels
            for label, is_preferred in labels:
                literal = self._literal_forms.get(label, label)
                if isinstance(literal, Literal) and (text := collapse_whitespace(literal)):
                    yield uri, text, literal.language or "", is_preferred

    def _add_link(self, uri: str, other: str, is_other_broader: bool, is_transitive: bool) -> None:
        links = self._transitive_links if is_transitive else self._direct_links
        links[(other, uri) if is_other_broader else (uri, other)] = None
        self.concepts.update((uri, other))
        check_rule_count(len(self._direct_links))


def parse_skos(text: str, syntax: str) -> SkosStore:
    """Parse `text`, whose `syntax` is "Turtle" or "RDF/XML"."""
    store = SkosStore()
    graph = Graph(store, bind_namespaces="none")
    try:
        if syntax == "Turtle":
            graph.parse(data=text, format="turtle", publicID=_BASE_URI)
        else:
            parse_rdf_xml(text, graph, _BASE_URI)
    except InputError:
        raise
    except BadSyntax as error:
        raise make_syntax_error(syntax, error.lines + 1) from error
    # rdflib raises many other types for bad syntax, including IndexError and AssertionError.
    except Exception as error:
        raise make_syntax_error(syntax, None) from error
    return store


def _get_uri(node: Any) -> str:
    if len(node) > MAX_URI_LENGTH:
        message = N_("The file has a URI that is longer than {limit:,} characters")
        raise InputError(message, limit=MAX_URI_LENGTH)
    return str(node)
