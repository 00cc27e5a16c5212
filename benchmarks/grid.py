"""How long a change takes to reach the screen in JupyterLab, and how smoothly ten million ticking rows scroll."""

import statistics
import tempfile
from pathlib import Path

from tests.interop.servers import browser, jupyter

_SECONDS = 5
_TICKING = """
import random, threading, time
from deephaven_go import empty_table, input_table

def rows(count):
    sent = time.time_ns() // 1_000_000
    return empty_table(count).update(
        ["Sent = sent", "Sym = `S` + ii % 500", "Px = 100 * random()", "Size = randomInt(1, 999)"]
    )

def tick():
    while True:
        trades.add(rows(100))
        time.sleep(random.uniform(0, 0.02))

trades = input_table(init_table=rows(10_000_000))
threading.Thread(target=tick, daemon=True).start()
trades
"""
# At each refresh that shows a new last row, the age of the oldest change that the refresh before did not show is at
# most the age of the row that was last until now. A task that is queued during a refresh runs after its paint.
_AGES = """async (view, seconds) => {
    const newest = () => Number([...view.querySelectorAll('.dh-cell[data-column="Sent"]')].at(-1).textContent);
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const ages = [];
    for (let shown = newest(), end = Date.now() + 1000 * seconds; Date.now() < end; await painted()) {
        if (newest() !== shown) ages.push([Date.now() - newest(), Date.now() - shown]);
        shown = newest();
    }
    return ages;
}"""
_SCROLL = """async (box, seconds) => {
    const gaps = [];
    for (let last = performance.now(), end = last + 1000 * seconds; last < end; last += gaps.at(-1)) {
        box.dispatchEvent(new WheelEvent("wheel", { deltaY: -60, cancelable: true }));
        await new Promise(requestAnimationFrame);
        gaps.push(performance.now() - last);
    }
    return gaps;
}"""


def _row(name: str, times: list[float]) -> str:
    percentiles = statistics.quantiles(times, n=100, method="inclusive")
    return f"| {name} | {percentiles[49]:.0f} | {percentiles[94]:.0f} | {max(times):.0f} |"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, jupyter.lab(Path(folder)) as address, browser.chromium() as chromium:
        view = jupyter.Notebook(chromium.new_page(), address).show(_TICKING)
        view.get_by_text("Follow").click()
        view.evaluate(_AGES, 1)
        ages = view.evaluate(_AGES, _SECONDS)
        gaps = view.locator(".dh-grid").evaluate(_SCROLL, _SECONDS)
        _report(ages, gaps)


def _report(ages: list[list[float]], gaps: list[float]) -> None:
    print("| Milliseconds | Median | 95th percentile | Most |\n|---|---|---|---|")
    print(_row("Until a frame's newest change is painted", [newest for newest, _ in ages]))
    print(_row("Until its oldest is, at most", [oldest for _, oldest in ages]))
    print(_row("Between refreshes while scrolling", gaps))


if __name__ == "__main__":
    main()
