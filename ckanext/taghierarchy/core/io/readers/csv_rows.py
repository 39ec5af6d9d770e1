"""The rows of delimited text, read within fixed limits."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import InputError
from ...messages import N_
from ...text.normalizer import collapse_whitespace
from ..cells import unescape_formula

#: Excel's column limit, and about twice its row limit, since a cell may have several lines.
MAX_COLUMNS = 16_384
MAX_LINES = 2_000_000
#: In characters.
MAX_ROW_LENGTH = 1_000_000

_LINE = re.compile(rf"[^\r\n]{{1,{MAX_ROW_LENGTH + 1}}}(?:\r\n?|\n)?|\r\n?|\n")


class CsvSyntaxError(InputError):
    """Invalid quoting, which a wrong delimiter also causes."""


class Row(NamedTuple):
    #: Where the row starts, counting from 1.
    line_number: int
    cells: list[str]

    def get_cell(self, index: int) -> str:
        """Return the trimmed text at `index`, or "" if the row is shorter."""
        return unescape_formula(self.cells[index]).strip() if index < len(self.cells) else ""

    def get_names(self, index: int) -> list[str]:
        """Return the lines of the cell at `index` that are not blank."""
        return list(filter(None, map(collapse_whitespace, self.get_cell(index).splitlines())))

    def has_text_from(self, index: int) -> bool:
        """Return whether a cell at `index` or after it is not blank."""
        return bool("".join(self.cells[index:]).strip())


def check_line_count(text: str) -> None:
    """Raise an `InputError` if `text` has more than `MAX_LINES` lines."""
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LINES:
        raise InputError(N_("The file has more than {limit:,} lines"), limit=MAX_LINES)


def iter_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Yield each row of `text` that is not blank."""
    line_number, row_length = 1, 0

    def iter_lines() -> Iterator[str]:
        nonlocal row_length
        for match in _LINE.finditer(text):
            row_length += len(line := match[0])
            if row_length > MAX_ROW_LENGTH:
                message = N_("The row on line {line} is longer than {limit:,} characters")
                raise InputError(message, line=line_number, limit=MAX_ROW_LENGTH)
            yield line

    reader = csv.reader(iter_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                message = N_("Line {line} has more than {limit:,} columns")
                raise InputError(message, line=line_number, limit=MAX_COLUMNS)
            if (row := Row(line_number, cells)).has_text_from(0):
                yield row
            line_number, row_length = reader.line_num + 1, 0
    except csv.Error as error:
        message = N_(
            "Line {line} is not valid CSV. Check its quotation marks, and that no cell is longer"
            " than {limit:,} characters."
        )
        raise CsvSyntaxError(message, line=line_number, limit=csv.field_size_limit()) from error
