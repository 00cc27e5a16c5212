"""The grid in JupyterLab, in headless Chromium. The tests share one notebook."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from servers import jupyter
from servers.browser import PATIENCE_MS

pytestmark = pytest.mark.timeout(400)

_PRELUDE = """
from deephaven_go import agg, dtypes, empty_table, input_table, memory_stats, new_table, time_table
"""
_COPIED = """async () => {
    for (;;) {
        const text = await navigator.clipboard.readText();
        if (text) return text;
        await new Promise((done) => setTimeout(done, 20));
    }
}"""


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    settings = {"viewport": {"width": 1280, "height": 900}, "timezone_id": "America/New_York"}
    with jupyter.lab(tmp_path_factory.mktemp("lab")) as address, browser.new_context(**settings) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page, errors = context.new_page(), []
        # The views' modules are blobs. JupyterLab's own errors are not ours to test.
        page.on("pageerror", lambda error: "blob:" in (error.stack or "") and errors.append(error.stack))
        notebook = jupyter.Notebook(page, address)
        notebook.run(_PRELUDE)
        yield notebook, errors


@pytest.fixture
def notebook(opened):
    notebook, errors = opened
    yield notebook
    notebook.delete_cells()
    assert not errors


def column(view, name):
    return view.locator(f'.dh-cell[data-column="{name}"]')


def cell(view, row, name):
    return column(view.locator(f'.dh-row[aria-rowindex="{row}"]'), name)


def type_filter(view, name, text):
    view.locator(f'.dh-filter[data-column="{name}"]').fill(text)


def test_rows_tick_flash_sort_and_filter(notebook):
    notebook.run("""
prices = input_table({"Sym": dtypes.string, "Px": dtypes.double}, key_cols="Sym")
prices.add(new_table({"Sym": ["A", "B", "C"], "Px": [2.5, 3.0, 1.25]}))""")
    view = notebook.show("prices")
    expect(column(view, "Px")).to_have_text(["2.50", "3.00", "1.25"])
    expect(view.locator(".dh-type")).to_have_text(["String", "double"])
    view.evaluate("""(view) => new MutationObserver(([{ target }]) => (view.dataset.flashed ??= target.dataset.flash))
        .observe(view, { subtree: true, attributeFilter: ["data-flash"] })""")
    notebook.run('prices.add(new_table({"Sym": ["B", "D"], "Px": [0.5, 9.0]}))')
    expect(column(view, "Px")).to_have_text(["2.50", "0.50", "1.25", "9.00"])
    expect(view).to_have_attribute("data-flashed", "down")

    for order in ("BCAD", "DACB"):
        view.locator('.dh-head[data-column="Px"]').click()
        expect(column(view, "Sym")).to_have_text(list(order))
    type_filter(view, "Px", ">1 && <5")
    expect(column(view, "Sym")).to_have_text(["A", "C"])
    notebook.run('prices.add(new_table({"Sym": ["E"], "Px": [7.0]}))')
    expect(view.locator(".dh-status")).to_have_text("2 of 5 rows")
    type_filter(view, "Px", "Px > 1")
    expect(view.locator(".dh-detail")).to_contain_text("is not a number")
    view.get_by_text("Clear filters").click()
    view.locator(".dh-search").fill("e")
    expect(column(view, "Sym")).to_have_text(["E"])


def test_the_end_of_ten_million_rows_can_be_reached(notebook):
    view = notebook.show('empty_table(10_000_000).update_view("X = ii + 1")')
    view.locator(".dh-grid").evaluate("(box) => (box.scrollTop = box.scrollHeight)")
    expect(cell(view, 10_000_000, "X")).to_have_text("10000000")
    expect(cell(view, 10_000_000, "X")).to_be_in_viewport(ratio=0.9)
    cell(view, 9_999_995, "X").click()
    notebook.page.mouse.wheel(0, -240)
    expect(column(view, "X").last).to_have_text("9999990")
    for keys, row in [("Control+Home", 1), ("PageDown", 13), ("Control+End", 10_000_000), ("ArrowUp", 9_999_999)]:
        notebook.page.keyboard.press(keys)
        expect(view.locator(".dh-cursor")).to_have_text(str(row))
    assert view.locator(".dh-row").count() < 20


def test_following_keeps_the_newest_row_in_view(notebook):
    notebook.run('log = input_table({"N": dtypes.long})\nlog.add(empty_table(100).update("N = ii"))')
    view = notebook.show("log")
    view.get_by_text("Follow").click()
    notebook.run('log.add(empty_table(1000).update("N = 100 + ii"))')
    expect(column(view, "N").last).to_have_text("1099")
    column(view, "N").nth(5).hover()
    notebook.page.mouse.wheel(0, -240)
    expect(view.get_by_text("Follow")).to_have_attribute("aria-pressed", "false")


def test_cells_stay_text_and_copy_exactly(notebook):
    markup = "<img src=x onerror=document.title=1>"
    view = notebook.show(f"""new_table({{"S": [{markup!r}, "", None]}}).update(
    ["L = 9007199254740993L", "T = '2024-03-15T13:30:00.000000001Z'", "X = 1 / 3", "constructor = i"])""")
    expect(column(view, "S")).to_have_text([markup, "", "null"])
    expect(view.locator("img")).to_have_count(0)
    expect(view.locator(".dh-row").last.locator(".dh-cell")).to_have_text(
        ["null", "9007199254740993", "2024-03-15 09:30:00.000000001", "0.3333", "2"]
    )
    assert set(notebook.outputs[-1]["data"]) == {"text/html", "text/plain"}
    assert "&lt;img" in "".join(notebook.outputs[-1]["data"]["text/html"])
    cell(view, 2, "L").click()
    cell(view, 3, "X").click(modifiers=["Shift"])
    notebook.page.keyboard.press("Control+Shift+C")
    row = "\n9007199254740993\t2024-03-15T13:30:00.000000001Z\t0.3333333333333333"
    assert notebook.page.evaluate(_COPIED) == "L\tT\tX" + 2 * row
    cell(view, 1, "L").click(modifiers=["Shift"])
    expect(view.locator(".dh-detail")).to_have_text("2 rows × 1 column, sum 18014398509481986")  # noqa: RUF001
    cell(view, 2, "S").click(button="right")
    view.get_by_text("Leave out this value").click()
    expect(column(view, "S")).to_have_text([markup, "null"])


def test_formats_hints_and_widths_apply(notebook):
    view = notebook.show("""(empty_table(3).update([f"C{n} = {n} + i" for n in range(300)])
    .format_columns("C1 = Decimal(`0.0%`)").format_row_where("C0 == 1", "RED").format_column_where("C1", "true", "BLUE")
    .layout_hints(freeze="C9", hide="C0", back="C2", column_groups=[{"name": "Pair", "children": ["C1", "C5"]}]))""")
    expect(view.locator(".dh-name").nth(2)).to_have_text("C5")
    expect(view.locator(".dh-group").get_by_text("Pair")).to_be_visible()
    expect(cell(view, 2, "C1")).to_have_text("200.0%")
    expect(cell(view, 2, "C1")).to_have_css("background-color", "rgb(0, 0, 255)")
    expect(cell(view, 2, "C3")).to_have_css("background-color", "rgb(255, 0, 0)")
    width, grip = cell(view, 1, "C1").bounding_box()["width"], view.locator('.dh-grip[data-column="C1"]')
    grip.drag_to(grip, source_position={"x": 2, "y": 9}, target_position={"x": 102, "y": 9}, force=True)
    expect(cell(view, 1, "C1")).to_have_css("width", f"{width + 100:.0f}px")
    cell(view, 1, "C3").click()
    notebook.page.keyboard.press("End")
    expect(view.locator(".dh-cursor")).to_have_attribute("data-column", "C2")
    expect(view.locator(".dh-cursor")).to_have_text("2")
    expect(cell(view, 1, "C9")).to_be_in_viewport()
    expect(column(view, "C1")).to_have_count(0)


def test_a_rollup_expands_and_ticks(notebook):
    notebook.run("""
