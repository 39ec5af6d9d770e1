"""Escaping of spreadsheet cells against formula injection."""

import regex

# A spreadsheet set to another delimiter starts a new cell at a semicolon, a tab or a line end.
_CELL_START = r"(?<=^|[;\t\r\n])"
_FORMULA = r"""(?=[ "']*[-=+@－＝＋＠])"""
_UNESCAPED_FORMULA = regex.compile(_CELL_START + _FORMULA)
_ESCAPE_CHARACTER = regex.compile(f"{_CELL_START}'{_FORMULA}")


def escape_formula(text: str) -> str:
    """Insert an apostrophe at each position of `text` where a formula could start.

    >>> escape_formula("=1+1"), escape_formula("'s-Hertogenbosch")
    ("'=1+1", "'s-Hertogenbosch")
    """
    return _UNESCAPED_FORMULA.sub("'", text)


def unescape_formula(cell: str) -> str:
    """Remove the apostrophes that :func:`escape_formula` inserts."""
    return _ESCAPE_CHARACTER.sub("", cell) if "'" in cell else cell
