"""Lists a package's public names with their parameters. Deephaven receives this file as text."""

import enum
import importlib
import inspect
import json
import pkgutil


def parameters(value):
    """The names of a callable's parameters, with ``=`` after the optional ones, or None."""
    try:
        found = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [stars.get(p.kind) or p.name + "=" * (p.default is not p.empty) for p in found if p.name != "self"]


def describe(value):
    is_enum = inspect.isclass(value) and issubclass(value, enum.Enum)
    return parameters(value) if inspect.isroutine(value) or (inspect.isclass(value) and not is_enum) else None


def _defined_in(module, name, value):
    if module.__name__ == "deephaven":
        return name in module.__all__
    if inspect.isclass(value) or inspect.isroutine(value):
        return getattr(value, "__module__", None) == module.__name__
    if module.__name__.endswith(".constants"):
        return name.isupper()
    return type(value).__module__ == module.__name__


def store_survey(path):
    """Write, for each module of Deephaven, the parameters of each name in it and in its classes."""
    package = importlib.import_module("deephaven")
    found = {}
    for module_name in ["deephaven", *(m.name for m in pkgutil.walk_packages(package.__path__, "deephaven."))]:
        if "._" in module_name:
            continue
        names = found[module_name.partition(".")[2]] = {}
        try:
            module = importlib.import_module(module_name)
        except Exception:  # It needs a package that is not installed.
            continue
        for name, value in list(vars(module).items()):
            if name.startswith("_") or not _defined_in(module, name, value):
                continue
            names[name] = describe(value)
            if inspect.isclass(value) and module is not package:
                own = [base for base in value.__mro__ if base is value or base.__name__.startswith("_Base")]
                for member in sorted({member for base in own for member in vars(base)}):
                    if not member.startswith(("_", "j_")):
                        names[f"{name}.{member}"] = describe(getattr(value, member, None))
    with open(path, "w") as file:
        json.dump(found, file)