sales = input_table({"Region": dtypes.string, "Shop": dtypes.long, "Amount": dtypes.long})
sales.add(new_table({"Region": ["East", "West", "East"], "Shop": [1, 2, 3], "Amount": [1, 20, 300]}))""")
    view = notebook.show('sales.rollup(agg.sum_("Amount"), ["Region", "Shop"])')
    expect(column(view, "Region")).to_have_text(["Total", "East", "West"])
    cell(view, 2, "Region").click(position={"x": 28, "y": 12})
    expect(column(view, "Amount")).to_have_text(["321", "301", "1", "300", "20"])
    notebook.run('sales.add(new_table({"Region": ["East"], "Shop": [4], "Amount": [4000]}))')
    expect(column(view, "Amount")).to_have_text(["4321", "4301", "1", "300", "4000", "20"])
    cell(view, 2, "Amount").click()
    notebook.page.keyboard.press("Enter")
    expect(column(view, "Amount")).to_have_text(["4321", "4301", "20"])
    cell(view, 3, "Amount").dblclick()
    expect(column(view, "Amount")).to_have_text(["4321", "4301", "20", "20"])


def test_a_failed_table_shows_its_error(notebook):
    notebook.run('texts = input_table({"S": dtypes.string})\nfailing = texts.update("N = Integer.parseInt(S)")')
    view = notebook.show("failing")
    notebook.run('texts.add(new_table({"S": ["<b>one</b>"]}))')
    expect(view.locator(".dh-error")).to_contain_text("<b>one</b>")
    expect(notebook.run("failing").locator(".dh-error")).to_contain_text("<b>one</b>")


def test_a_plot_ticks_and_lets_go_of_its_table(notebook):
    plot = notebook.run("""
