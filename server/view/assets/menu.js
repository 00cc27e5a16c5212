// The menu of a right click on a cell or a heading.

import { clamp, counted, element } from "./dom.js";
import { ALL_DEPTHS } from "./query.js";
import { filterFor } from "./spelling.js";

/** Returns sections of [label, action], where an entry that does not apply is false. */
function entries(grid, column, row) {
  const { layout, query, frame } = grid;
  const value = row === null ? undefined : frame.columns[column.name]?.values[row - frame.first];
  const hidden = layout.all.filter((other) => other.hidden);
  const rearrange = (columns, settings) => () => {
    for (const changed of columns) Object.assign(changed, settings);
    grid.selection.clear();
    layout.arrange();
  };
  const sort = (descending) => () => grid.requery(() => (query.sorts = [{ column: column.name, descending }]));
  return [
    [
      row !== null && ["Copy", () => grid.copy(false)],
      row !== null && ["Copy with names", () => grid.copy(true)],
      row === null && ["Select column", () => grid.selection.select({ row: 0, column: column.index }, { row: Number.MAX_SAFE_INTEGER, column: column.index })],
    ],
    [
      value !== undefined && ["Keep this value", () => grid.filter(column, filterFor(column, value, false))],
      value !== undefined && ["Leave out this value", () => grid.filter(column, filterFor(column, value, true))],
      query.isFiltered && ["Clear filters", () => grid.clearFilters()],
    ],
    [column.sortable && ["Sort ascending", sort(false)], column.sortable && ["Sort descending", sort(true)], query.sorts.length > 0 && ["Clear sort", () => grid.requery(() => (query.sorts = []))]],
    layout.schema.tree ? [["Expand all", () => query.openTo(ALL_DEPTHS)], ["Collapse all", () => query.openTo(0)]] : [],
    [
      ["Fit width", () => layout.fitExactly(column, frame)],
      [column.frozen ? "Unfreeze column" : "Freeze column", rearrange([column], { frozen: !column.frozen })],
      layout.shown.length > 1 && ["Hide column", rearrange([column], { hidden: true })],
      hidden.length > 0 && [`Show ${counted(hidden.length, "hidden column")}`, rearrange(hidden, { hidden: false })],
    ],
  ];
}

export function openMenu(grid, { clientX, clientY }, column, row) {
  const menu = element("div", "dh-menu", { role: "menu", popover: "manual" });
  for (const section of entries(grid, column, row).map((all) => all.filter(Boolean))) {
    if (section.length && menu.firstChild) menu.append(element("hr", ""));
    for (const [label, act] of section) {
      const button = element("button", "", { role: "menuitem", type: "button" }, label);
      button.addEventListener("click", () => (grid.focus(), grid.change(act)));
      button.addEventListener("pointermove", () => button.focus());
      menu.append(button);
    }
  }
  const buttons = [...menu.querySelectorAll("button")];
  menu.addEventListener("mousedown", (event) => event.preventDefault());
  menu.addEventListener("focusout", (event) => menu.contains(event.relatedTarget) || setTimeout(() => menu.remove()));
  menu.addEventListener("keydown", (event) => {
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (step) buttons.at((buttons.indexOf(event.target) + step) % buttons.length).focus();
    if (event.key === "Escape") grid.focus();
    if (step || event.key === "Escape") event.preventDefault();
    event.stopPropagation();
  });
  grid.root.append(menu);
  menu.showPopover();
  menu.style.left = `${clamp(clientX, 0, innerWidth - menu.offsetWidth - 4)}px`;
  menu.style.top = `${clamp(clientY, 0, innerHeight - menu.offsetHeight - 4)}px`;
  buttons[0].focus();
}
