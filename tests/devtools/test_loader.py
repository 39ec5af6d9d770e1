"""Compare the bulk loader's rows and Solr documents with CKAN's own."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import pytest
import requests

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools.services import Services
from devtools.site import Site

INVALID_TAGS = ("水", " 防災", "子育て・教育", 'a,"b"\n', "\\.", "人口（年齢別）")
DATASETS = [
    Dataset("shelters", "避難所 list", 'Two\n"lines"', ("防災", "maps"), "危機管理課", ("Safety",)),
    Dataset("odd", "Odd tags", "nul\x00", (*INVALID_TAGS, "水"), "Town Hall", ("防災", "教育")),
    Dataset("bare"),
    Dataset("bare", "Same key", tags=("maps",), organization="危機管理課"),
]


@pytest.fixture(scope="module")
def site(services: Services) -> Iterator[Site]:
    with Site(services, plugins=[]) as site:
        site.load(DATASETS)
        yield site


def query_solr(site: Site, **parameters: Any) -> dict[str, Any]:
    return requests.get(f"{site.storage.solr_url}/select", {"q": "*:*", **parameters}).json()


def get_index_entry(site: Site, name: str) -> dict[str, Any]:
    """Return a dataset's search result, its stored fields, and the terms of every field."""
    stored = query_solr(site, q=f"name:{name}")["response"]["docs"][0]
    fields = requests.get(f"{site.storage.solr_url}/admin/luke").json()["fields"]
    volatile_fields = {"_version_", "indexed_ts", "data_dict", "validated_data_dict"}
    text_fields = {
        field for field, schema in fields.items() if schema.get("type") not in ("date", "int")
    }
    facets = {"facet.field": text_fields - volatile_fields, "facet.mincount": 1, "facet.limit": -1}
    terms = query_solr(site, q=f"name:{name}", facet="true", **facets)["facet_counts"][
        "facet_fields"
    ]
    result = site.call("package_search", fq=f"name:{name}")["results"][0]
    return {
        # CKAN lists groups in no particular order.
        "result": result | {"groups": sorted(result["groups"], key=itemgetter("id"))},
        "stored": {
            field: sorted(value) if isinstance(value, list) else value
            for field, value in stored.items()
            if field not in volatile_fields
        },
        "terms": {field: counts for field, counts in terms.items() if counts},
    }


def test_load_writes_same_solr_documents_as_ckan(site: Site) -> None:
    loaded = {name: get_index_entry(site, name) for name in ("shelters", "odd", "bare")}
    site.ckan("search-index", "rebuild")
    for name, parts in loaded.items():
        for part, expected in get_index_entry(site, name).items():
            assert parts[part] == expected, f"{name}: {part}"


def test_load_writes_same_rows_as_package_create(site: Site) -> None:
    loaded = site.call("package_show", id="shelters")
    copied_keys = ("title", "notes", "owner_org", "groups", "tags")
    site.call("package_create", name="created", **{key: loaded[key] for key in copied_keys})
    with site.storage.transaction() as cursor:
        cursor.execute(
            """
            SELECT
                to_jsonb(p) - '{id, name, metadata_created, metadata_modified}'::text[],
                (SELECT jsonb_agg(to_jsonb(m) - 'id' - 'table_id' ORDER BY group_id)
                 FROM member m WHERE table_id = p.id),
                (SELECT jsonb_agg(to_jsonb(t) - 'id' - 'package_id' ORDER BY tag_id)
                 FROM package_tag t WHERE package_id = p.id)
            FROM package p WHERE name IN ('shelters', 'created')
            """
        )
        first, second = cursor.fetchall()
    site.call("dataset_purge", id="created")
    assert first == second


def test_load_keeps_tags_that_validators_reject(site: Site) -> None:
    search = site.call("package_search", token="", fq="name:odd", **{"facet.field": ["tags"]})
    assert search["facets"]["tags"] == dict.fromkeys(INVALID_TAGS, 1)


@pytest.mark.parametrize(
    "path", ["dataset/", "dataset/odd", "organization/town-hall", "group/group"]
)
def test_loaded_datasets_appear_on_pages(site: Site, path: str) -> None:
    assert "Odd tags" in requests.get(f"{site.url}/{path}").text


def test_load_truncates_tags_to_column_width(site: Site) -> None:
    [name] = site.load([Dataset("long", tags=("長" * 101, "長" * 102))])
    assert [tag["name"] for tag in site.call("package_show", id=name)["tags"]] == ["長" * 100]


def test_second_load_reuses_tags_and_groups_but_not_names(site: Site) -> None:
    assert site.load([DATASETS[0]]) == ["shelters-2"]
    first, second = (site.call("package_show", id=name) for name in ("shelters", "shelters-2"))
    site.call("dataset_purge", id="shelters-2")
    for key in ("tags", "groups", "organization"):
        assert first[key] == second[key]


def test_loaded_dataset_can_be_updated_and_purged(site: Site) -> None:
    [name] = site.load([Dataset("passing", tags=("maps",), organization="危機管理課")])
    site.call("package_patch", id=name, tags=[{"name": "charts"}])
    assert site.call("package_search", fq=f"name:{name}")["count"] == 1
    assert site.call("package_search", fq="tags:charts")["count"] == 1
    site.call("dataset_purge", id=name)
    assert site.call("package_search", fq=f"name:{name}")["count"] == 0
