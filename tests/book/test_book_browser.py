"""Open the built book in headless Chromium, served on loopback. Run by `make test-browser`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from playwright.sync_api import expect, sync_playwright
from sphinx_external_toc.parsing import parse_toc_yaml

from bookbuild.items import ITEMS, required_items

pytestmark = pytest.mark.built_book

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build" / "html"
PAGES = [*parse_toc_yaml(ROOT / "_toc.yml"), "search"]
SCREENS = {"desktop": {"width": 1300, "height": 900}, "phone": {"width": 390, "height": 740}}

INSPECT = r"""async () => {
  document.querySelectorAll("article details").forEach(fold => fold.open = true);
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
  const all = selector => [...document.querySelectorAll(selector)];
  const prose = document.querySelector("main").cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, mjx-container").forEach(e => e.remove());
  const maths = "mjx-merror, [mathcolor=red], .math:not(:has(mjx-container))";
  const root = document.documentElement;
  const cut = e => e.scrollWidth > e.clientWidth + 2 && getComputedStyle(e).overflowX !== "visible";
  const cued = e => e.previousElementSibling?.matches(".scroll-cue:not([hidden])");
  const pictures = all("article img").filter(i => i.naturalWidth && i.clientWidth);
  const smallestText = async image => {
    const svg = await (await fetch(image.src)).text();
    const scales = [...svg.matchAll(/scale\((0\.\d+) -\1\)/g)].map(found => found[1]);
    return 100 * Math.min(...scales) * image.clientWidth / svg.match(/viewBox="0 0 ([\d.]+)/)[1];
  };
  const vectors = pictures.filter(i => i.src.endsWith(".svg"));
  const sizes = await Promise.all(vectors.map(smallestText));
  const folds = all("article summary").map(fold => fold.textContent.trim());
  const exercises = all("article h2").filter(h => h.textContent.startsWith("Exercise"));
  const solved = h => [...h.parentElement.querySelectorAll(".sd-dropdown > summary")]
    .some(fold => fold.textContent.trim() === "Solution");
  return [
    ...all("article :is(div, div.math mjx-container)").filter(e => cut(e) && !cued(e))
      .filter(e => !e.closest(".highlight")).map(e => `cut off: ${e.textContent.slice(0, 60)}`),
    ...all("span.math mjx-math").filter(e => e.offsetWidth > e.closest("span.math").offsetWidth + 2)
      .map(e => `cut off: ${e.parentElement.textContent}`),
    ...all("mjx-labels").map(e => `number inside a display: ${e.closest("section")?.id}`),
    ...pictures.filter(i => !vectors.includes(i)).map(i => `not sharp: ${i.src}`),
    ...vectors.filter((_, at) => sizes[at] < (innerWidth < 768 ? 9.9 : 8))
      .map(i => `small text: ${i.alt}`),
    ...all(".caption-number").map(e => `a number of our own: ${e.textContent}`),
    ...(prose.textContent.match(/\{[a-z:]+\}.{0,30}/g) ?? []).map(t => `raw role: ${t}`),
    ...folds.filter(title => /code cell/.test(title)).map(title => `unnamed fold: ${title}`),
    ...exercises.filter(h => !solved(h)).map(h => `no solution: ${h.textContent}`),
    ...all(".cell_output .admonition.warning").slice(1).map(e => `second box: ${e.textContent}`),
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


def on(screen):
    return pytest.mark.parametrize("page", [screen], indirect=True)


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
    """Everything wrong with one page, on each screen. Requests to another server are stopped."""
    found = []

    def stop(route):
        found.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(site), stop)
    page.on("pageerror", lambda error: found.append(f"script error: {error}"))
    page.on("response", lambda r: r.status < 400 or found.append(f"missing file: {r.url}"))
    page.goto(f"{site}{name}.html")
    for screen in SCREENS.values():
        page.set_viewport_size(screen)
        found += [fault for fault in page.evaluate(INSPECT) if fault not in found]
    return list(dead_links(page, site, folder)) + found


@on("desktop")
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_sound(page, site, name):
    assert faults(page, site, HTML, name) == []


@on("desktop")
def test_each_kind_of_fault_is_noticed(page, site, tmp_path):
    shutil.copytree(HTML / "_static" / "mathjax", tmp_path / "mathjax")
    (tmp_path / "bad.html").write_text(
        rf"""<script src="mathjax/tex-chtml.js"></script><script>undefinedName()</script>
        <main><article>
        <span class="math">\(\frac{{1}}\)</span> <span class="math">\(\nosuch\)</span>
        <p class="mathjax_ignore">\(x\)</p> <img src="lost.png"> <a href="#lost">lost</a>
        <script src="{site}_static/doctools.js"></script> <p style="width: 3000px">wide</p>
        <div style="overflow: auto; width: 50px"><p style="width: 90px">cut</p></div>
        \[x \tag{{1}}\] <img src="small.svg" alt="Small"> <img src="dots.png" alt="Dots">
        <span class="caption-number">Plate 25</span> {{cite:t}} <h2>Exercise</h2>
        <details><summary>Show code cell content</summary></details>
        <div class="cell_output">{2 * '<p class="admonition warning">No data</p>'}</div>
        </article></main>"""
    )
    figure = Figure(figsize=(2, 1))
    figure.text(0.5, 0.5, "tiny", size=4)
    for name in ("small.svg", "dots.png"):
        figure.savefig(tmp_path / name)
    with serving(tmp_path) as other_site:
        found = [fault.partition(":")[0] for fault in faults(page, other_site, tmp_path, "bad")]
    assert found.count("broken maths") >= 2
    assert set(found) == {
        *("broken maths", "raw TeX", "missing image", "no alt text", "sideways scroll"),
        *("dead link", "outside request", "script error", "missing file"),
        *("cut off", "number inside a display", "not sharp", "small text", "a number of our own"),
        *("raw role", "unnamed fold", "no solution", "second box"),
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


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("html[data-settled]", state="attached")


def search(page, site, query):
    page.goto(f"{site}search.html?q={quote(query)}")
    expect(page.locator("#search-results h2")).to_have_text("Search Results")
    return [link.get_attribute("href") for link in page.locator("#search-results li > a").all()]


@on("desktop")
def test_search_reaches_an_item_by_its_number(page, site):
    for query, items in {
        "Eq. 13": ["glr-mcc-eq-13", "sanfsp-eq-13"],
        "equation (1)": ["glr-mcc-eq-1", "sanfsp-eq-1"],
        "Table 4": ["glr-mcc-table-4"],
        "Figure 6": ["sanfsp-figure-6"],
        "paper 2 fig 3": ["sanfsp-figure-3"],
        "T5": ["sanfsp-eq-5"],
        "algorithm 1": ["glr-mcc-algorithm-1"],
        "Eq. 99": [],
    }.items():
        assert [link.partition("#")[2] for link in search(page, site, query)] == items, query
    file, anchor = search(page, site, "class imbalance")[0].split("#")
    assert "class imbalance" in parsed(HTML / file).find(id=anchor).h2.text.lower()


def linked_from(name, selector):
    """What each of these links of a page in book/ leads to, by its anchor."""
    links = parsed(HTML / "book" / f"{name}.html").select(selector)
    places = [link["href"].split("#") for link in links]
    return {at: parsed((HTML / "book" / file).resolve()).find(id=at) for file, at in places}


def test_the_finder_leads_to_every_item_itself():
    found = linked_from("finder", ".finder td:first-child a")
    assert found.keys() == ITEMS.keys()
    holds = {"eq": "div.math", "figure": ".picture, .output", "table": "table, blockquote"}
    for name, box in found.items():
        label, item = box.select_one(".item-label"), ITEMS[name]
        assert label.text.startswith(f"{item.name} of paper")
        assert box.select(holds.get(item.kind, "blockquote")), name
        assert label.select(".outcome") or item.kind in ("figure", "table"), name
        assert "recomputed" not in box.text, f"{name} may be read from the record"


def test_the_scorecard_leads_to_every_item_itself():
    found = linked_from("scorecard", ".scorecard td:first-child a")
    for item in required_items():
        target = found[item]
        if item in ITEMS:
            check = target.find_parent("article").select_one(target.select("a")[1]["href"])
            assert "✓" in (check if check.text else check.parent).text, item
        else:
            assert target["data-item"] == item
            assert target.name == ("td" if "-cell-" in item else "div")


@pytest.mark.parametrize("kind", ["sanfsp-eq-29", "glr-mcc-cell", "sanfsp-claim"])
def test_a_link_lands_on_its_item_and_marks_it(page, site, kind):
    *_, link = parsed(HTML / "book" / "scorecard.html").select(f".scorecard a[href*='#{kind}']")
    visit(page, f"{site}book/{link['href']}")
    target = page.locator(":target")
    expect(target).to_be_in_viewport(ratio=0.98)
    expect(target).to_have_css("outline-style", "solid")
    header = page.locator(".bd-header-article").bounding_box()
    assert target.bounding_box()["y"] >= header["y"] + header["height"]


def test_the_cvxpy_problems_follow_their_equations():
    found = linked_from("finder", ".finder td:first-child a")
    for name in ("glr-mcc-eq-5", "glr-mcc-eq-13", "sanfsp-eq-5", "sanfsp-eq-13"):
        cell = found[name].find_next(class_="cell")
        assert "cp.Problem" in cell.text and "✓" in cell.text and not cell.details, name


def test_a_figure_opens_larger(page, site):
    visit(page, f"{site}notebooks/foundations.html")
    picture, larger = page.locator(".picture img").first, page.locator("dialog.larger img")
    picture.click(position={"x": 20, "y": 20})
    assert larger.bounding_box()["width"] > 1.2 * picture.bounding_box()["width"]
    page.keyboard.press("Escape")
    expect(larger).to_be_hidden()


@on("phone")
def test_the_contents_drawer_closes_on_a_section(page, site):
    visit(page, f"{site}notebooks/cross-check.html")
    page.locator("button.secondary-toggle:visible").click()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Exercise").click()
    expect(drawer).to_be_hidden()
    expect(page.get_by_role("heading", name="Exercise")).to_be_in_viewport()


@on("phone")
@pytest.mark.parametrize(
    ("name", "control", "key"),
    [
        ("glr-mcc-correntropy", "input[type=range]", "Home"),
        ("sanfsp-feature-lines", "input[type=range]", "End"),
        ("glr-mcc-tables", "[aria-label=Reading] input", "ArrowRight"),
    ],
)
def test_an_explorer_responds_from_disk_and_loads_only_when_seen(page, name, control, key):
    errors = []
    page.on("pageerror", errors.append)
    page.on("request", lambda r: r.url.startswith("http") and errors.append(r.url))
    visit(page, (HTML / "notebooks" / f"{name}.html").as_uri())
    assert not page.evaluate("'Bokeh' in window")
    explorer = page.locator("figure.explorer")
    explorer.scroll_into_view_if_needed()
    finding, canvas = explorer.locator(".finding"), explorer.locator(".canvas")
    expect(finding).not_to_be_empty(timeout=30_000)
    text, picture = finding.inner_text(), canvas.screenshot()
    explorer.locator(control).first.press(key)
    expect(finding).not_to_have_text(text)
    assert canvas.screenshot() != picture
    assert errors == []


@pytest.mark.parametrize("name", [name for name in PAGES if (ROOT / f"{name}.ipynb").exists()])
def test_a_downloaded_chapter_reads(name):
    page = parsed(HTML / f"{name}.html")
    link = page.select_one("a.btn-download-source-button")["href"]
    cells = nbformat.read((HTML / name).parent / link, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert re.findall(r"\{[a-z:]+\}`.*|^:::.*|^```\{.*|^\(.*\)=$", prose, re.MULTILINE) == []
    assert "pip install" in prose
    pictures = [out for cell in cells for out in cell.get("outputs", []) if "data" in out]
    assert sum("image/svg+xml" in out.data for out in pictures) == len(page.select(".cell img"))


def test_a_downloaded_chapter_runs_with_the_command_on_its_page(tmp_path):
    shutil.copy(HTML / "_sources" / "notebooks" / "glr-mcc-correntropy.ipynb", tmp_path)
    command = parsed(HTML / "notebooks" / "glr-mcc-correntropy.html").select_one(".parameters pre")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    arguments = shlex.split(command.text.replace("\\\n", ""))
    subprocess.run(arguments, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    [explorer] = [cell for cell in cells if cell.source.startswith("explore_moons(")]
    assert "image/png" in explorer.outputs[0].data
