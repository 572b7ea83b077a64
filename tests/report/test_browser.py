import shutil

import pytest

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        pytest.skip("there is no Chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_report(browser, odd_fit):
    """The test fails on any console message, script error, dialog, or request but that of the page."""
    page, events, opened = browser.new_page(), [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))

    def open_one(method):
        opened.append(page.goto((odd_fit / method / "report.html").as_uri()).url)
        return page

    yield open_one
    page.close()
    assert events == opened


def card(page, title):
    return page.locator("section article", has=page.get_by_role("heading", name=title))


def test_the_table_sorts_and_searches(open_report):
    table = card(open_report("hetenet"), "Genes and pairs")

    def coefficients():
        return [float(text) for text in table.locator("tr:visible td:last-child").all_text_contents()]

    given = coefficients()
    assert given != sorted(given)
    for is_falling in (False, True):
        table.get_by_role("button", name="coefficient").click()
        assert coefficients() == sorted(given, reverse=is_falling)
    table.get_by_role("searchbox").fill("<SCRIPT>")
    rows = table.locator("tbody tr:visible").all_text_contents()
    assert 0 < len(rows) < len(given)
    assert all("<script>" in row for row in rows)


def test_the_network_searches_hovers_and_zooms(open_report):
    page = open_report("hetenet")
    network = card(page, "Interaction network")
    network.get_by_role("searchbox").fill("alert(1)")
    found = network.locator(".found:visible")
    assert found.get_attribute("data-name") == "<script>alert(1)</script>"
    found.hover()
    assert page.locator("#tip").inner_text().startswith("<script>alert(1)</script>: ")
    width = found.bounding_box()["width"]
    network.get_by_role("button", name="Zoom in").click()
    assert found.bounding_box()["width"] == pytest.approx(1.4 * width, rel=0.05)
    network.get_by_role("button", name="Reset").click()
    assert found.bounding_box()["width"] == pytest.approx(width)
    network.get_by_role("searchbox").fill("no such gene")
    assert network.locator("output").inner_text() == "Not among the genes drawn"


def test_a_tab_opens_its_class(open_report):
    coefficients = card(open_report("hetenet"), "Largest coefficients")
    coefficients.get_by_role("button", name="_c 'q'").click()
    assert "Coefficient for _c 'q'" in coefficients.locator("figure:visible").text_content()


def test_odd_names_show_as_text(open_report, odd_names):
    text = ""
    for method in ("hetenet", "group-lasso"):
        page = open_report(method)
        assert page.locator("script").count() == 1
        assert page.locator("img").count() == 0
        text += page.locator("main").inner_text()
    assert [name for name in odd_names if name not in text] == []
