"""The facet beside other extensions that rewrite searches, in either order."""

from operator import attrgetter

import pytest
from ckan.tests import factories

from tests.site.pages import get_result_count


def parametrize_plugin_order(plugins):
    marks = [
        pytest.mark.ckan_config("ckan.plugins", order)
        for order in (f"taghierarchy {plugins}", f"{plugins} taghierarchy")
    ]
    return pytest.mark.parametrize("order", [pytest.param(i, marks=m) for i, m in enumerate(marks)])


@parametrize_plugin_order("or_facet")
@pytest.mark.ckan_config("ckanext.or_facet.optional", ["tags"])
@pytest.mark.ckan_config("ckan.search.solr_allowed_query_parsers", ["bool", "edismax"])
def test_facet_counts_match_or_facet_results(portal, order):
    portal.load_datasets(["top", "red"], ["leaf", "blue"], ["leaf", "green"], ["red"])
    portal.build_with_links(("top", "leaf"))
    links = portal.get_page(tags=["red", "blue"]).select("a.taghierarchy-option")
    (link,) = (link for link in links if link.text.split() == ["top", "2"])
    assert get_result_count(portal.get_page("/dataset/" + link["href"])) == 2


@pytest.fixture(scope="module")
def restore_removed_ckan_names():
    """Provide the three names that ckanext-hierarchy 1.2.0 uses and CKAN 2.12 removed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ckan.common.is_flask_request", lambda: True, raising=False)
        patch.setattr("flask.Request.params", property(attrgetter("args")), raising=False)
        patch.setattr("flask.ctx._AppCtxGlobals.search_facets", {}, raising=False)
        yield


@pytest.mark.usefixtures("restore_removed_ckan_names")
@parametrize_plugin_order("hierarchy_display hierarchy_form")
def test_facet_counts_include_child_organizations(portal, order):
    parent = factories.Organization()
    child = factories.Organization(groups=[{"name": parent["name"], "capacity": "parent"}])
    portal.create_dataset("top", owner_org=parent["id"])
    portal.create_dataset("leaf", owner_org=child["id"])
    portal.create_dataset("leaf")
    portal.build_with_links(("top", "leaf"))
    path = f"/organization/{parent['name']}"
    link = portal.get_page(path, include_children="True").select_one("a.taghierarchy-option")
    assert link.text.split() == ["top", "2"]
    assert get_result_count(portal.get_page(path + link["href"])) == 2
