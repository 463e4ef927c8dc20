"""Open the built book in headless Chromium, served on loopback. Run by `make test-browser`."""

import shutil
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright
from sphinx_external_toc.parsing import parse_toc_yaml

from bookbuild.items import required_items

pytestmark = pytest.mark.built_book

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build" / "html"
PAGES = [*parse_toc_yaml(ROOT / "_toc.yml"), "search"]
SCREENS = {"desktop": {"width": 1440, "height": 900}, "phone": {"width": 360, "height": 740}}

INSPECT = r"""async () => {
  document.querySelectorAll("article details").forEach(fold => fold.open = true);
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const all = selector => [...document.querySelectorAll(selector)];
  const prose = document.querySelector("main").cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, mjx-container").forEach(e => e.remove());
  const maths = "mjx-merror, [mathcolor=red], .math:not(:has(mjx-container))";
  const root = document.documentElement;
  return [
    ...all(maths).map(e => `broken maths: ${e.textContent}`),
    ...(prose.textContent.match(/(\\[(\[a-zA-Z]|\$\$).{0,30}/g) ?? []).map(t => `raw TeX: ${t}`),
    ...all("img").filter(i => !i.naturalWidth).map(i => `missing image: ${i.src}`),
    // Sphinx fills a missing description with the file's name.
    ...all("article img").filter(i => !i.alt || /\.(png|svg|jpe?g)$/.test(i.alt))
      .map(i => `no alt text: ${i.src}`),
    ...(root.scrollWidth > root.clientWidth ? [`sideways scroll: ${root.scrollWidth}px`] : []),
  ];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def site():
    with serving(HTML) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "The browser test needs `chromium` on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=SCREENS)
def page(browser, request):
    page = browser.new_page(viewport=SCREENS[request.param])
    yield page
    page.close()


@cache
def parsed(file):
    return BeautifulSoup(file.read_text("utf-8"), "html.parser")


@cache
def anchors(file):
    return {element["id"] for element in parsed(file).select("[id]")}


def dead_links(page, site, folder):
    for link in set(page.evaluate("[...document.querySelectorAll('a[href]')].map(a => a.href)")):
        if link.startswith(site):
            address = urlsplit(link)
            file, anchor = folder / unquote(address.path[1:]), unquote(address.fragment)
            if not file.is_file() or (anchor and anchor not in anchors(file)):
                yield f"dead link: {link}"


def faults(page, site, folder, name):
    """Everything wrong with one page. Requests to any other server are stopped, not sent."""
    found = []

    def stop(route):
        found.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(site), stop)
    page.on("pageerror", lambda error: found.append(f"script error: {error}"))
    page.on("response", lambda r: r.status < 400 or found.append(f"missing file: {r.url}"))
    page.goto(f"{site}{name}.html")
    return page.evaluate(INSPECT) + list(dead_links(page, site, folder)) + found


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_sound(page, site, name):
    assert faults(page, site, HTML, name) == []


def test_each_kind_of_fault_is_noticed(page, site, tmp_path):
    shutil.copytree(HTML / "_static" / "mathjax", tmp_path / "mathjax")
    (tmp_path / "bad.html").write_text(
        rf"""<script src="mathjax/tex-chtml.js"></script><script>undefinedName()</script>
        <main><article>
        <span class="math">\(\frac{{1}}\)</span> <span class="math">\(\nosuch\)</span>
        <p class="mathjax_ignore">\(x\)</p> <img src="lost.png"> <a href="#lost">lost</a>
        <script src="{site}_static/doctools.js"></script> <p style="width: 3000px">wide</p>
        </article></main>"""
    )
    with serving(tmp_path) as other_site:
        found = [fault.partition(":")[0] for fault in faults(page, other_site, tmp_path, "bad")]
    assert found.count("broken maths") >= 2
    assert set(found) == {
        *("broken maths", "raw TeX", "missing image", "no alt text", "sideways scroll"),
        *("dead link", "outside request", "script error", "missing file"),
    }


def test_the_menu_opens_closes_and_leads_to_a_page(page, site):
    page.goto(site)
    page.wait_for_url("**/book/index.html")
    link = page.locator(".bd-docs-nav").get_by_role("link", name="Scorecard")
    toggle = page.locator("button.primary-toggle:visible")
    if page.viewport_size == SCREENS["desktop"]:
        toggle.click()
        expect(link).not_to_be_in_viewport()
    toggle.click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("Scorecard")


def test_search_finds_a_page(page, site):
    page.goto(f"{site}book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("provenance")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href*='provenance.html']").first.click()
    expect(page.locator("article h1")).to_contain_text("Provenance")


def test_the_scorecard_links_every_item_to_an_executed_cell():
    cells = {}
    for link in parsed(HTML / "book" / "scorecard.html").select(".scorecard td:first-child a"):
        file, anchor = link["href"].split("#")
        target = parsed((HTML / "book" / file).resolve()).find(id=anchor)
        cell = target if "cell" in target.get("class", []) else target.find_parent(class_="cell")
        cells[anchor.removeprefix("check-")] = cell
    for item in required_items():
        assert item in cells, f"{item} has no check"
        assert cells[item].select(".cell_output"), f"{item} links to a cell with no output"
