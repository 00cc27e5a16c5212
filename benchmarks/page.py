"""How long a change takes to reach the web page's screen, in a grid and in a plot of ten million rows."""

import random
import threading

from benchmarks.grid import _AGES, _row
from deephaven_go import empty_table, input_table, server
from deephaven_go.plot import Figure
from deephaven_go.table import Table
from tests.interop.servers import browser

_SECONDS = 4
_NEWEST_CELL = """Number([...view.querySelectorAll('.dh-cell[data-column="Sent"]')].at(-1).textContent)"""
_NEWEST_POINT = """view.querySelector(".js-plotly-plot").data[0].x.at(-1)"""


def _rows(count: int, sent: str = "epochMillis(now())") -> Table:
    return empty_table(count).update([f"Sent = {sent}", "Px = sin(Sent / 500000) + random() / 10"])


def main() -> None:
    trades, done = input_table(init_table=_rows(10_000_000, "epochMillis(now()) - 10_000_000 + ii")), threading.Event()

    def tick() -> None:
        while not done.wait(random.uniform(0, 0.02)):
            trades.add(_rows(100))

    threading.Thread(target=tick, daemon=True).start()
    items: dict[str, Table | Figure] = {"Grid": trades, "Plot": trades.plot.line("Sent", "Px")}
    print("| Milliseconds | Median | 95th percentile | Most |\n|---|---|---|---|")
    with browser.chromium() as chromium:
        for name, item in items.items():
            with server.serve({name: item}, port=0) as running, chromium.new_page() as page:
                page.goto(running.url)
                view = page.locator(".view")
                view.locator(".dh-cell, .js-line").first.wait_for()
                if item is trades:
                    view.get_by_text("Follow").click()
                script = _AGES if item is trades else _AGES.replace(_NEWEST_CELL, _NEWEST_POINT)
                view.evaluate(script, 1)
                ages = view.evaluate(script, _SECONDS)
            print(_row(f"{name}: until a frame's newest change is painted", [newest for newest, _ in ages]))
            print(_row(f"{name}: until its oldest is, at most", [oldest for _, oldest in ages]))
    done.set()


if __name__ == "__main__":
    main()
