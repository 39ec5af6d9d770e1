"""Read the plugin's parameters from those of `package_search`, and from the page's URL."""

import re
from collections.abc import Callable
from typing import Any

from ckan.lib.search import SearchQueryError
from ckan.plugins import toolkit as tk
from flask import has_request_context

from .facet import Expansion
from .filters import BRANCH_FIELD

MAX_FILTER_COUNT = 20
MAX_OPEN_BRANCHES = 30
MAX_NAME_LENGTH = 1000
MAX_PAGE_DIGITS = 6

#: CKAN does not turn URL parameters that start with an underscore into filters.
OPEN_PARAMETER, PAGE_PARAMETER, PARENT_PARAMETER = (
    f"_{BRANCH_FIELD}_{suffix}" for suffix in ("open", "page", "under")
)

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_TERM = r'(?:[^\s"\\()\[\]{}^~*?/]|\\.)+(?![^\s)])'
#: Matches escapes and quoted strings too, so that their content is skipped.
_INLINE_FILTER = re.compile(
    rf"\\.|{_QUOTED}|(?<![\w.])(?P<field>{BRANCH_FIELD}(?:_only)?):(?P<value>{_QUOTED}|{_TERM})?",
    re.DOTALL,
)


def pop_filter_values(params: dict[str, Any], field: str) -> list[str]:
    """Return the values of `ext_<field>` and of the page's `field`.

    CKAN pastes the page's values into `fq` unescaped. They are removed from it.
    """
    values = _parse_strings(params["extras"].get(f"ext_{field}"), f"ext_{field}")
    fq = params.get("fq")
    if isinstance(fq, str) and field in fq and has_request_context():
        page_values = [v for v in tk.request.args.getlist(field) if f'{field}:"{v}"' in fq]
        # One value may contain the whole clause of another.
        for value in sorted(page_values, key=len, reverse=True):
            params["fq"] = params["fq"].replace(f'{field}:"{value}"', "", 1)
        values += _parse_strings(page_values, field)
    return list(dict.fromkeys(values))


def expand_inline_filters(text: str, make_clause: Callable[[str, str], str]) -> str:
    """Replace each `tag_tree:NAME` in the Solr query `text` with `make_clause(field, name)`."""

    def expand_match(match: re.Match[str]) -> str:
        field, value = match["field"], match["value"]
        if not field:
            return match[0]
        if not value:
            raise SearchQueryError(f'{field}: takes one name, as in {field}:"air quality"')
        unquoted = value[1:-1] if value.startswith('"') else value
        return make_clause(field, re.sub(r"\\(.)", r"\1", unquoted, flags=re.DOTALL))

    if BRANCH_FIELD not in text:
        return text
    check_filter_count(sum(bool(match["field"]) for match in _INLINE_FILTER.finditer(text)))
    return _INLINE_FILTER.sub(expand_match, text)


def check_filter_count(count: int) -> None:
    if count > MAX_FILTER_COUNT:
        raise SearchQueryError(f"A search takes {MAX_FILTER_COUNT} {BRANCH_FIELD} filters at most")


def parse_expansion(extras: dict[str, Any]) -> Expansion:
    """Read `ext_tag_tree_open`, `_page` and `_under` from `extras`, or else from the URL."""

    def get_values(parameter: str) -> list[str]:
        page_values = tk.request.args.getlist(parameter) if has_request_context() else []
        return _parse_strings(extras.get(f"ext{parameter}", page_values), f"ext{parameter}")

    page = "".join(get_values(PAGE_PARAMETER)[:1])
    return Expansion(
        open_names=tuple(get_values(OPEN_PARAMETER)[-MAX_OPEN_BRANCHES:]),
        page=int(page) if page.isdecimal() and len(page) <= MAX_PAGE_DIGITS else 0,
        parent_name="".join(get_values(PARENT_PARAMETER)[:1]),
    )


def _parse_strings(value: Any, parameter: str) -> list[str]:
    values = [v for v in (value if isinstance(value, list) else [value]) if v not in (None, "")]
    if not all(isinstance(v, str | int) and len(str(v)) <= MAX_NAME_LENGTH for v in values):
        raise SearchQueryError(f"{parameter} takes names of {MAX_NAME_LENGTH} characters at most")
    return [str(v) for v in values]
