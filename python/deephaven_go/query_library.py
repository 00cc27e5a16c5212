"""Imports for formulas. The classes in docs/functions.md need none, and no import adds another."""

from deephaven_go import _core
from deephaven_go.dherror import DHError

_imports: set[str] = set()


def import_class(name: str) -> None:
    """Note the import of a class. Formulas know each class by its short name already."""
    _imports.add(f"import {_checked(name)};")


def import_package(name: str) -> None:
    """Note the import of a package. Formulas know each class by its short name already."""
    _imports.add(f"import {_checked(name)}.*;")


def import_static(name: str) -> None:
    """Let all later formulas use a class's functions and constants without naming the class."""
    _core.evaluate("importStatic(a0)", _checked(name))
    _imports.add(f"import static {name}.*;")


def imports() -> list[str]:
    """Return the imports made so far, as Java statements."""
    return sorted(_imports)


def _checked(name: str) -> str:
    if not isinstance(name, str) or not all(part.isidentifier() for part in name.split(".")):
        raise DHError(message=f"expected a dotted Java name, not {name!r}")
    return name
