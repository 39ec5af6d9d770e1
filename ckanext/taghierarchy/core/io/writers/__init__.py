"""The export formats of a hierarchy.

A writer reads only concepts, their links' reasons and themes. The build, and the keys in a link,
still name tags that are hidden from the public.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...hierarchy.concepts import Hierarchy
from ...messages import N_
from .common import ExportOptions
from .csv_writer import write_csv
from .html_writer import write_html
from .json_writer import write_json
from .skos_writer import write_skos

DEFAULT_BASE_URI = "https://example.org/tags/"
DEFAULT_TITLE = N_("Tag hierarchy")


class ExportFormat(NamedTuple):
    media_type: str
    #: Without the dot.
    extension: str
    write: Callable[[Hierarchy, ExportOptions], str]


FORMATS = {
    "json": ExportFormat("application/json", "json", write_json),
    "skos": ExportFormat("text/turtle", "ttl", write_skos),
    "csv": ExportFormat("text/csv", "csv", write_csv),
    "html": ExportFormat("text/html", "html", write_html),
}


def export_hierarchy(
    hierarchy: Hierarchy,
    format: str,
    base_uri: str = DEFAULT_BASE_URI,
    title: str = "",
    language: str = "en",
    translate: Callable[[str], str] = str,
) -> str:
    """Return `hierarchy` in a key of `FORMATS`, to be saved as UTF-8 with unchanged line ends."""
    options = ExportOptions(base_uri, title or translate(DEFAULT_TITLE), language, translate)
    return FORMATS[format].write(hierarchy, options)
