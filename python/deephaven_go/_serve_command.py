"""The command ``deephaven-go serve``."""

import argparse
import contextlib
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from deephaven_go import as_deephaven

KEY_VARIABLE = "DEEPHAVEN_GO_PSK"


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "script", nargs="?", help="its tables and plots are published by name, unless that starts with _"
    )
    declare_options(parser)
    parser.set_defaults(run=run)


def declare_options(parser: argparse._ActionsContainer) -> None:
    """Add the arguments that say how to serve."""
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=10000, help="0 takes any free port (default: 10000)")
    parser.add_argument("--psk", help=f"the key that clients log in with (default: ${KEY_VARIABLE}, or generated)")
    parser.add_argument("--anonymous", action="store_true", help="let clients in without a key")
    parser.add_argument("--tls-cert", metavar="PEM")
    parser.add_argument("--tls-key", metavar="PEM")
    parser.add_argument("--insecure", action="store_true", help="allow another host without TLS or without a key")
    parser.add_argument("--console", action="store_true", help="let clients run any Python in the script's globals")


def run(args: argparse.Namespace) -> None:
    """Run the script, and serve its tables until Ctrl-C or SIGTERM."""
    as_deephaven()
    variables: dict[str, Any] = {"__name__": "__main__"}
    if args.script:
        if not os.path.isfile(args.script):
            sys.exit(f"error: there is no file {args.script}")
        sys.argv, variables["__file__"] = [args.script], args.script
        sys.path.insert(0, os.path.dirname(os.path.abspath(args.script)))
        exec(compile(Path(args.script).read_bytes(), args.script, "exec"), variables)
    serve_variables(variables, args)


def serve_variables(variables: dict[str, Any], args: argparse.Namespace) -> None:
    """Serve the tables and plots among a script's variables."""
    from deephaven_go._console import tables_in
    from deephaven_go.server import serve

    key = os.environ.get(KEY_VARIABLE) if args.psk is None else args.psk
    options = {name: getattr(args, name) for name in ("host", "anonymous", "tls_cert", "tls_key", "insecure")}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        contextlib.suppress(KeyboardInterrupt),
        serve(tables_in(variables), args.port, psk=key, console=args.console and variables, **options) as server,
    ):
        hidden = args.anonymous or (key and args.psk is None)  # a key from the environment stays out of logs
        address = server.url.partition("?")[0] if hidden else server.url
        print(f"Serving {', '.join(sorted(tables_in(variables))) or 'no tables'} at {address}", flush=True)
        threading.Event().wait()
