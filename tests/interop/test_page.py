"""The web page of `deephaven-go serve`, in Chromium."""

import contextlib
import itertools
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.waiting import until
from servers.tables import free_port

pytestmark = pytest.mark.timeout(400)

KEY = "a key & more"
MARKUP = '<img src=x onerror="window.hacked=1"><b>bold</b><a href="/x">&lt;'
SCRIPT = f"""
from deephaven import empty_table, merge, new_table, time_table
from deephaven.plot import Figure

MARKUP = {MARKUP!r}
clock = time_table("PT0.05S").update("N = ii").reverse()
curve = clock.reverse().plot.line("Timestamp", "N")
fruit = new_table({{"Name": ["pear", "apple", "fig", MARKUP], "Count": [3, 20, 100, 7]}})
long = merge([empty_table(10_000_000).update("N = ii"), time_table("PT0.1S").view("N = -1L")])
spike = empty_table(2_000_000).update(["X = ii", "Y = ii == 1234567 ? 99 : sin(ii)"]).plot.line("X", "Y")
texts = fruit.plot.bar("Name", "Count", by="Name", title=MARKUP).figure_title(MARKUP).y_axis(label=MARKUP)
_dated = new_table({{"N": [0, 1, 2]}}).update(["At = '2024-03-15T00:00 UTC' + N * DAY", "Day = toLocalDate(At, 'UTC')"])
kinds = (
    Figure(2, 3)
    .plot_pie("pie", fruit, "Name", "Count")
    .new_chart().plot_xy_hist("histogram", fruit, "Count", nbins=4)
    .new_chart().plot_ohlc("candles", _dated, "At", "N", "N", "N", "N").x_twin().plot_xy("twin", _dated, "At", y="N")
    .new_chart().axes(plot_style="scatter").plot_xy("points", _dated, x="Day", y="N")
    .new_chart().axes(plot_style="scatter").plot_xy("dots", empty_table(300).update("N = i"), x="N", y="N")
    .new_chart().plot_xy("crowd", empty_table(999).update("N = i"), x="N", y="N", by=["N"])
)
tree = new_table({{"Id": [1, 2, 3], "Parent": [None, 1, 2]}}).tree("Id", "Parent")
globals()[MARKUP] = fruit
"""


