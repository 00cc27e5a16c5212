"""The command line: ``python -m deephaven_go COMMAND``."""

import argparse
import sys

from deephaven_go import DHError


def _demo(args: argparse.Namespace) -> None:
    from deephaven_go import _demo

    _demo.run(args.file)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m deephaven_go", description="A real-time table engine.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser("demo", help="run one query on quotes, first static and then live")
    demo.add_argument("file", nargs="?", help="Parquet or CSV with columns Src, Bid and Ask (default: generated)")
    demo.set_defaults(run=_demo)

    args = parser.parse_args()
    try:
        args.run(args)
    except DHError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
