"""Makes docs/reference.md from the package's signatures and docstrings. `make reference` runs it."""

import ast
import dataclasses
import enum
import functools
import importlib
import inspect
import pkgutil
import re
import textwrap
import types
from pathlib import Path

import deephaven_go
from deephaven_go import _absent
from deephaven_go.plot._shortcuts import Plots

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
INTRODUCTION = """# Python reference

Every public name of `deephaven_go`, by module. `make reference` generates this page from the source. `help()` and an
editor also show the types of the arguments, and examples. The functions of formulas are in [functions](functions.md).
"""
# Classes that a user is handed, and has no need to import.
UNEXPORTED = {"plot": {"Plots": Plots}}
# Names that the package's modules share among themselves.
HELPERS = "ArrowStream check_barriers css_of from_engine from_name listed report specs translated_errors"
# Classes that are made by functions and methods, so that their constructors may change.
HANDED_OUT = """Aggregation DataIndex DType ExecutionContext Feed Filter KeyValueSpec MultiJoinTable PartitionedTable
    PartitionedTableProxy Plots RollupNodeOperationsRecorder RollupTable TableType TableUpdate TreeTable
    RowGroupInfo UpdateByOperation"""


@functools.cache
def modules():
    found = pkgutil.walk_packages(deephaven_go.__path__, "deephaven_go.")
    public = {importlib.import_module(module.name) for module in found if "._" not in module.name}
    return [deephaven_go, *sorted(public, key=short_name)]


def is_definition(value):
    return inspect.isclass(value) or inspect.isroutine(value)


def declared_names(module):
    """What a module without `__all__` defines, assigns or imports under the same name again."""
    for statement in ast.parse(inspect.getsource(module)).body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.ImportFrom(names=names):
                yield from (alias.name for alias in names if alias.asname == alias.name)
            case ast.AnnAssign(target=ast.Name(id=name)):
                yield name
            case ast.Assign(targets=targets):
                yield from (
                    node.id
                    for target in targets
                    for node in ast.walk(target)
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                )


def is_type_alias(name, value):
    is_generic = type(value).__module__ == "typing" or isinstance(value, types.UnionType | types.GenericAlias)
    return is_generic or name.endswith("Like")


@functools.cache
def public_names(module):
    names = vars(module).get("__all__") or declared_names(module)
    found = {name: getattr(module, name) for name in names if name[0] != "_" and name not in HELPERS.split()}
    public = {name: value for name, value in found.items() if not is_type_alias(name, value)}
    return public | UNEXPORTED.get(short_name(module), {})


def short_name(module):
    return module.__name__.removeprefix("deephaven_go.")


def prose(value):
    """The docstring on one line, without its examples."""
    paragraphs = inspect.cleandoc(value.__doc__ or "").split("\n\n")
    text = " ".join(" ".join(part for part in paragraphs if not part.lstrip().startswith(">>>")).split())
    return text.replace("``", "`")


def signature(function, constructs=False):
    """Read from the source, which every version of Python spells alike."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    parameters = re.sub(r"^(self|cls)\b(, /)?(, )?", "", ast.unparse(node.args))
    result = "None" if constructs or not node.returns else ast.unparse(node.returns).strip("'")
    return f"({parameters})" + ("" if result == "None" or re.search(r"\b_", result) else f" -> {result}")


def item(title, value):
    return f"- `{title}`{': ' * bool(prose(value))}{prose(value)}"


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def members(cls):
    described = {above for base in cls.__mro__[1:] if base in exported_classes() for above in base.__mro__}
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("deephaven_go") and base not in described:
            found |= dict.fromkeys(inspect.get_annotations(base)) | dict(vars(base))
    public = (name for name, value in found.items() if name[0] != "_" and not isinstance(value, _absent.Attribute))
    return {name: getattr(found[name], "__func__", found[name]) for name in public}


@functools.cache
def exported_classes():
    return {value for module in modules() for value in public_names(module).values() if inspect.isclass(value)}


def constructor(cls):
    maker = vars(cls).get("__init__")
    if inspect.isfunction(maker) and maker.__code__.co_filename.endswith(".py"):
        call = signature(maker, constructs=True)
        return "" if "handle" in call or call == "()" else call
    if not dataclasses.is_dataclass(cls) or dataclasses.is_dataclass(cls.__base__):
        return ""
    fields = [node for node in ast.parse(inspect.getsource(cls)).body[0].body if isinstance(node, ast.AnnAssign)]
    parameters = [node.target.id + (f"={ast.unparse(node.value)}" if node.value else "") for node in fields]
    return f"({', '.join('*' if parameter == '_' else parameter for parameter in parameters)})"


def describe_class(name, cls):
    if issubclass(cls, enum.Enum):
        return [item(name, cls) + f" One of {code(cls.__members__)}."]
    lines = [item(name + ("" if name in HANDED_OUT.split() else constructor(cls)), cls)]
    if bases := [base.__name__ for base in cls.__bases__ if base in exported_classes()]:
        lines[0] += f" Extends {code(bases)}."
    attributes = []
    for member, value in sorted(members(cls).items()):
        if inspect.isfunction(value):
            lines.append("  " + item(member + signature(value), value))
        elif isinstance(value, property | functools.cached_property):
            lines.append("  " + item(member, value))
        else:
            attributes.append(member)
    return lines + [f"  - Attributes: {code(attributes)}"] * bool(attributes)


def homes():
    """The module and name that each definition is described under: where it is written, or else first exported."""
    places = [(module, *pair) for module in [*modules()[1:], deephaven_go] for pair in public_names(module).items()]
    places = [place for place in places if is_definition(place[2])]
    places.sort(key=lambda place: (place[2].__module__, place[2].__name__) != (place[0].__name__, place[1]))
    return {value: (short_name(module), name) for module, name, value in reversed(places)}


def section(module, home):
    lines, constants, aliases = [], [], []
    for name, value in public_names(module).items():
        if not is_definition(value):
            constants.append(name)
        elif home[value] != (short_name(module), name):
            aliases.append(f"`{name}` ({home[value][0]}{f'.{home[value][1]}' * (home[value][1] != name)})")
        elif inspect.isclass(value):
            lines += describe_class(name, value)
        else:
            lines.append(item(name + signature(value), value))
    lines += [f"- Values: {code(constants)}"] * bool(constants)
    lines += [f"- Described elsewhere: {', '.join(aliases)}"] * bool(aliases)
    return "\n\n".join(filter(None, [f"## {short_name(module)}", prose(module), "\n".join(lines)]))


def render():
    home = homes()
    index = ", ".join(f"[{short_name(module)}](#{short_name(module).replace('.', '')})" for module in modules())
    return "\n\n".join([INTRODUCTION.strip(), index, *(section(module, home) for module in modules())]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
