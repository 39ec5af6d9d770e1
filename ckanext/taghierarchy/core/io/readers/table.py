"""Rules from a table: pairs of tags, terms with parents or parent ids, or one column a level."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import regex

from ...errors import InputError
from ...hierarchy.rules import Rule
from ...messages import N_
from ...text.normalizer import fold_text
from ..files import check_rule_count
from .csv_rows import Row, check_line_count, iter_rows
from .results import LineError, ParsedRules, ReadOptions
from .table_layout import TableLayout, detect_layout

_LIST_SEPARATOR = regex.compile("[,;|、，；]")


class _Entry(NamedTuple):
    """The cells of one row that state links."""

    line_number: int
    broader_names: list[str]
    narrower_names: list[str]


def read_table(text: str, options: ReadOptions) -> ParsedRules:
    """Parse the CSV or TSV `text`. A row that cannot be used is reported, and the rest are read."""
    check_line_count(text)
    layout = detect_layout(text)
    reader = _TableReader(layout)
    rows = reader.iter_data_rows(text)
    if layout.levels:
        reader.read_levels(rows)
    elif layout.is_export:
        reader.read_export(rows)
    else:
        reader.read_pairs(rows)
    parsed = reader.parsed
    if not reader.row_count:
        raise InputError(N_("The file has no rows below its header"))
    if not layout.is_export:
        parsed.problems += _report_possible_lists(parsed, options)
    return parsed


class _TableReader:
    """Collects the rules and problems of the rows below a header."""

    def __init__(self, layout: TableLayout) -> None:
        self.layout, self.columns = layout, layout.columns
        self.parsed = ParsedRules(problems=[layout.assumption] if layout.assumption else [])
        self.row_count = 0
        self._has_split_cell = False

    def iter_data_rows(self, text: str) -> Iterator[Row]:
        """Yield the rows below the header, except its repetitions and those with extra cells."""
        header = self.layout.header or Row(0, [])
        indices = self.layout.levels or [self.columns["broader"], self.columns["narrower"]]
        headings = {index: header.get_cell(index).casefold() for index in indices}
        for row in iter_rows(text, self.layout.delimiter):
            if row.line_number <= header.line_number or all(
                row.get_cell(index).casefold() == heading != ""
                for index, heading in headings.items()
            ):
                continue
            self.row_count += 1
            check_rule_count(self.row_count)
            if row.has_text_from(self.layout.column_count):
                self._report(row.line_number, N_("It has more cells than the header"))
            else:
                yield row

    def read_pairs(self, rows: Iterable[Row]) -> None:
        """Read rows that have a broader and a narrower cell. The broader may hold ids."""
        entries = []
        names_by_id: dict[str, list[str]] = {}
        for row in rows:
            cells = (self._split_cell(row, self.columns[role]) for role in ("broader", "narrower"))
            entry = _Entry(row.line_number, *cells)
            entries.append(entry)
            if "id" in self.columns and self.layout.term_role == "narrower":
                row_id, names = row.get_cell(self.columns["id"]), entry.narrower_names
                if row_id and names_by_id.setdefault(row_id, names) != names:
                    message = N_("Line {line} repeats the id “{id}”, which refers to its first row")
                    self.parsed.problems.append(
                        InputError(message, line=row.line_number, id=row_id)
                    )
        has_parent_ids = self.columns["broader"] == self.columns.get("broader_id") or (
            any(name in names_by_id for entry in entries for name in entry.broader_names)
        )
        for entry in self._resolve_ids(entries, names_by_id) if has_parent_ids else entries:
            self._add_entry(entry)

    def read_levels(self, rows: Iterable[Row]) -> None:
        """Read rows that each state a path. Blank leading cells repeat those of the row above."""
        path: list[list[str]] = []
        for row in rows:
            cells = [self._split_cell(row, index) for index in self.layout.levels]
            first_level = next((level for level, names in enumerate(cells) if names), None)
            if first_level is None:
                continue
            if first_level and not any(path[:first_level]):
                self._report(row.line_number, N_("It needs a broader and a narrower tag"))
                continue
            inherited = (path + [[]] * first_level)[:first_level]
            path = inherited + cells[first_level:]
            parents = [names for names in inherited if names][-1:]
            for broader, narrower in pairwise(parents + list(filter(None, cells))):
                self._add_entry(_Entry(row.line_number, broader, narrower))

    def read_export(self, rows: Iterable[Row]) -> None:
        """Read the plugin's CSV export, which also has spellings, names and grouping concepts."""
        links, tag_by_name = [], {}
        for row in rows:
            broader, name = (row.get_cell(self.columns[role]) for role in ("broader", "narrower"))
            if not name:
                self._report(row.line_number, N_("It needs a broader and a narrower tag"))
                continue
            if tags := row.get_names(self.columns["tags"]):
                tag_by_name[name] = tags[0]
                self._add_rules(_iter_concept_rules(name, tags), row.line_number)
            elif row.get_cell(self.columns["datasets"]) == "0":
                self._add_rules([Rule("group", name)], row.line_number)
            if broader:
                links.append((row.line_number, broader, name))
        for line_number, *names in links:
            tags = [tag_by_name.get(name, name) for name in names]
            self._add_rules([Rule("link", *tags)], line_number)

    def _split_cell(self, row: Row, index: int) -> list[str]:
        """Return the lines of a cell, with one notice per file, since a cell may merely wrap."""
        names = row.get_names(index)
        if len(names) > 1 and not self._has_split_cell:
            self._has_split_cell = True
            message = N_("Cells with several lines were read as several tags, first on line {line}")
            self.parsed.problems.append(InputError(message, line=row.line_number))
        return names

    def _resolve_ids(
        self, entries: list[_Entry], names_by_id: dict[str, list[str]]
    ) -> Iterator[_Entry]:
        for entry in entries:
            for parent_id in entry.broader_names:
                if names := names_by_id.get(parent_id):
                    yield entry._replace(broader_names=names)
                # Many systems write 0 for a row without a parent.
                elif parent_id != "0":
                    self._report(entry.line_number, N_("No row has the id “{id}”"), id=parent_id)

    def _add_entry(self, entry: _Entry) -> None:
        line_number, broader_names, narrower_names = entry
        names_by_role = {"broader": broader_names, "narrower": narrower_names}
        if broader_names and narrower_names:
            check_rule_count(len(broader_names) * len(narrower_names))
            pairs = product(broader_names, narrower_names)
            self._add_rules((Rule("link", *pair) for pair in pairs), line_number)
        elif not names_by_role.get(self.layout.term_role or ""):
            self._report(line_number, N_("It needs a broader and a narrower tag"))

    def _add_rules(self, rules: Iterable[Rule], line_number: int) -> None:
        for rule in rules:
            self.parsed.rules.setdefault(rule, line_number)
        check_rule_count(len(self.parsed.rules))

    def _report(self, line_number: int, message: str, **fields: object) -> None:
        self.parsed.problems.append(LineError(line_number, InputError(message, **fields)))
        check_rule_count(len(self.parsed.problems))


def _iter_concept_rules(name: str, tags: list[str]) -> Iterator[Rule]:
    first_tag = tags[0]
    for tag in tags:
        if fold_text(tag) != fold_text(first_tag):
            yield Rule("merge", first_tag, tag)
    if name != first_tag:
        yield Rule("name", first_tag, name)


def _report_possible_lists(parsed: ParsedRules, options: ReadOptions) -> list[InputError]:
    """Return one notice for all the names that contain a separator and are not tags of the site."""
    line_numbers: dict[str, int | None] = {}
    for rule, line_number in parsed.rules.items():
        for name in rule.tags:
            if _LIST_SEPARATOR.search(name) and fold_text(name) not in options.site_tags:
                line_numbers.setdefault(name, line_number)
    if not line_numbers:
        return []
    message = N_(
        "Cells that contain a separator were each read as one tag ({count:,}), such as “{name}” on"
        " line {line}. To list several tags, put each on a line of its own."
    )
    name, line_number = next(iter(line_numbers.items()))
    return [InputError(message, count=len(line_numbers), name=name, line=line_number)]
