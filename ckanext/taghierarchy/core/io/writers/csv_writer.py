"""The hierarchy as CSV: a row for each link, and one for each root."""

import csv
import io

from ...hierarchy.concepts import Hierarchy
from ...text.normalizer import collapse_whitespace
from ..cells import escape_formula
from .common import ExportOptions, describe_parent_links, list_concepts

COLUMNS = ("broader", "narrower", "tags", "datasets", "labels", "theme", "confidence", "reason")


def write_csv(hierarchy: Hierarchy, options: ExportOptions) -> str:
    theme_by_concept = {c: name for name, members in hierarchy.themes.items() for c in members}
    output = io.StringIO()
    # Without a byte order mark, Excel reads the file in the system's legacy encoding.
    output.write("\N{BYTE ORDER MARK}")
    writer = csv.DictWriter(output, COLUMNS)
    writer.writeheader()
    for concept in list_concepts(hierarchy):
        cells = {
            "narrower": concept.name,
            "tags": "\n".join(dict.fromkeys(map(collapse_whitespace, concept.tags))),
            "datasets": concept.dataset_count,
            "labels": "\n".join(concept.labels),
            "theme": theme_by_concept.get(concept, ""),
        }
        links = describe_parent_links(hierarchy, concept, options)
        for row in [{**cells, **link} for link in links] or [cells]:
            writer.writerow({column: escape_formula(str(value)) for column, value in row.items()})
    return output.getvalue()
