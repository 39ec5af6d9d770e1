"""From a site without tags to a topic facet, with a real worker. The titles are invented."""

import pytest
from playwright.sync_api import expect

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools.processes import wait_for
from devtools.site import Site
from tests.served import wait_until_current

SUBJECTS = {
    "transport": ["Bus stops", "Railway stations", "Parking", "Cycle lanes"],
    "health": ["Hospitals", "Pharmacies", "Vaccinations", "Dentists"],
    "education": ["Primary schools", "Teachers", "Universities", "Kindergartens"],
    "environment": ["Air pollution", "Recycling", "Wildlife", "Noise"],
    "finance": ["Budget", "Property tax", "Procurement", "Public debt"],
}
DATASETS = [
    Dataset(title=f"{subject} {year}")
    for subjects in SUBJECTS.values()
    for subject in subjects
    for year in (2021, 2022, 2023)
]
JOB_TIMEOUT = 120_000


@pytest.fixture(scope="module")
def untagged_site(services):
    with Site(services) as site:
        site.load(DATASETS)
        site.worker = site.start_worker()
        wait_until_current(site)
        yield site


def count_tagged(site):
    return site.call("package_search", fq="tags:*", rows=0)["count"]


def test_untagged_site_gets_topic_facet(untagged_site, open_page, find_axe_violations):
    site = untagged_site
    page = open_page(site, "/ckan-admin/tag-hierarchy", admin=True)
    warning = page.locator(".alert", has_text="Only 0% of the public datasets have tags")
    warning.get_by_role("link", name="Needs tags").click()
    page.get_by_role("link", name="Approve a vocabulary").click(timeout=JOB_TIMEOUT)
    expect(page.get_by_label("bus stops")).to_be_visible(timeout=JOB_TIMEOUT)
    assert find_axe_violations(page) == []
    page.get_by_role("button", name="Select all on this page").click()
    page.get_by_role("button", name="Approve the selected").click()

    page.get_by_role("link", name="Tag the datasets").click()
    rows = page.locator(".taghierarchy-rows > li")
    expect(rows.first.get_by_role("checkbox", name="air pollution")).to_be_checked(
        timeout=JOB_TIMEOUT
    )
    assert (find_axe_violations(page), count_tagged(site)) == ([], 0)

    for key in "j1":
        page.keyboard.press(key)
    expect(rows.nth(1).get_by_role("checkbox")).not_to_be_checked()
    for key in "1a":
        page.keyboard.press(key)
    expect(page.get_by_text("Tagged: 1")).to_be_visible()
    expect(rows.nth(1)).to_be_focused()
    expect(rows.nth(1)).to_contain_text("Air pollution 2023")
    assert count_tagged(site) == 1

    page.get_by_text("Tag all that match").click()
    page.get_by_role("button", name="Add all preselected tags").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible(timeout=JOB_TIMEOUT)
    assert find_axe_violations(page) == []
    wait_until_current(site)

    visitor = open_page(site, "/dataset/")
    visitor.locator(".taghierarchy").get_by_role("link", name="Transport").first.click()
    expect(visitor.locator(".dataset-item")).to_have_count(12)
    expect(visitor.locator(".dataset-list")).to_contain_text("Bus stops 2021")


def test_batch_resumes_after_worker_is_killed(untagged_site):
    site = untagged_site
    tags_by_name = {name: ["resumed"] for name in site.call("package_list")}
    batch_id = site.call("taghierarchy_backlog_apply", datasets=tags_by_name)["batch"]["id"]

    def count_applied():
        """Read the table, since `taghierarchy_batch_show` would enqueue a job."""
        with site.storage.transaction() as cursor:
            query = (
                "SELECT count(*) FROM taghierarchy_batch_item WHERE batch_id = %s AND state = %s"
            )
            cursor.execute(query, [batch_id, "applied"])
            return cursor.fetchone()[0]

    wait_for(count_applied)
    site.worker.kill()
    assert count_applied() < len(DATASETS)
    site.worker = site.start_worker()
    wait_for(lambda: count_applied() == len(DATASETS))
    wait_for(lambda: site.call("package_search", fq="tags:resumed")["count"] == len(DATASETS))
