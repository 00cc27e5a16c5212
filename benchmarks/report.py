"""Turns measurements into Markdown tables with ratios and verdicts."""

from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.checksum import agree
from benchmarks.model import BEST_PEER, ENGINES, OURS, Group, Measurement, Target, Workload
from benchmarks.runner import Results

_TITLES = {OURS: "Ours", "deephaven": "Deephaven", "polars": "Polars", "duckdb": "DuckDB"}


def faults(workload: Workload, results: Results) -> list[str]:
    """What makes this row's figures unfit to report: a checksum that differs, or a failure of ours."""
    measured = [(engine, m) for engine in reversed(ENGINES) for m in results.get((workload, engine), [])]
    sums = [(f"{engine} {m.form}".strip(), m.checksum) for engine, m in measured if not m.error]
    return [
        *(f"the checksum of {name} differs from {sums[0][0]}'s" for name, s in sums[1:] if not agree(sums[0][1], s)),
        *(f"ours failed: {m.error}" for engine, m in measured if engine == OURS and m.error and not m.lacking),
    ]


@dataclass
class GroupReport:
    group: Group
    rows: list[Workload]  # Those of the group that were selected.
    results: Results

    def markdown(self) -> str:
        engines = [engine for engine in ENGINES if any((row, engine) in self.results for row in self.rows)]
        lines = [f"## {self.group.name}", ""]
        lines.append(_line([f"Work ({self.group.figure})", *(_TITLES.get(e, e) for e in engines), "Ratio (target)"]))
        lines.append(_line(["---", *["---:"] * len(engines), "---"]))
        lines += [_line([row.name, *(self._cell(row, e) for e in engines), self._verdicts(row)]) for row in self.rows]
        return "\n".join([*lines, "", *self._mean(), *self._notes(engines)]).rstrip() + "\n"

    def _best(self, row: Workload, engine: str) -> Measurement | None:
        done = [m for m in self.results.get((row, engine), []) if not m.error]
        return min(done, key=lambda m: m.figures[self.group.figure], default=None)

    def _cell(self, row: Workload, engine: str) -> str:
        if best := self._best(row, engine):
            return _number(best.figures[self.group.figure]) + (f" ({best.form})" if best.form else "")
        tried = self.results.get((row, engine))
        return "" if not tried else "lacking" if tried[0].lacking else "failed"

    def _ratio(self, row: Workload, against: str) -> float | None:
        if against == BEST_PEER:
            others = [self._best(row, "polars"), self._best(row, "duckdb")]
        elif against in ENGINES:
            others = [self._best(row, against)]
        else:
            others = [self._best(other, OURS) for other in self.rows if other.name == against]
        figures = [other.figures[self.group.figure] for other in others if other]
        ours = self._best(row, OURS)
        if not ours or not figures or faults(row, self.results):
            return None
        return min(figures) / ours.figures[self.group.figure]

    def _verdicts(self, row: Workload) -> str:
        # A row's own target replaces the group's against the same opponent.
        targets = {target.against: target for target in (*self.group.each, *row.targets)}.values()
        return "; ".join(_verdict(ratio, t) for t in targets if (ratio := self._ratio(row, t.against)))

    def _mean(self) -> list[str]:
        target = self.group.mean
        ratios = [ratio for row in self.rows if target and (ratio := self._ratio(row, target.against))]
        if not target or not ratios:
            return []
        covered = f"{len(ratios)} of {len(self.group.workloads)} rows"
        return [f"Geometric mean of {covered}: {_verdict(geometric_mean(ratios), target)}.", ""]

    def _notes(self, engines: list[str]) -> list[str]:
        notes = []
        for row in self.rows:
            notes += [f"- **{row.name}: {fault}**" for fault in faults(row, self.results)]
            for engine in engines:
                unmeasured = [
                    m for m in self.results.get((row, engine), []) if m.error and (engine != OURS or m.lacking)
                ]
                notes += [f"- {row.name}, {f'{engine} {m.form}'.strip()}: {m.error}" for m in unmeasured]
        return notes


def _verdict(ratio: float, target: Target) -> str:
    against = _TITLES.get(target.against, target.against)
    outcome = "met" if ratio >= target.ratio else "**MISSED**"
    return f"{_number(ratio)}x {against} ({_number(target.ratio)}x {outcome})"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
