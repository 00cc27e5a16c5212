"""The command line: ``python -m deephaven_go COMMAND``."""

import argparse
import contextlib
import os
import runpy
import sys
import threading

from deephaven_go import DHError, _serve_command, _service_commands, as_deephaven


def _demo(args: argparse.Namespace) -> None:
    from deephaven_go import _demo

    if args.web:
        if args.file:
            sys.exit("error: --web simulates its own market, and takes no file")
        _serve_command.serve_variables(runpy.run_module("deephaven_go._web_demo", run_name="__main__"), args)
        return
    _demo.run(args.file)


def _run(args: argparse.Namespace) -> None:
    if not os.path.isfile(args.script):
        sys.exit(f"error: there is no file {args.script}")
    as_deephaven()
    sys.argv = [args.script, *args.arguments]
    sys.path.insert(0, os.path.dirname(os.path.abspath(args.script)))
    variables = runpy.run_path(args.script, run_name="__main__")
    if args.keep_running:
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()
    del variables  # they kept the script's tables ticking


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m deephaven_go", description="A real-time table engine.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser("demo", help="run one query on quotes, first static and then live")
    demo.add_argument("file", nargs="?", help="Parquet or CSV with columns Src, Bid and Ask (default: generated)")
    demo.add_argument("--web", action="store_true", help="serve a simulated market's tables and plots to a browser")
    _serve_command.declare_options(demo.add_argument_group("with --web"))
    demo.set_defaults(run=_demo)

    run = commands.add_parser("run", help="run a script in which `import deephaven` means this package")
    run.add_argument("--keep-running", action="store_true", help="keep its tables ticking until Ctrl-C")
    run.add_argument("script")
    run.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's own arguments")
    run.set_defaults(run=_run)

    _serve_command.declare(commands.add_parser("serve", help="run a script and serve its tables and plots"))
    _service_commands.declare(commands.add_parser)
    return parser


def main() -> None:
    args = _parser().parse_args()
    try:
        args.run(args)
    except DHError as error:
        if args.run is _run:
            raise  # the traceback shows the script's line
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
