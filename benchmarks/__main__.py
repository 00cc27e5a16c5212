"""Time deephaven_go beside its peers and print Markdown tables."""

import argparse
import re
import sys
from pathlib import Path

from benchmarks import machine, runner
from benchmarks.data import VARIANTS
from benchmarks.model import ENGINES, FULL_SIZE, Settings
from benchmarks.report import GroupReport, faults
from benchmarks.workloads import GROUPS


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("-g", "--groups", default="", metavar="REGEX", help="only groups whose names match")
    parser.add_argument("-r", "--rows", default="", metavar="REGEX", help="only workloads whose names match")
    parser.add_argument("-e", "--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("-s", "--size", type=float, default=FULL_SIZE, help="rows of the main table (default: 1e7)")
    parser.add_argument("-v", "--variant", choices=VARIANTS, default=VARIANTS[0], help="the shape of the data")
    parser.add_argument("--cache", type=Path, default=runner.HERE.parent / ".cache" / "benchmarks")
    parser.add_argument("--reuse-peers", action="store_true", help="take the peers' results from the cache if there")
    args = parser.parse_args()
    if args.size < 1000:
        parser.error("the size must be at least 1000")

    groups = [group for group in GROUPS if re.search(args.groups, group.name, re.IGNORECASE)]
    rows = {g: [w for w in g.workloads if re.search(args.rows, w.name, re.IGNORECASE)] for g in groups}
    workloads = list(dict.fromkeys(workload for selected in rows.values() for workload in selected))
    if not workloads:
        parser.error(f"nothing matches; the groups are: {'; '.join(group.name for group in GROUPS)}")

    settings = Settings(int(args.size), args.variant, str(args.cache.resolve()))
    results = runner.measure(workloads, args.engines, settings, args.reuse_peers)
    reused = " Peers' figures may come from an earlier run." if args.reuse_peers else ""
    print(f"{machine.describe(args.engines)} {settings.size:,} rows, {settings.variant} data.{reused}\n")
    for group, selected in rows.items():
        if selected:
            print(GroupReport(group, selected, results).markdown())
    return any(faults(workload, results) for workload in workloads)


if __name__ == "__main__":
    sys.exit(main())