@contextlib.contextmanager
def serving(*arguments):
    """Yield the address that the command prints."""
    command = [sys.executable, "-m", "deephaven_go", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "script.py"
    path.write_text(SCRIPT)
    return path


@pytest.fixture(scope="module")
def address(script):
    with serving("serve", script, "--port", 0, "--console") as printed:
        yield printed


def visit(page, address, *names):
    """Open the page with the names as tabs of one pane, and return the first one's view."""
    layout = {"tabs": [f"/{name}" for name in names], "active": f"/{names[0]}"}
    page.add_init_script(f"localStorage['deephaven_go.layout'] ??= JSON.stringify({layout!r})")
    page.goto(address)
    return view(page, names[0])


def view(page, name):
    return page.get_by_role("region", name=name, exact=True)


def choose(page, name):
    page.locator("#catalog").get_by_role("button", name=name, exact=True).click()
    return view(page, name)


def cell(grid, row, column):
    return grid.locator(f'.dh-row[aria-rowindex="{row}"] .dh-cell[data-column="{column}"]')


def points(plot, axis="x"):
    return plot.locator(".js-plotly-plot").evaluate(f"chart => Array.from(chart.data[0]?.{axis} ?? [])")


def expect_ticking(grid, plot):
    expect(cell(grid, 1, "N")).to_have_text(re.compile(r"\d"))
    expect(cell(grid, 1, "N")).not_to_have_text(cell(grid, 1, "N").inner_text())
    first = until(lambda: points(plot))
    until(lambda: points(plot) != first)


def test_rows_and_plots_tick_side_by_side_and_come_back_after_a_restart(page, script):
    port = free_port()
    command = ["serve", script, "--port", port, "--psk"]
    with serving(*command, KEY) as address:
        grid, plot = visit(page, address, "clock", "curve"), view(page, "curve")
        page.get_by_role("button", name="Move this tab to the right").click()
        expect_ticking(grid, plot)
        assert plot.bounding_box()["x"] < grid.bounding_box()["x"]
        assert page.url == f"http://127.0.0.1:{port}/"
        expect(page.get_by_role("button", name="Console")).to_have_count(0)
    expect(page.locator("#status")).to_have_text("Reconnecting…")
    with serving(*command, "another key"):
        expect(page.locator("#status")).to_have_text("Key refused")
    with serving(*command, KEY):
        expect(page.locator("#status")).to_have_text("Connected")
        expect_ticking(grid, plot)
        page.reload()
        expect_ticking(grid, plot)


def test_sorting_filtering_and_the_end_of_ten_million_rows(page, address):
    grid = visit(page, address, "fruit")
    grid.locator('.dh-head[data-column="Count"]').click()
    expect(cell(grid, 4, "Name")).to_have_text("fig")
    grid.locator('input.dh-filter[data-column="Count"]').fill(">10")
    expect(cell(grid, 1, "Name")).to_have_text("apple")
    expect(cell(grid, 3, "Name")).to_be_hidden()
    cell(grid, 1, "Name").click(button="right")
    grid.get_by_text("Freeze column").click()
    page.reload()
    expect(grid.locator(".dh-cell.dh-frozen")).to_have_text(["apple", "fig"])
    expect(grid.get_by_label("Filter Count")).to_have_value(">10")
    page.get_by_role("button", name="Close fruit").click()
    expect(choose(page, "fruit").locator(".dh-status")).to_have_text("4 rows")

    grid = choose(page, "long")
    cell(grid, 1, "N").click()
    page.keyboard.press("Control+End")
    expect(grid.locator('.dh-cell[data-column="N"]', has_text="-1").last).to_be_visible()
    assert int(grid.locator(".dh-grid").get_attribute("aria-rowcount")) > 10_000_000


def test_markup_stays_text(page, address):
    expect(cell(visit(page, address, "fruit"), 4, "Name")).to_have_text(MARKUP)
    expect(choose(page, MARKUP)).to_be_visible()
    plot = choose(page, "texts")
    for part in (".dh-plot-title", ".dh-chart-title", ".ytitle", ".xtick", ".legendtext"):
        expect(plot.locator(part).filter(has_text=MARKUP)).to_have_count(1)
    until(
        lambda: plot.locator(".point").first.hover(force=True) or MARKUP in plot.locator(".hoverlayer").text_content()
    )
    expect(choose(page, "Query graph").locator(".chip", has_text=MARKUP)).to_have_count(1)
    console = choose(page, "Console")
    run(console, "print(MARKUP); raise ValueError(MARKUP)")
    expect(console.locator(".output")).to_have_text(MARKUP)
    expect(console.locator(".failure")).to_contain_text(f"ValueError: {MARKUP}")
    assert page.locator("#workspace img, #catalog img, #workspace a[href]").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_page_without_the_key_gets_nothing(page, address):
    root = address.partition("?")[0]
    for path in ("", "?psk=wrong", "main.js", "plotly.js"):
        assert page.goto(root + path).status == 401
        assert "clock" not in page.content()
    opened = """address => new Promise(settle => {
        Object.assign(new WebSocket(address), {onopen: () => settle(true), onerror: () => settle(false)})
    })"""
    assert not page.evaluate(opened, root.replace("http", "ws") + "socket")
    assert "default-src 'none'" in page.request.get(address).headers["content-security-policy"]
    assert page.request.get(address, headers={"Origin": "http://other.test"}).status == 403
    assert page.request.get(address, headers={"Host": "other.test"}).status == 403


def test_a_long_line_keeps_its_spike_and_is_reduced_again_on_zoom(page, address):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    plot = visit(page, address, "spike")
    whole = until(lambda: points(plot))
    assert len(whole) < 10_000
    assert whole[points(plot, "y").index(99)] == 1234567
    box = plot.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 200, steps=3)
    page.mouse.up()
    until(lambda: max(points(plot)) < 1_000_000)
    assert len(points(plot)) > len(whole) / 4
    plot.locator('[data-title="Autoscale"]').click()
    until(lambda: points(plot) == whole)
    assert all(url.startswith(address.partition("?")[0]) for url in requests)


