// The groups, names, types and filter boxes above the rows.

import { drag, element, setAttribute, setChildren, setText } from "./dom.js";
import { isNumeric } from "./spelling.js";

const TYPING_PAUSE = 150;
const EXAMPLES = {
  text: "abc contains, =abc is exactly, !abc lacks",
  instant: "2024-03-15, >=2024-03-15 09:30",
  other: "abc, =abc, !abc",
};

/** Returns a box that reports its text when typing pauses, and hands the keys back to the grid when done. */
export function textBox(className, attributes, grid, changed) {
  const box = element("input", className, { type: "text", spellcheck: false, autocomplete: "off", ...attributes });
  let pause;
  const report = () => (clearTimeout(pause), changed(box.value));
  box.addEventListener("input", () => (clearTimeout(pause), (pause = setTimeout(report, TYPING_PAUSE))));
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "Escape", "ArrowDown"].includes(event.key)) return;
    if (event.key === "Escape") box.value = "";
    event.preventDefault();
    event.stopPropagation();
    report();
    grid.focus();
  });
  return box;
}

export class Header {
  node = element("div", "dh-header", { role: "rowgroup" });
  #grid;
  #parts = new Map();
  #corner = element("div", "dh-gutter");
  #line = element("div", "dh-line", { role: "row" });
  #drawn = null;

  constructor(grid) {
    this.#grid = grid;
  }

  filterBox(column) {
    return this.#partsOf(column).filter;
  }

  draw() {
    const { layout, query, frame } = this.#grid;
    const state = JSON.stringify([layout.version, query.sorts, frame?.problems, frame?.zone]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    this.#corner.style.width = `${layout.gutter}px`;
    setChildren(this.#line, [this.#corner, ...layout.shown.map((column) => this.#drawColumn(column))]);
    const depth = Math.max(0, ...layout.shown.map((column) => column.groups.length));
    setChildren(this.node, [...Array.from({ length: depth }, (_, i) => this.#groupLine(depth - 1 - i)), this.#line]);
  }

  #drawColumn(column) {
    const { query, frame } = this.#grid;
    const { box, head, order, type, filter } = this.#partsOf(column);
    box.className = `dh-column${isNumeric(column) && !(frame?.depths && column.index === 0) ? " dh-number" : ""}`;
    place(box, column, column.width);
    const rank = query.sorts.findIndex((key) => key.column === column.name);
    const descending = query.sorts[rank]?.descending;
    setAttribute(head, "aria-sort", rank < 0 ? null : descending ? "descending" : "ascending");
    setText(order, rank < 0 ? "" : (descending ? "▼" : "▲") + (query.sorts.length > 1 ? rank + 1 : ""));
    setText(type, column.kind === "instant" && frame ? `${column.type}, ${frame.zone}` : column.type);
    const problem = frame?.problems?.[column.name];
    setAttribute(filter, "aria-invalid", typeof problem === "string");
    filter.title = typeof problem === "string" ? problem : `${isNumeric(column) ? "5, >5, !=5" : EXAMPLES[column.kind]}; null, !null; join with && or ||`;
    return box;
  }

  #groupLine(level) {
    const spans = [];
    for (const column of this.#grid.layout.shown) {
      const group = column.groups[level];
      const last = spans.at(-1);
      if (group && last?.group === group && last.first.frozen === column.frozen) last.width += column.width;
      else spans.push({ group, first: column, width: column.width });
    }
    const labels = spans.map(({ group, first, width }) => {
      const label = element("div", "dh-group", {}, group?.name ?? "");
      if (/^#[0-9a-f]{6}$/i.test(group?.color)) label.style.setProperty("--dh-group", group.color);
      place(label, first, width);
      return label;
    });
    const corner = element("div", "dh-gutter");
    corner.style.width = this.#corner.style.width;
    return element("div", "dh-line", {}, corner, ...labels);
  }

  #partsOf(column) {
    if (this.#parts.has(column)) return this.#parts.get(column);
    const grid = this.#grid;
    const named = { "data-column": column.name };
    const [order, type, grip] = [element("span", "dh-order"), element("div", "dh-type"), element("div", "dh-grip", named)];
    const title = element("div", "dh-title", {}, element("span", "dh-name", {}, column.name), order);
    const head = element("div", `dh-head${column.sortable ? " dh-sortable" : ""}`, { ...named, role: "columnheader", title: column.name }, title, type);
    const filter = textBox("dh-filter", { ...named, placeholder: "filter", "aria-label": `Filter ${column.name}` }, grid, (text) => grid.filter(column, text));
    filter.value = grid.query.filters[column.name] ?? "";
    head.addEventListener("click", (event) => grid.cycleSort(column, event.shiftKey));
    grip.addEventListener("dblclick", () => grid.change(() => grid.layout.fitExactly(column, grid.frame)));
    grip.addEventListener("pointerdown", (pressed) => {
      const offset = column.width - pressed.clientX;
      drag(grip, pressed, (moved) => grid.change(() => grid.layout.resize(column, offset + moved.clientX)));
    });
    this.#parts.set(column, { box: element("div", "", {}, head, filter, grip), head, order, type, filter });
    return this.#parts.get(column);
  }
}

function place(node, column, width) {
  node.classList.toggle("dh-frozen", column.frozen);
  node.classList.toggle("dh-edge", column.isEdge);
  node.style.width = `${width}px`;
  node.style.left = column.frozen ? `${column.left}px` : "";
}
