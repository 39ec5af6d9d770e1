"""Rules from a table or a SKOS thesaurus."""

from dataclasses import replace

from ...errors import InputError
from ...messages import N_
from ..files import (
    ARCHIVE_EXTENSIONS,
    WORKBOOK_EXTENSIONS,
    check_rule_count,
    decode_text,
    get_extension,
)
from .results import LineError, ParsedRules, ReadOptions
from .table import read_table
from .thesaurus import RDF_SYNTAXES, detect_rdf_syntax, read_thesaurus

__all__ = ["ParsedRules", "ReadOptions", "read_rules"]

#: A file with another extension is read as a table, unless it starts like Turtle or RDF/XML.
EXTENSIONS = (".csv", ".tsv", ".txt", *RDF_SYNTAXES)

_UNSUPPORTED_TYPES = {
    **dict.fromkeys(
        (".gz", *ARCHIVE_EXTENSIONS),
        N_("The file is a compressed archive ({extension}). Extract it, and use the file inside."),
    ),
    **dict.fromkeys(WORKBOOK_EXTENSIONS, N_("The file is a workbook. Save it as CSV.")),
    **dict.fromkeys(
        (".jsonld", ".json"),
        N_("The file is JSON or JSON-LD. Convert the thesaurus to Turtle or RDF/XML."),
    ),
}


def read_rules(data: bytes, filename: str, options: ReadOptions | None = None) -> ParsedRules:
    """Parse `data`, the content of the file `filename`, or raise an `InputError`.

    Each returned rule is valid, but together they may form cycles.

    >>> read_rules(b"broader,narrower\\nenergy,wind\\n", "links.csv").rules
    {Rule(kind='link', subject='energy', object='wind'): 2}
    """
    options = options or ReadOptions()
    extension = get_extension(filename)
    if extension in _UNSUPPORTED_TYPES:
        raise InputError(_UNSUPPORTED_TYPES[extension], extension=extension)
    text = decode_text(data, options.encoding)
    if not text.strip():
        raise InputError(N_("The file is empty"))
    syntax = detect_rdf_syntax(text, extension)
    parsed = read_thesaurus(text, syntax, options) if syntax else read_table(text, options)
    parsed = _drop_invalid_rules(parsed)
    if not any(rule.kind == "link" for rule in parsed.rules):
        parsed.problems.append(InputError(N_("The file gives no broader or narrower link")))
    return parsed


def _drop_invalid_rules(parsed: ParsedRules) -> ParsedRules:
    """Report the rules that cannot be stored, and drop those that repeat one in another case."""
    check_rule_count(len(parsed.rules))
    valid_rules, seen_keys, problems = {}, set(), list(parsed.problems)
    for rule, line_number in parsed.rules.items():
        try:
            rule.validate()
        except InputError as error:
            problems.append(LineError(line_number, error) if line_number else error)
            continue
        if (key := rule.conflict_key) not in seen_keys:
            seen_keys.add(key)
            valid_rules[rule] = line_number
    return replace(parsed, rules=valid_rules, problems=problems)
