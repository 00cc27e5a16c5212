"""Draw the ratios to the best peer: `python -m benchmarks.chart < docs/performance.md > docs/performance.svg`."""

import math
import re
import sys
from html import escape

ROW = re.compile(r"\| (?P<work>[^|]+) \|.*?(?P<ratio>[\d.]+)x best peer")
WIDTH, LINE, LEVEL, PIXELS_PER_DOUBLING = 760, 19, 330, 50


def main() -> None:
    shapes, y, heading = [], 0, ""
    for line in sys.stdin:
        if line.startswith("## "):
            heading = line[3:].strip()
        elif row := ROW.match(line):
            if heading:
                y += LINE + 8
                shapes.append(f'<text x="12" y="{y}" font-weight="bold">{escape(heading)}</text>')
                heading = ""
            y += LINE
            ratio = float(row["ratio"])
            end = LEVEL + round(PIXELS_PER_DOUBLING * math.log2(ratio))
            colour = "#2a7ab0" if ratio >= 1 else "#c8452f"
            shapes += [
                f'<text x="24" y="{y}">{escape(row["work"])}</text>',
                f'<path d="M{LEVEL} {y - 4}H{end}" stroke="{colour}" stroke-width="13"/>',
                f'<text x="{max(end, LEVEL) + 5}" y="{y}">{row["ratio"]}x</text>',
            ]
    caption = "level with the faster of Polars and DuckDB (log scale)"
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 36}" style="font: 12px sans-serif">',
        '<rect width="100%" height="100%" fill="white"/>',
        *shapes,
        f'<path d="M{LEVEL} 30V{y + 8}" stroke="#555"/>',
        f'<text x="{LEVEL}" y="{y + 24}" text-anchor="middle">{caption}</text>',
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()
