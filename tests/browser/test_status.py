"""The status page's polling."""

from playwright.sync_api import expect

from tests.served import wait_until_current

STATUS_PATH = "/ckan-admin/tag-hierarchy"


def test_status_page_resumes_polling_after_failed_poll(site, open_page):
    wait_until_current(site)
    with site.storage.transaction() as cursor:
        # The lock keeps the build from finishing.
        cursor.execute("LOCK taghierarchy_build IN EXCLUSIVE MODE")
        site.call("taghierarchy_rebuild")
        page = open_page(site, STATUS_PATH, admin=True)
        status, poll_error = map(page.locator, ("#taghierarchy-status", "#taghierarchy-poll-error"))
        expect(status).to_contain_text("A build is running", timeout=60_000)
        page.route(f"**{STATUS_PATH}", lambda route: route.fulfill(status=502))
        expect(poll_error).to_be_visible()
    page.unroute(f"**{STATUS_PATH}")
    expect(status).to_contain_text("up to date", timeout=120_000)
    expect(poll_error).to_be_hidden()
