"""The command ``dhconfig``."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from deephaven_go import DHError, _core
from deephaven_go._base import encode

ADDRESS_VARIABLE = "DH_ROUTING"


def declare_address(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    """Add the argument that says where the routing configuration is."""
    default = os.environ.get(ADDRESS_VARIABLE) or None
    parser.add_argument(
        "--config",
        default=default,
        required=required and not default,
        metavar="ADDRESS",
        help=f"a folder, etcd://host:port or etcds://host:port (default: ${ADDRESS_VARIABLE})",
    )


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    topics = parser.add_subparsers(required=True, metavar="TOPIC")
    summaries = {
        "routing": "the main document",
        "dis": "import servers",
        "checkpoint": "stored locations",
        "schema": "the definitions of tables",
    }
    verbs = {
        topic: topics.add_parser(topic, help=summary).add_subparsers(required=True, metavar="COMMAND")
        for topic, summary in summaries.items()
    }

    def command(name: str, summary: str, file: str | None = None) -> argparse.ArgumentParser:
        topic, verb = name.split()
        one = verbs[topic].add_parser(verb, help=summary, description=summary)
        one.set_defaults(run=run, command=name, file=None)
        declare_address(one, required=name != "routing validate")
        if file:
            one.add_argument("--file", "-f", required=verb == "import", help=file)
        if topic == "dis" and verb != "list":
            one.add_argument("--name", required=True, type=_name)
        if verb in ("import", "add"):
            one.add_argument("--force", action="store_true", help="replace whatever is stored")
        if name in ("routing import", "routing edit", "dis delete"):
            one.add_argument("--abandon", action="store_true", help="go on even if it leaves stored rows behind")
        return one

    for topic in ("routing", "dis"):
        command(f"{topic} import", "validate a file and store it", "the YAML to read; - is standard input")
        command(f"{topic} export", "print what is stored, for editing and importing", "write it here")
    command("routing validate", "check a file, or else what is stored", "the YAML to read; - is standard input")
    command("routing edit", "change what is stored in $VISUAL or $EDITOR", "go on with an edit that was refused")
    explain = command("routing explain", "show where a table is written and read, and why", "YAML to try instead")
    explain.add_argument("table", metavar="NAMESPACE.TABLE")
    explain.add_argument("--partition", help="with --internal, narrows the answer to one location")
    explain.add_argument("--internal", metavar="WRITER")
    explain.add_argument("--service", help="the workers' table data service (default: default)")

    add = command("dis add", "add an import server; without ports it picks its own and registers them")
    add.add_argument("--claim", action="append", required=True, metavar="NAMESPACE[.TABLE]")
    add.add_argument("--storage", help="default: the first")
    add.add_argument("--failover-group")
    add.add_argument("--host", help="default: 127.0.0.1")
    add.add_argument("--tailer-port", type=int)
    add.add_argument("--table-data-port", type=int)
    add.add_argument("--tls", action="store_true")
    command("dis delete", "remove an import server that was added")
    command("dis list", "list all import servers")

    copy = command("schema copy", "define the tables of another configuration here too")
    copy.add_argument("--from", required=True, metavar="ADDRESS")

    checkpoints = command("checkpoint list", "list the locations in the storages that this machine sees")
    checkpoints.add_argument("table", nargs="?", metavar="NAMESPACE[.TABLE]")
    checkpoints.add_argument("--name", help="only this import server's")


def _name(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("a name cannot be empty")
    return text


def _call(request: dict[str, object], **changes: object) -> str:
    return _core.routing_command(encode(request | changes))


def _edit(request: dict[str, object], file: str | None) -> str:
    import subprocess
    import tempfile

    if file is None:
        exported = _call(request, command="routing export")
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="routing-", suffix=".yaml", delete=False) as new:
            new.write(exported)
    draft = Path(file or new.name)
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    try:
        if subprocess.call([*editor, draft]) != 0:
            raise DHError(message="the editor failed")
        printed = _call(request, command="routing import", text=draft.read_text("utf-8"))
    except DHError as error:
        sys.exit(f"error: {error}\nNothing was stored. To go on: dhconfig routing edit --file {draft}")
    if file is None:
        draft.unlink()
    return printed


def run(args: argparse.Namespace) -> None:
    """Carry the command out, and print its answer."""
    request = {name: value for name, value in vars(args).items() if name not in ("run", "file")}
    try:
        if args.command == "routing edit":
            print(_edit(request, args.file), end="")
        elif args.file is None or (args.file == "-" and args.command.endswith("export")):
            print(_call(request), end="")
        elif args.command.endswith("export"):
            Path(args.file).write_text(_call(request), "utf-8")
        else:
            text = sys.stdin.read() if args.file == "-" else Path(args.file).read_text("utf-8")
            print(_call(request, text=text), end="")
    except (OSError, UnicodeError, DHError) as error:
        sys.exit(f"error: {error}")


def main() -> None:
    """Run as a program of its own."""
    parser = argparse.ArgumentParser(prog="dhconfig", description="Show and change the routing configuration.")
    declare(parser)
    run(parser.parse_args())
