"""The requests that site_speed.py times, with inputs drawn from the catalogue."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

from served import Client, Request

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools.site import Site

INPUT_COUNT = 10
ADMIN_PATH = "/ckan-admin/tag-hierarchy"


class Case(NamedTuple):
    name: str
    plugin: Sequence[Request]
    #: The equivalent requests to stock CKAN, if any.
    stock: Sequence[Request] = ()
    round_count: int = 6


class CaseFactory:
    """Prepares the requests to `site`, and to `stock_site`, which serves the same data."""

    def __init__(self, site: Site, stock_site: Site, datasets: Sequence[Dataset]) -> None:
        self.site, self.stock_site = site, stock_site
        self.visitor, self.stock = Client(site), Client(stock_site)
        self.admin, self.stock_admin = Client(site, True), Client(stock_site, True)
        self.drafts = random.Random(0).sample([d for d in datasets if d.tags], INPUT_COUNT)
        self.tags = [draft.tags[0].strip() for draft in self.drafts]
        usage = [tag for d in datasets for tag in d.tags if tag.isalpha() and tag not in self.tags]
        self.new_queries = list(dict.fromkeys(random.Random(0).sample(usage, len(usage))))
        self.prefixes = [tag[:3] for tag in self.tags]
        roots = site.call("taghierarchy_top_concepts", limit=INPUT_COUNT)["concepts"]
        self.roots = [root["reference"] for root in roots]
        search = site.call("package_search", rows=INPUT_COUNT, fq="num_tags:[3 TO *]")
        self.packages = search["results"]

    def iter_cases(self) -> Iterator[Case]:
        yield from self._iter_search_page_cases()
        yield from self._iter_other_page_cases()
        yield from self._iter_core_action_cases()
        yield from self._iter_form_cases()
        yield from self._iter_explore_cases()
        yield from self._iter_action_cases()
        yield from self._iter_curation_cases()
        yield from self._iter_command_cases()

    def _iter_search_page_cases(self) -> Iterator[Case]:
        page, stock_page = (
            partial(c.prepare_page, "/dataset/") for c in (self.visitor, self.stock)
        )
        stock = [stock_page()] * INPUT_COUNT
        yield Case("Search page", [page()] * INPUT_COUNT, stock, round_count=20)
        queries = [page(q=tag) for tag in self.tags], [stock_page(q=tag) for tag in self.tags]
        yield Case("Search page, typed query", *queries)
        # Counts are cached by query, so each request here has one that no earlier request had.
        new_queries = (
            [_prepare_rotation(p, self.new_queries)] * INPUT_COUNT for p in (page, stock_page)
        )
        yield Case("Search page, typed query, first time", *new_queries)
        largest = [page(tag_tree=self.roots[0])] * INPUT_COUNT
        yield Case("Search page, largest branch chosen", largest, stock)
        opened = [page(_tag_tree_open=root) for root in self.roots]
        yield Case("Search page, a branch opened", opened, stock)
        yield Case("Search page, “Show more”", [page(_tag_tree_page=1)], stock)

    def _iter_other_page_cases(self) -> Iterator[Case]:
        organizations = self.site.call("organization_list", sort="package_count desc", limit=3)
        for name, paths in {
            "Organization page": [f"/organization/{name}" for name in organizations],
            "Dataset page": [f"/dataset/{package['name']}" for package in self.packages],
        }.items():
            yield Case(name, *([*map(c.prepare_page, paths)] for c in (self.visitor, self.stock)))

    def _iter_core_action_cases(self) -> Iterator[Case]:
        search = partial(self.visitor.prepare_action, "package_search")
        stock = [self.stock.prepare_action("package_search")] * INPUT_COUNT
        yield Case("`package_search`", [search()] * INPUT_COUNT, stock, round_count=20)
        filtered = [search(ext_tag_tree=root) for root in self.roots]
        yield Case("`package_search`, `ext_tag_tree`", filtered, stock)
        updates = (
            [partial(_update_package, client, package) for package in self.packages]
            for client in (self.admin, self.stock_admin)
        )
        yield Case("`package_update`", *updates, round_count=40)

    def _iter_form_cases(self) -> Iterator[Case]:
        forms = ([c.prepare_page("/dataset/new")] for c in (self.admin, self.stock_admin))
        yield Case("Dataset form", *forms)
        suggest = partial(self.visitor.prepare_action, "taghierarchy_suggest")
        yield Case(
            "`taghierarchy_suggest`, against `package_search`",
            [
                suggest(title=d.title, notes=d.notes, tags=d.tags[: i % 2])
                for i, d in enumerate(self.drafts)
            ],
            [self.stock.prepare_action("package_search")] * INPUT_COUNT,
            round_count=20,
        )
        path, stock_path = (
            "/api/3/action/taghierarchy_tag_autocomplete",
            "/api/2/util/tag/autocomplete",
        )
        yield Case(
            "Autocomplete",
            [self.visitor.prepare_page(path, q=prefix) for prefix in self.prefixes],
            [self.stock.prepare_page(stock_path, incomplete=prefix) for prefix in self.prefixes],
        )

    def _iter_explore_cases(self) -> Iterator[Case]:
        page = self.visitor.prepare_page
        yield Case("Explore page", [page("/tag-hierarchy")])
        yield Case("Explore page, search", [page("/tag-hierarchy", q=q) for q in self.prefixes])
        for name, path in {"Concept page": "concept", "Expanding a branch": "branch"}.items():
            yield Case(name, [page(f"/tag-hierarchy/{path}", name=root) for root in self.roots])
        for name in ("json", "csv", "skos", "html"):
            yield Case(f"Export, {name}", [page(f"/tag-hierarchy/export/{name}")], round_count=3)

    def _iter_action_cases(self) -> Iterator[Case]:
        for name, data in {
            "top_concepts": {},
            "theme_list": {},
            "concept_show": {"name": self.roots[0]},
            "concept_search": {"q": self.prefixes[0]},
            "tag_places": {"tags": self.drafts[0].tags},
            "status": {},
            "review_list": {},
            "rule_list": {},
            "rule_export": {},
        }.items():
            action = f"taghierarchy_{name}"
            yield Case(f"`{action}`", [self.admin.prepare_action(action, **data)])

    def _iter_curation_cases(self) -> Iterator[Case]:
        for path in (ADMIN_PATH + suffix for suffix in ("", "/review", "/rules", "/exchange")):
            yield Case(f"Admin page `{path}`", [self.admin.prepare_page(path)])
        name = "Creating and deleting a rule, each with the next search page"
        yield Case(name, [self._create_and_delete_rule], round_count=3)
        table = "broader,narrower\n" + "".join(f'Imported,"{tag}"\n' for tag in self.tags)
        preview = self.admin.prepare_action(
            "taghierarchy_rule_import", content=table, filename="a.csv", preview=True
        )
        yield Case("`taghierarchy_rule_import`, preview", [preview], round_count=3)

    def _iter_command_cases(self) -> Iterator[Case]:
        for command in ("status", "export"):
            yield Case(
                f"`ckan taghierarchy {command}`, against `ckan jobs list`",
                [partial(self.site.ckan, "taghierarchy", command)],
                [partial(self.stock_site.ckan, "jobs", "list")],
                round_count=2,
            )

    def _create_and_delete_rule(self) -> None:
        get_search_page = self.visitor.prepare_page("/dataset/")
        rule = self.site.call("taghierarchy_rule_create", kind="exclude", subject=self.tags[0])
        get_search_page()
        self.site.call("taghierarchy_rule_delete", id=rule["id"])
        get_search_page()


def _update_package(client: Client, package: dict[str, Any]) -> None:
    client.prepare_action("package_update", **package | {"notes": f"{time.time()}"})()


def _prepare_rotation(prepare_page: Callable[..., Request], queries: Sequence[str]) -> Request:
    """Return a request that searches for the next of `queries` on each call."""
    remaining = cycle(queries)
    return lambda: prepare_page(q=next(remaining))()
