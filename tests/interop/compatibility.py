"""Compares our public names and parameters with Deephaven's. Run as a script, it rewrites docs/compatibility.md."""

import hashlib
import importlib
import inspect
import json
from collections import defaultdict

import oracle
import survey
from deephaven_go import _absent, empty_table

PAGE = oracle.ROOT / "docs" / "compatibility.md"
UNEXPLAINED = "it is not implemented"
INTRODUCTION = f"""# Compatibility with Deephaven

The names of Deephaven {oracle.VERSION} that this package has, and those that it lacks.
[porting](porting.md) says how to run a script, and [differences](differences.md) lists the results that differ.

`python tests/interop/compatibility.py` generates this page from the installed `deephaven` package. It compares names
and parameters; the parity tests compare behaviour. Attributes and constructors that expose Java objects (`j_*`) are
absent everywhere, and are not counted.
"""


def their_names():
    source = inspect.getsource(survey)
    path = oracle.CACHE / f"names-{hashlib.sha256((oracle.VERSION + source).encode()).hexdigest()[:16]}.json"
    if not path.exists():
        oracle.run_on_deephaven(f"{source}\nstore_survey({str(path)!r})")
    return json.loads(path.read_text())


def example_of(cls):
    """An instance, for the classes whose members exist only on one."""
    parts = empty_table(1).update("X = i").partition_by("X")
    return next((instance for instance in (parts, parts.proxy()) if type(instance) is cls), None)


def find(module, name):
    """Return our value of that name, or raise ImportError or AttributeError."""
    value = importlib.import_module(f"deephaven_go.{module}".rstrip("."))
    for part in name.split("."):
        if not hasattr(value, part) and (instance := example_of(value)) is not None:
            value = instance
        declared = any(part in vars(base).get("__annotations__", ()) for base in getattr(value, "__mro__", ()))
        value = getattr(value, part, None) if declared else getattr(value, part)
    return value


def exists(module):
    try:
        return bool(importlib.import_module(f"deephaven_go.{module}"))
    except ImportError:
        return False


def accepts(ours, theirs):
    """Whether every call that suits their parameters suits ours."""
    if theirs is None or ours is None or any(name.startswith("j_") for name in theirs) or theirs == ["*", "**"]:
        return True
    shared = all(our in (their, their + "=") for our, their in zip(ours, theirs, strict=False))
    return shared and len(ours) >= len(theirs) and all(name[-1] in "=*" for name in ours[len(theirs) :])


def reason(error):
    if "does not offer" in str(error):
        return str(error).partition(": ")[2].partition(". See")[0]
    return UNEXPLAINED


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def render():
    present, absent, different = [], [], []
    for module, names in sorted(their_names().items()):
        if not names and _absent.reason_for(module) and not exists(module):
            names = {"anything": None}
        title, found, missing = f"`{module or 'deephaven'}`", [], defaultdict(list)
        for name, theirs in names.items():
            try:
                ours = survey.describe(find(module, name))
            except (ImportError, AttributeError) as error:
                if "." not in name or name.partition(".")[0] in found:
                    missing[reason(error)].append(name)
                continue
            found.append(name)
            if not accepts(ours, theirs):
                different.append(f"| `{module}.{name}` | `{', '.join(theirs)}` | `{', '.join(ours)}` |")
        if found:
            outermost = [name for name in found if "." not in name]
            present.append(f"| {title} | {len(found)} of {len(names)} | {code(outermost)} |")
        elif any(row.startswith(f"| `{module.rpartition('.')[0]}` | all |") for row in absent):
            continue
        for why, lacking in missing.items():
            absent.append(f"| {title} | {code(lacking) if found else 'all'} | {why[0].upper()}{why[1:]} |")
    sections = [
        ("Present\n\nThe counts include the members of classes.", "Module | Count | Names", present),
        ("Absent", "Module | Names | Why", absent),
        ("Different parameters", "Name | Deephaven | deephaven_go", different),
    ]
    tables = (
        f"\n## {title}\n\n| {head} |\n|---|---|---|\n" + "\n".join(rows) + "\n"
        for title, head, rows in sections
        if rows
    )
    return INTRODUCTION + "".join(tables)


if __name__ == "__main__":
    PAGE.write_text(render())
