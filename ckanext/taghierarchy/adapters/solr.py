"""Solr queries: clauses, batched counts, and the version of the index."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ckan.plugins import toolkit as tk

from .solr_client import run_select

#: The `limit` of a facet that returns all values.
NO_LIMIT = -1
#: Concurrent updates can be committed out of order, so a version lists more than the last one.
VERSION_UPDATE_COUNT = 5

#: The parameters that decide which datasets a search matches.
_MATCHING_PARAMS = ("q", "fq", "defType", "qf", "mm", "tie", "df", "q.op")
_NEEDS_ESCAPE = re.compile(r"[\W_]|^(?=(?:AND|OR|NOT)$)")
_MATCH_NONE = "(*:* -*:*)"


def escape_term(term: str) -> str:
    """Escape `term` for the standard query parser."""
    return _NEEDS_ESCAPE.sub(r"\\\g<0>", term)


def make_any_of_clause(field_name: str, values: Iterable[str]) -> str:
    """Return a clause that matches the datasets with any of `values` in the field.

    Terms are escaped rather than quoted: only then does Solr turn them into one set query, to
    which its limit of 1,024 clauses does not apply.
    """
    terms = " OR ".join(escape_term(value) for value in values if value)
    return f"{field_name}:({terms})" if terms else _MATCH_NONE


def make_site_clause() -> str:
    """Return a clause that matches this site's datasets, since sites can share a Solr core."""
    return make_any_of_clause("site_id", [tk.config["ckan.site_id"]])


class TagSet(frozenset[str]):
    """Matches the datasets with any of its tags. Its hash and its Solr syntax are cached."""

    @cached_property
    def clause(self) -> str:
        """The syntax for `package_search`, which refuses local parameters."""
        return make_any_of_clause("tags", sorted(self))

    @cached_property
    def terms_query(self) -> str:
        """The syntax for counts, which Solr parses much faster than `clause`."""
        # PostgreSQL cannot store NUL, so no tag contains the separator.
        terms = "\0".join(sorted(tag for tag in self if "\0" not in tag))
        quoted = terms.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024")
        return f"{{!terms f=tags separator='\0' v='{quoted}'}}"


#: A set of tags, or a query in Solr's syntax.
Query = TagSet | str


class CountQuery(NamedTuple):
    """The number of a search's results that match `query` and all `filters`."""

    query: Query
    filters: tuple[Query, ...] = ()
    #: Whether to count in the whole index instead of the results.
    is_global: bool = False


class IndexVersion(NamedTuple):
    """A value that changes whenever one of the site's datasets is indexed or removed."""

    dataset_count: int
    #: The `indexed_ts` and id of the last indexed datasets, the latest first.
    last_updates: tuple[tuple[str, str], ...]


def fetch_index_version() -> IndexVersion:
    """Return the current version. Solr serves this from its caches until the next commit."""
    params = {"sort": "indexed_ts desc", "rows": VERSION_UPDATE_COUNT, "fl": "indexed_ts,id"}
    response = run_select({"fq": make_site_clause(), **params})["response"]
    updates = tuple((document["indexed_ts"], document["id"]) for document in response["docs"])
    return IndexVersion(response["numFound"], updates)


@dataclass(frozen=True)
class SolrSearch:
    """The parameters of a search that decide its results, permission filters included."""

    params: Mapping[str, Any] = field(default_factory=dict)
    #: A lower bound on the number of results, if one is known.
    min_result_count: int | None = None

    @classmethod
    def from_params(cls, params: Mapping[str, Any], result_count: int) -> "SolrSearch":
        """Return the search that CKAN ran with `params`."""
        matching = {name: params[name] for name in _MATCHING_PARAMS if name in params}
        return cls(matching, result_count)

    @cached_property
    def cache_key(self) -> str:
        return repr(self.params)

    @property
    def filters(self) -> list[str]:
        return list(self.params["fq"])

    def without_filters(self, clauses: Iterable[str]) -> "SolrSearch":
        filters = self.filters
        for clause in clauses:
            filters.remove(clause)
        return SolrSearch({**self.params, "fq": filters}, self.min_result_count)

    def with_query(self, query: str) -> "SolrSearch":
        if query:
            return SolrSearch({**self.params, "q": query})
        return SolrSearch({"fq": self.params["fq"], "df": "text", "q.op": "AND"})

    def fetch_result_count(self) -> int:
        return run_select(self.params)["response"]["numFound"]

    def fetch_counts(self, queries: Iterable[CountQuery]) -> dict[CountQuery, int]:
        """Return the count of each of `queries`, from one request."""
        groups: dict[tuple[tuple[Query, ...], bool], list[CountQuery]] = {}
        for query in dict.fromkeys(queries):
            groups.setdefault((query.filters, query.is_global), []).append(query)
        if not groups:
            return {}
        facets = {f"g{i}": _make_group_facet(group) for i, group in enumerate(groups.values())}
        # Solr skips every facet of an empty result unless `processEmpty` is set.
        reply = run_select(self.params, {"processEmpty": True, **facets}).get("facets", {})
        return {
            query: reply.get(f"g{i}", {}).get(f"q{j}", {}).get("count", 0)
            for i, group in enumerate(groups.values())
            for j, query in enumerate(group)
        }

    def fetch_value_counts(self, field_name: str, limit: int = NO_LIMIT) -> dict[str, int]:
        """Return the `limit` most frequent values of a field in the results, or all unordered."""
        params = {
            "facet": "true",
            "facet.field": field_name,
            "facet.limit": limit,
            "facet.mincount": 1,
            "facet.sort": "index" if limit == NO_LIMIT else "count",
            "json.nl": "map",
        }
        reply = run_select({**self.params, **params}, is_bulk=limit == NO_LIMIT)
        return reply["facet_counts"]["facet_fields"][field_name]


def _make_group_facet(queries: list[CountQuery]) -> dict[str, Any]:
    """Return the JSON facet for `queries`, which have the same filters and scope."""
    domain: dict[str, Any] = {"filter": [*map(_format_query, queries[0].filters)]}
    if queries[0].is_global:
        domain["query"] = "*:*"
    subfacets = {f"q{i}": {"query": _format_query(q.query)} for i, q in enumerate(queries)}
    return {"type": "query", "q": "*:*", "domain": domain, "facet": subfacets}


def _format_query(query: Query) -> str:
    return query if isinstance(query, str) else query.terms_query