def test_every_kind_is_drawn_in_both_themes(page, address):
    plot = visit(page, address, "kinds")
    for part, count in {
        ".slice": 4,
        ".barlayer .point": 4,
        "path.box": 3,
        ".dh-chart:nth-child(4) .point": 3,
        ".y2tick >> nth=0": 1,
    }.items():
        expect(plot.locator(part)).to_have_count(count)
    expect(plot.locator(".dh-chart-error").last).to_contain_text("at most 256 series")
    assert plot.locator(".dh-dots").get_attribute("d").count("M") == 300
    paper = plot.locator(".main-svg").first
    expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(paper).to_have_css("background-color", page.evaluate("getComputedStyle(document.body).backgroundColor"))
    expect(paper).not_to_have_css("background-color", "rgb(255, 255, 255)")


def run(console, code):
    console.get_by_label("Python code").fill(code)
    console.get_by_label("Python code").press("Control+Enter")


def test_the_console_makes_tables_and_the_graph_shows_them(page, address):
    expect(visit(page, address, "fruit")).to_be_visible()
    console = choose(page, "Console")
    run(console, "made = time_table('PT0.01S').update('Answer = 41')\n6 * 7")
    expect(console.locator(".output")).to_have_text("42")
    expect(cell(view(page, "made"), 1, "Answer")).to_have_text("41")
    run(console, "made = made.update('Answer = Answer + 1')")
    expect(cell(view(page, "made"), 1, "Answer")).to_have_text("42")

    console.get_by_label("Python code").fill("made.natural_j")
    console.get_by_label("Python code").press("Tab")
    expect(console.get_by_label("Python code")).to_have_value("made.natural_join")

    node = choose(page, "Query graph").locator(".node", has_text="Answer + 1")
    expect(node.locator(".figures")).to_have_text(re.compile(r"rows[\d.]+ .?s/s[\d.]+ .*B"))

    run(console, "del made")
    expect(node).to_have_count(0)
    expect(page.locator(".note", has_text="made is not published")).to_be_visible()

    def stopped():  # a stop that comes before the script has started does nothing
        console.locator(".stop").dispatch_event("click")
        page.wait_for_timeout(300)
        return console.locator(".failure", has_text="KeyboardInterrupt").count()

    run(console, "while True: pass")
    until(stopped)


def test_closing_a_tab_or_the_page_frees_what_its_views_held(page, address):
    def expect_held(condition):
        run(console, f"while not memory_stats().engine - before {condition}: time.sleep(0.02)\nnext(answers)")
        expect(console.locator(".output").last).to_have_text(str(next(answers)))

    expect(visit(page, address, "fruit")).to_be_visible()
    console, answers = choose(page, "Console"), itertools.count()
    run(console, "import itertools, time\nfrom deephaven import input_table, memory_stats")
    run(console, "rows = input_table(init_table=empty_table(4_000_000).update('N = -ii'))")
    run(console, "before, answers = memory_stats().engine, itertools.count()")
    expect_held("< 8e6")
    other = page.context.new_page()
    other.goto(address)
    for close in (other.get_by_role("button", name="Close rows").click, other.close):
        grid = choose(other, "rows")
        grid.locator(".dh-head").click()
        expect(cell(grid, 1, "N")).to_have_text("-3999999")
        expect_held("> 8e6")
        close()
        expect_held("< 8e6")
    run(console, "del rows")


def test_a_tree_opens(page, address):
    grid = visit(page, address, "tree")
    cell(grid, 2, "Parent").dblclick()
    expect(grid.locator('.dh-cell[data-column="Id"]')).to_have_text(["1", "2", "3"])


def test_the_demo_shows_its_market(page):
    with serving("demo", "--web", "--port", 0) as address:
        page.goto(address)
        expect(cell(view(page, "board"), 8, "Sym")).to_have_text(re.compile("[A-Z]{4}"))
        expect(view(page, "returns").locator(".legendtext")).to_have_count(8)
