"""The names of Deephaven that this package lacks, and errors that say why."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import PathFinder

JAVA = "it deals in Java objects, and there is no JVM"
SERVER = "it belongs to Deephaven's server and web console"
OUT_OF_SCOPE = "it is outside this project's scope"
NOT_YET = "it is not implemented"
JVM_LOG = "it reports the counters of the JVM and of Deephaven's code; docs/live.md lists the logs that exist"

# A name stands for all below it too. An entry has no effect once the name exists.
REASONS = {
    name: reason
    for reason, names in {
        JAVA: """jcompat configuration dtypes.from_jtype experimental.ema
            stream.kafka.consumer.object_processor_spec""",
        SERVER: """appmode plugin plugin_authorization pandasplugin ui perfmon.ancestor_image""",
        OUT_OF_SCOPE: """learn experimental.iceberg experimental.s3 experimental.sql""",
        NOT_YET: """dbc.odbc json plot stream.kafka.cdc
            stream.kafka.consumer.protobuf_spec stream.kafka.consumer.ProtobufProtocol
            experimental.table_data_service""",
        JVM_LOG: "perfmon.process_metrics_log perfmon.metrics_get_counters perfmon.metrics_reset_counters",
    }.items()
    for name in names.split()
}


def reason_for(name: str) -> str | None:
    """Return why a dotted name below the package is absent, if that is known."""
    parts = name.split(".")
    return next(filter(None, (REASONS.get(".".join(parts[:n])) for n in range(len(parts), 0, -1))), None)


def _message(name: str, reason: str) -> str:
    return f"deephaven_go does not offer Deephaven's {name}: {reason}. See docs/compatibility.md"


class _Finder:
    """The last finder of all, so it is asked only for modules that do not exist."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        package, _, rest = name.partition(".")
        if package == "deephaven_go" and (reason := reason_for(rest)):
            raise ModuleNotFoundError(_message(rest, reason))


def explain_in(module_name: str) -> None:
    """Make a module explain its absent names and, if it is a package, import its modules on first use."""
    module = sys.modules[module_name]

    def missing(attribute: str) -> object:
        full_name = f"{module_name}.{attribute}"
        if attribute.startswith("_"):
            raise AttributeError(f"module {module_name!r} has no attribute {attribute!r}")
        if "__path__" in vars(module) and PathFinder.find_spec(full_name, module.__path__):
            return importlib.import_module(full_name)
        name = full_name.partition(".")[2]
        if reason := reason_for(name):
            raise (ImportError if _is_importing() else AttributeError)(_message(name, reason))
        raise AttributeError(f"module {module_name!r} has no attribute {attribute!r}")

    vars(module)["__getattr__"] = missing


def _is_importing() -> bool:
    """Whether the name is wanted by ``from ... import``, which would drop the text of an AttributeError."""
    import opcode

    frame = sys._getframe(2)
    return frame.f_code.co_code[frame.f_lasti] == opcode.opmap["IMPORT_FROM"]


class Attribute:
    """An absent attribute of a class."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> object:
        raise AttributeError(_message(f"{owner.__name__}.{self._name}", self.reason))


def install() -> None:
    sys.meta_path.append(_Finder())
    explain_in("deephaven_go")
