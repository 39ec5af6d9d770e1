"""An RDF/XML parser that opens no external resource, and takes time linear in its input."""

import io
from typing import Any
from xml import sax
from xml.parsers import expat

from rdflib import RDF, Graph
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler

from ...errors import InputError
from ...messages import N_
from ..files import MAX_BYTES

#: Each level can lengthen the base URI of those inside it.
MAX_ELEMENT_DEPTH = 1000

_PARSE_TYPE_ATTRIBUTES = ((str(RDF), "parseType"), (None, "parseType"))


def parse_rdf_xml(text: str, graph: Graph, base_uri: str) -> None:
    """Add the triples of `text` to `graph`. An XML literal is reduced to its text."""
    source = sax.InputSource()
    source.setPublicId(base_uri)
    source.setCharacterStream(io.StringIO(text))
    parser = sax.make_parser()
    parser.setFeature(sax.handler.feature_namespaces, True)
    handler = _PlainTextHandler(graph)
    parser.setContentHandler(handler)
    try:
        _check_declarations(text)
        parser.parse(source)
    except expat.ExpatError as error:
        raise make_syntax_error("RDF/XML", error.lineno) from error
    except (sax.SAXException, ParserError) as error:
        raise make_syntax_error("RDF/XML", handler.locator.getLineNumber()) from error


def make_syntax_error(syntax_name: str, line_number: int | None) -> InputError:
    """Return an error without the parser's own message, which quotes raw bytes."""
    if line_number is None:
        return InputError(N_("The file is not valid {syntax}"), syntax=syntax_name)
    message = N_("The file is not valid {syntax}. Check line {line}.")
    return InputError(message, syntax=syntax_name, line=line_number)


class _PlainTextHandler(RDFXMLHandler):
    """Passes the text of each element to rdflib in one piece, without the markup of XML literals.

    rdflib concatenates text chunk by chunk, parses an XML literal again after each chunk, and
    copies all namespace prefixes for each declaration. All three take quadratic time.
    """

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._chunks: list[str] = []
        #: The number of open elements from the enclosing XML literal's property inwards.
        self._literal_depth = 0

    def startPrefixMapping(self, prefix: str | None, namespace: str) -> None:
        """Ignore the prefix, which only serializing an XML literal needs."""

    def endPrefixMapping(self, prefix: str | None) -> None:
        """Ignore the prefix."""

    def characters(self, content: str) -> None:
        self._chunks.append(content)

    def startElementNS(self, name: Any, qname: Any, attrs: Any) -> None:
        if self._literal_depth:
            self._literal_depth += 1
            return
        if len(self.stack) > MAX_ELEMENT_DEPTH:
            message = N_("The file nests XML elements more than {limit} deep")
            raise InputError(message, limit=MAX_ELEMENT_DEPTH)
        self._chunks.clear()
        attributes: Any = dict(attrs.items())
        for key in _PARSE_TYPE_ATTRIBUTES:
            if attributes.get(key) not in (None, "Resource", "Collection"):
                del attributes[key]
                self._literal_depth = 1
        super().startElementNS(name, qname, attributes)

    def endElementNS(self, name: Any, qname: Any) -> None:
        self._literal_depth = max(self._literal_depth - 1, 0)
        if not self._literal_depth:
            super().characters("".join(self._chunks))
            self._chunks.clear()
            super().endElementNS(name, qname)


def _check_declarations(text: str) -> None:
    """Allow only the entities that ontology editors write: short abbreviations of namespaces."""
    reference_count = text.count("&")

    def refuse_declaration(*_: object) -> None:
        message = N_("The file declares XML entities that are external, nested or too large")
        raise InputError(message)

    def check_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if (
            is_parameter
            or value is None
            or "&" in value
            or len(value) * reference_count > MAX_BYTES
        ):
            refuse_declaration()

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = check_entity
    # A default attribute is copied into every element, so it expands like an entity.
    parser.AttlistDeclHandler = refuse_declaration
    parser.Parse(text, True)
