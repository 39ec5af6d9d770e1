"""Detection of a table's delimiter, its header row, and the role of each column."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import regex

from ...errors import InputError
from ...messages import N_
from ...text.normalizer import fold_text
from .csv_rows import CsvSyntaxError, Row, iter_rows

#: How many rows of titles or notes may precede the header.
MAX_TITLE_ROWS = 20
#: Longer cells are not compared with the headings.
MAX_HEADING_LENGTH = 40

_DELIMITERS = "\t,;"
_NOUN = "(?:tag|term|concept|keyword|category|topic|subject|タグ|語|用語|概念|カテゴリー?|分類)s?"
_NAME = "(?:name|label|title|(?:skos:)?preflabel|名|名称|名前|ラベル)"
_ID = "(?:id|code|uri|コード|番号)"
_BROADER = f"(?:(?:skos:)?broader|parent|bt|上位|親)(?:{_NOUN}|s)?"
#: Matched against a folded heading without its spaces, hyphens and underscores.
_HEADING_PATTERNS = {
    role: regex.compile(pattern)
    for role, pattern in {
        "broader": f"{_BROADER}{_NAME}?",
        "narrower": f"(?:(?:(?:skos:)?narrower|child|nt|下位|子)(?:{_NOUN}|s)?|sub{_NOUN}){_NAME}?",
        "broader_id": f"{_BROADER}{_ID}",
        "id": f"(?:{_NOUN})?{_ID}",
        # The columns of the plugin's own export.
        "tags": "tags",
        "datasets": "datasets",
        "term": f"{_NOUN}{_NAME}?|{_NAME}",
    }.items()
}
_LEVEL_HEADING = regex.compile(
    r"(?:level|tier|レベル|階層)(?P<level>[0-9]{1,2})|第(?P<level>[0-9]{1,2})階層"
    r"|(?P<size>[大中小細])(?:分類|項目)"
)
_JAPANESE_LEVELS = "大中小細"
_WORD_SEPARATOR = regex.compile("[ _-]")


@dataclass
class TableLayout:
    delimiter: str
    header: Row | None
    #: The index of the column for each role. `broader` and `narrower` are set unless `levels` is.
    columns: dict[str, int] = field(default_factory=dict)
    #: The indices of the level columns, the broadest first.
    levels: list[int] = field(default_factory=list)
    #: The role of the column that lists every concept, whose rows need no link.
    term_role: str | None = None
    #: What was assumed, to be reported.
    assumption: InputError | None = None

    @property
    def is_export(self) -> bool:
        return {"tags", "datasets"} <= self.columns.keys()

    @property
    def column_count(self) -> int:
        return len(self.header.cells) if self.header else len(self.columns)


def detect_layout(text: str) -> TableLayout:
    """Find the header among the first rows of `text`, or else assume two columns."""
    first_rows = {delimiter: _read_first_rows(text, delimiter) for delimiter in _DELIMITERS}
    for delimiter, rows in first_rows.items():
        for row in rows:
            if layout := _parse_header(row, delimiter):
                return layout
    for delimiter, rows in first_rows.items():
        pairs = [row for row in rows if row.has_text_from(1) and not row.has_text_from(2)]
        if pairs and 2 * len(pairs) >= len(rows):
            return _assume_two_columns(pairs[0], delimiter)
    raise InputError(N_("The file needs a header row with the columns “broader” and “narrower”"))


def _read_first_rows(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(CsvSyntaxError):
        rows.extend(islice(iter_rows(text, delimiter), MAX_TITLE_ROWS + 1))
    return rows


def _parse_header(row: Row, delimiter: str) -> TableLayout | None:
    columns, levels = _find_columns(row)
    if len(levels) > 1:
        return TableLayout(delimiter, row, levels=[levels[level] for level in sorted(levels)])
    layout = TableLayout(delimiter, row, columns)
    term_index = columns.get("term", columns.get("tags"))
    if "broader" in columns and "narrower" in columns:
        layout.term_role = "narrower" if layout.is_export else None
    elif term_index is None:
        return None
    elif "broader" in columns or {"id", "broader_id"} <= columns.keys():
        columns["narrower"], layout.term_role = term_index, "narrower"
        columns.setdefault("broader", columns.get("broader_id", 0))
    elif "narrower" in columns:
        columns["broader"], layout.term_role = term_index, "broader"
    else:
        return None
    return layout


def _find_columns(row: Row) -> tuple[dict[str, int], dict[int, int]]:
    """Return the index of the first column for each role, and for each level number."""
    columns: dict[str, int] = {}
    levels: dict[int, int] = {}
    for index, cell in enumerate(row.cells):
        if not 0 < len(cell.strip()) <= MAX_HEADING_LENGTH:
            continue
        heading = _WORD_SEPARATOR.sub("", fold_text(cell))
        if match := _LEVEL_HEADING.fullmatch(heading):
            level = int(match["level"] or _JAPANESE_LEVELS.index(match["size"]))
            levels.setdefault(level, index)
        for role, pattern in _HEADING_PATTERNS.items():
            if pattern.fullmatch(heading):
                columns.setdefault(role, index)
                break
    return columns, levels


def _assume_two_columns(first_row: Row, delimiter: str) -> TableLayout:
    """Use `first_row` as the header if one of its two cells is a heading, or else as data."""
    columns, _ = _find_columns(first_row)
    if "broader_id" in columns:
        raise InputError(N_("A table with parent ids needs the columns “id” and “label” too"))
    if "broader" in columns or "narrower" in columns:
        index = columns["broader"] if "broader" in columns else 1 - columns["narrower"]
        message = N_("Line {line} was read as the header, and “{column}” as the broader column")
        notice = InputError(message, line=first_row.line_number, column=first_row.get_cell(index))
        columns = {"broader": index, "narrower": 1 - index}
        return TableLayout(delimiter, first_row, columns, assumption=notice)
    notice = InputError(
        N_("The file has no header, so its first column was read as the broader tag")
    )
    return TableLayout(delimiter, None, {"broader": 0, "narrower": 1}, assumption=notice)
