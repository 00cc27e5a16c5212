"""The commands that run a cluster's services."""

import argparse
import signal
import sys
from collections.abc import Callable

from deephaven_go import _core, _dhconfig
from deephaven_go._base import encode


def declare(add_command: Callable[..., argparse.ArgumentParser]) -> None:
    """Add the commands."""

    def service(kind: str, summary: str) -> argparse.ArgumentParser:
        parser = add_command(kind, help=summary, description=summary)
        parser.set_defaults(run=_serve, kind=kind)
        _dhconfig.declare_address(parser)
        if kind in ("tailer", "merge"):
            parser.add_argument("--name", default=kind, help="its name in logs and metrics")
        else:
            parser.add_argument("--name", required=True, help="its name in the routing")
            parser.add_argument("--bind", metavar="HOST", help="listen here and not on the endpoint's host")
            parser.add_argument("--tls-cert", metavar="PEM")
            parser.add_argument("--tls-key", metavar="PEM")
            parser.add_argument("--insecure", action="store_true", help="allow a host other than loopback without TLS")
        parser.add_argument("--metrics", metavar="[HOST:]PORT", help="serve /health and /metrics here, without a key")
        parser.add_argument("--log-format", choices=["json", "text"], default="json")
        return parser

    service("dis", "run a data import server, which stores rows and serves them live")
    tailer = service("tailer", "send binary and CSV logs to the import servers")
    tailer.add_argument("--logs", action="append", required=True, metavar="FOLDER", help="may be repeated")
    tailer.add_argument("--trim", action="store_true", help="delete the imported parts of binary logs")
    aggregator = service("log-aggregator", "log workers' rows and send them on to the import servers")
    aggregator.add_argument("--logs", nargs=1, required=True, metavar="FOLDER", help="where rows wait")
    proxy = service("proxy", "share one subscription and one cache among the workers of a host")
    proxy.add_argument("--cache-mb", type=int, default=256, help="default: 256")
    merge = service("merge", "move a table's finished intraday partitions into history")
    merge.add_argument("table", metavar="NAMESPACE.TABLE")
    merge.add_argument("--partition", action="append", help="may be repeated (default: all but the last)")
    merge.add_argument("--sort-by", action="append", metavar="COLUMN", help="may be repeated")
    merge.add_argument("--keep", action="store_true", help="leave the intraday copy")
    merge.add_argument("--every", type=float, default=0, metavar="SECONDS", help="keep running, and merge this often")
    _dhconfig.declare(add_command("dhconfig", help="show and change the routing configuration"))


def _serve(args: argparse.Namespace) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        _core.routing_serve(encode({name: value for name, value in vars(args).items() if name != "run"}))
    except KeyboardInterrupt:
        if args.kind == "merge" and not args.every:
            sys.exit("error: the merge was interrupted; run it again")
