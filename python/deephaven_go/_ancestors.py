"""Draws the live tables that an entry of the performance log depends on."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from deephaven_go.table import Table

_LONGEST_LINE = 40
_BOX_WIDTH, _BOX_HEIGHT, _GAP = 310, 44, 30


class _Entry(NamedTuple):
    lines: tuple[str, str]
    parents: list[int]


def _lineage(ids: Sequence[int] | int, update_perf_log: Table, ancestors_log: Table) -> dict[int, _Entry]:
    """The entries and all that they read, by id."""
    known = {row["EntryId"]: row for row in ancestors_log.iter_dict()}
    usage = dict(update_perf_log.view(["EntryId", "UsageNanos"]).snapshot().sum_by("EntryId").iter_tuple())
    found: dict[int, _Entry] = {}
    wanted = list(ids) if isinstance(ids, Sequence) else [ids]
    while wanted:
        if (entry := wanted.pop()) not in found:
            row = known.get(entry, {"EntryDescription": "not in the log", "Ancestors": []})
            lines = row["EntryDescription"][:_LONGEST_LINE], f"entry {entry}: {usage.get(entry, 0) / 1e6:.3f} ms"
            found[entry] = _Entry(lines, [int(parent) for parent in row["Ancestors"]])
            wanted += found[entry].parents
    return dict(sorted(found.items()))


def ancestor_dot(ids: Sequence[int] | int, update_perf_log: Table, ancestors_log: Table) -> str:
    """Return, in Graphviz's language, the entries with these ids and all that they read, with the time each took."""
    statements = []
    for entry, (lines, parents) in _lineage(ids, update_perf_log, ancestors_log).items():
        label = "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"') for line in lines)
        statements += [f'{entry} [shape=box, label="{label}"]', *(f"{parent} -> {entry}" for parent in parents)]
    return "digraph {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"


def _corners(entries: dict[int, _Entry]) -> dict[int, tuple[int, int]]:
    """Put each entry on the level below its lowest older parent."""
    levels: dict[int, int] = {}
    filled = [0] * len(entries)
    corners = {}
    for entry, (_, parents) in entries.items():
        level = levels[entry] = max((levels[parent] + 1 for parent in parents if parent in levels), default=0)
        corners[entry] = 1 + filled[level] * (_BOX_WIDTH + _GAP), 1 + level * (_BOX_HEIGHT + _GAP)
        filled[level] += 1
    return corners


def ancestor_svg(
    ids: Sequence[int] | int, update_perf_log: Table, ancestors_log: Table, filename: str | None = None
) -> str:
    """Return the graph of `ancestor_dot` as a picture, sources at the top, and write it to the file if one is named."""
    entries = _lineage(ids, update_perf_log, ancestors_log)
    corners, edges, boxes = _corners(entries), [], []
    for entry, (lines, parents) in entries.items():
        x, y = corners[entry]
        for left, top in map(corners.__getitem__, parents):
            edges.append(f'<path d="M{left + _BOX_WIDTH // 2} {top + _BOX_HEIGHT}L{x + _BOX_WIDTH // 2} {y}"/>')
        boxes.append(f'<rect x="{x}" y="{y}" width="{_BOX_WIDTH}" height="{_BOX_HEIGHT}" fill="white" stroke="gray"/>')
        boxes += [f'<text x="{x + 8}" y="{y + 18 * n}">{html.escape(line)}</text>' for n, line in enumerate(lines, 1)]
    width = max((x for x, _ in corners.values()), default=0) + _BOX_WIDTH + 1
    height = max((y for _, y in corners.values()), default=0) + _BOX_HEIGHT + 1
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" style="font: 12px monospace">'
        f'<g stroke="gray">{"".join(edges)}</g>{"".join(boxes)}</svg>'
    )
    if filename is not None:
        Path(filename).write_text(picture, encoding="utf-8")
    return picture
