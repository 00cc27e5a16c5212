"""How a grid arranges a table's columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, cast

from deephaven_go import _core
from deephaven_go._base import TableBase, names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table


class SearchDisplayMode(Enum):
    """Whether a grid has a search box. By default it does."""

    DEFAULT = "Default"
    SHOW = "Show"
    HIDE = "Hide"


class Layout(TableBase):
    def layout_hints(
        self,
        front: str | Sequence[str] | None = None,
        back: str | Sequence[str] | None = None,
        freeze: str | Sequence[str] | None = None,
        hide: str | Sequence[str] | None = None,
        column_groups: Sequence[Mapping[str, Any]] | None = None,
        search_display_mode: SearchDisplayMode | None = None,
    ) -> Table:
        """Say which columns a grid shows first, last, always or not at all. These hints replace earlier ones.

        A group has a `name`, `children` that are columns or other groups, and perhaps a `color`.

        >>> from deephaven_go import empty_table
        >>> empty_table(1).update(["X = 1", "Y = 2"]).layout_hints(freeze="Y").attributes()
        {'LayoutHints': 'freeze=Y;'}
        """
        table = cast("Table", self)
        front = [name for name in names(front) if name not in names(back)]
        hints = {}
        for hint, columns in {"front": front, "back": back, "hide": hide, "freeze": freeze}.items():
            table.drop_columns(names(columns))  # refuses an unknown name
            hints[hint] = ",".join(dict.fromkeys(names(columns)))
        if not isinstance(search_display_mode, SearchDisplayMode | None):
            raise DHError(message=f"search_display_mode is a SearchDisplayMode, not {search_display_mode!r}")
        if search_display_mode not in (None, SearchDisplayMode.DEFAULT):
            hints["searchable"] = search_display_mode.value
        hints["columnGroups"] = _spell_groups(column_groups or [], table.column_names)
        spelled = "".join(f"{hint}={value};" for hint, value in hints.items() if value)
        return table.with_attributes({"LayoutHints": spelled})


def _spell_groups(groups: Sequence[Mapping[str, Any]], columns: list[str]) -> str:
    for group in groups:
        if not isinstance(group, Mapping) or not {"name", "children"} <= set(group) <= {"name", "children", "color"}:
            raise DHError(message=f"a column group is a dict of name, children and perhaps color, not {group!r}")
    group_names = names([group["name"] for group in groups])
    free = {*columns, *group_names}
    spelled = []
    for name, group in zip(group_names, groups, strict=True):
        if not name.replace("$", "_").isidentifier() or (columns + group_names).count(name) > 1:
            raise DHError(message=f"a group's name is like a column's, and is used once: {name!r}")
        for child in names(group["children"]):
            if child not in free or child == name:
                raise DHError(message=f"{child!r} in the group {name} is not a column or group, or is in two groups")
            free.remove(child)
        spelled.append(f"name:{name}::children:{','.join(names(group['children']))}")
        if group.get("color"):
            spelled[-1] += "::color:" + _core.evaluate("color(a0).toHex()", group["color"]).lower()
    return "|".join(spelled)
