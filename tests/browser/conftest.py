import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.served import start_built_site

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def site(services):
    with start_built_site(services) as site:
        yield site


@pytest.fixture
def open_page(chromium):
    """Open pages in new browser contexts. Script errors and external requests fail the test."""
    contexts, errors = [], []

    def open_page(site, path, admin=False, root="", errors_from="", **options):
        contexts.append(chromium.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda e: errors_from in e.stack and errors.append(f"{e} {e.stack}"))
        page.on("request", lambda r: r.url.startswith(site.url) or errors.append(r.url))
        if admin:
            page.goto(f"{root}/user/login")
            page.fill("#field-login", site.sysadmin.name)
            page.fill("#field-password", site.sysadmin.password)
            with page.expect_navigation():
                page.press("#field-password", "Enter")
        page.goto(root + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def find_axe_violations():
    """Return a function that lists axe-core's violations in the plugin's markup."""

    def find_axe_violations(page):
        violations = Axe().run(page, context=".taghierarchy").response["violations"]
        return [
            (v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in violations
        ]

    return find_axe_violations