before = memory_stats().engine
points = input_table({"X": dtypes.long, "Name": dtypes.string})
points.add(empty_table(3_000_000).update(["X = ii", "Name = `<b>$old$</b>`"]))
display(points.plot.line("X", "X", by="Name"))""").locator(".dh-plot")
    plot.scroll_into_view_if_needed()
    expect(plot.locator(".legendtext")).to_have_text(["<b>$old$</b>"])
    notebook.run('points.add(new_table({"X": [5], "Name": ["new"]}))\ndel points')
    plot.scroll_into_view_if_needed()
    expect(plot.locator(".legendtext")).to_have_text(["<b>$old$</b>", "new"])
    notebook.delete_cells()
    notebook.wait_until("memory_stats().engine < before + 10e6")


def test_the_theme_follows_jupyter(notebook):
    view = notebook.show("empty_table(1).update('X = 1')")
    expect(view).to_have_css("background-color", "rgb(255, 255, 255)")
    notebook.page.evaluate("document.body.dataset.jpThemeLight = 'false'")
    expect(view).to_have_css("background-color", "rgb(22, 24, 29)")
    notebook.page.evaluate("document.body.dataset.jpThemeLight = 'true'")


def test_clearing_an_output_frees_its_table(notebook):
    view = notebook.show("""
before = memory_stats().engine
display(empty_table(5_000_000).update("X = ii"))""")
    view.locator(".dh-head").click()
    view.locator(".dh-head").click()
    expect(cell(view, 1, "X")).to_have_text("4999999")
    notebook.run("assert memory_stats().engine > before + 30e6")
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.wait_until("memory_stats().engine < before + 10e6")


def test_a_loop_that_redraws_its_output_ends_on_a_live_grid(notebook):
    output = notebook.run("""
from IPython.display import clear_output
for step in range(5):
    clear_output(wait=True)
    display(empty_table(1).update("Step = step"))""")
    expect(column(output, "Step")).to_have_text(["4"])
    expect(output.locator(".dh-still table")).to_be_hidden()


def test_tab_completes_a_column(notebook):
    notebook.run('quotes = new_table({"BidPrice": [1.5], "Ask": [2]})')
    editor = notebook.run('quotes.where("Ask > 1")').locator(".cm-content")
    editor.fill('quotes.where("Ask>bid')
    expect(notebook.page.locator(".jp-mod-completer-enabled")).not_to_have_count(0)
    editor.press("Tab")
    notebook.page.locator(".jp-Completer-item", has_text="BidPrice").click()
    expect(editor).to_have_text(re.compile(r'"Ask>BidPrice$'))


def test_a_grid_works_while_a_cell_runs(notebook, tmp_path):
    done = tmp_path / "done"
    code = f"""
import os, time
display(time_table("PT0.05s").update("N = i").tail(1))
while not os.path.exists({str(done)!r}):
    time.sleep(0.01)"""
    view = notebook.run(code, wait=False).locator(".dh-view")
    try:
        view.scroll_into_view_if_needed()
        expect(column(view, "N")).to_have_text(re.compile(r"\d\d"))
        type_filter(view, "N", "<0")
        expect(view.locator(".dh-status")).to_have_text("0 of 1 row")
        expect(notebook.page.locator(".jp-StatusBar-Left")).to_contain_text("Busy")
    finally:
        done.touch()


def test_what_a_listener_prints_still_reaches_its_cell(notebook, tmp_path):
    go = tmp_path / "go"
    output = notebook.run(f"""
import os
from deephaven_go.table_listener import listen
ticks = time_table("PT0.05s")
handle = listen(ticks, lambda *_: os.path.exists({str(go)!r}) and print("heard"))
ticks""")
    output.locator(".dh-head").click()
    expect(output.locator(".dh-head")).to_have_attribute("aria-sort", "ascending")
    go.touch()
    expect(output.locator(".jp-OutputArea")).to_contain_text("heard")
    notebook.run("handle.stop()")


def test_the_tour_ticks(notebook):
    cells = json.loads((Path(__file__).parents[2] / "examples/tour.ipynb").read_text())["cells"]
    trades, summary, plot, rollup, numbers = ("".join(c["source"]) for c in cells if c["cell_type"] == "code")
    expect(notebook.show(trades).locator(".dh-status")).to_have_text(re.compile(r"\d\d rows"))
    expect(column(notebook.show(summary), "Change")).to_have_text([re.compile("%")] * 5)
    figure = notebook.run(plot)
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".legendtext")).to_have_count(5)
    expect(notebook.show(rollup).locator(".dh-status")).to_have_text("6 rows")
    expect(notebook.show(numbers).locator(".dh-status")).to_have_text("10,000,000 rows")


def test_a_reopened_notebook_is_live_until_its_kernel_is_gone(notebook):
    """This test ends the kernel, so it comes last."""
    page, table = notebook.page, notebook.page.locator(".dh-still table")
    notebook.show('kept = new_table({"Word": ["saved"]})\ndisplay(kept)')
    notebook.reopen()
    expect(column(page, "Word")).to_have_text(["saved"])
    expect(table).to_be_hidden()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.locator(".dh-status")).to_have_text("Disconnected")
    notebook.reopen()
    expect(table.get_by_text("saved")).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("model not found")).to_be_hidden()
