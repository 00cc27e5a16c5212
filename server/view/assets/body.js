// The rows on screen. A row keeps its elements while it is visible, and only what differs is written.

import { ROW_HEIGHT, element, setAttribute, setChildren, setText } from "./dom.js";
import { INDENT } from "./layout.js";
import { isNumeric, shownText } from "./spelling.js";

const FLASH_TIME = 450;
const NO_COLOURS = ["", ""];

export class Body {
  node = element("div", "dh-body", { role: "rowgroup" });
  #grid;
  #rows = new Map();
  #flashing = new Map();
  #fading = null;

  constructor(grid) {
    this.#grid = grid;
  }

  /** Draws the frame's rows that lie between top and the bottom of the view, in those columns. */
  draw(top, height, columns) {
    const { frame } = this.#grid;
    const first = Math.max(frame.first, Math.floor(top / ROW_HEIGHT));
    const end = Math.min(frame.first + frame.keys.length, Math.ceil((top + height) / ROW_HEIGHT));
    const keys = frame.keys.slice(first - frame.first, end - frame.first);
    const visible = new Set(keys);
    const spare = [...this.#rows.values()].filter((row) => !visible.has(row.key));
    const rows = keys.map((key) => this.#rows.get(key) ?? spare.shift() ?? newRow());
    rows.forEach((row, i) => this.#drawRow(row, first + i, columns));
    this.#rows = new Map(rows.map((row) => [row.key, row]));
    setChildren(this.node, rows.map((row) => row.node));
    this.node.style.marginTop = `${Math.round(first * ROW_HEIGHT - top)}px`;
  }

  close() {
    clearTimeout(this.#fading);
  }

  #drawRow(row, position, columns) {
    const { frame, layout, query, selection } = this.#grid;
    const i = position - frame.first;
    const isSame = row.key === frame.keys[i];
    row.key = frame.keys[i];
    row.node.classList.toggle("dh-odd", position % 2 === 1);
    setAttribute(row.node, "aria-rowindex", position + 1);
    setAttribute(row.node, "aria-level", frame.depths?.[i]);
    setAttribute(row.node, "aria-expanded", frame.children?.[i] ? query.isOpen(row.key, frame.depths[i]) : null);
    setText(row.gutter, (position + 1).toLocaleString("en-US"));
    row.gutter.classList.toggle("dh-selected", selection.hasRow(position));
    row.gutter.style.width = `${layout.gutter}px`;
    row.cells = new Map(columns.map((column) => [column, row.cells.get(column) ?? newCell(column)]));
    const nodes = columns.map((column) => this.#drawCell(row.cells.get(column), column, position, isSame));
    const scrolling = columns.findIndex((column) => !column.frozen);
    row.gap.style.width = `${scrolling < 0 ? 0 : columns[scrolling].left - layout.frozenWidth}px`;
    nodes.splice(scrolling < 0 ? nodes.length : scrolling, 0, row.gap);
    setChildren(row.node, [row.gutter, ...nodes]);
  }

  #drawCell(cell, column, position, isSameRow) {
    const { frame, layout, selection } = this.#grid;
    const i = position - frame.first;
    const cells = frame.columns[column.name];
    const value = cells?.values[i];
    const role = rollupRole(layout.schema.rollupKeys, column, frame.depths?.[i]);
    const text = role === "total" ? "Total" : !cells || role === "absent" ? "" : shownText(column, cells, i);
    if (!isSameRow) cell.node.removeAttribute("data-flash");
    else if (value !== cell.value && value !== undefined && cell.value !== undefined) this.#flash(cell, column, value);
    cell.value = value;
    if (cell.text !== text) cell.node.textContent = cell.text = text;

    const isNode = frame.depths && column.index === 0;
    const classes = ["dh-cell", isNumeric(column) && "dh-number", value === null && role !== "total" && "dh-null", role === "inherited" && "dh-inherited"];
    classes.push(isNode && "dh-node", column.frozen && "dh-frozen", column.isEdge && "dh-edge");
    classes.push(selection.has(position, column.index) && "dh-selected", selection.isCursor(position, column.index) && "dh-cursor");
    const [own, ofRow] = [cells?.colours?.[i] ?? NO_COLOURS, frame.colours?.[i] ?? NO_COLOURS];
    classes.push((own[0] || ofRow[0]) && "dh-painted");
    const className = classes.filter(Boolean).join(" ");
    const style = {
      width: `${column.width}px`,
      left: column.frozen ? `${column.left}px` : "",
      paddingLeft: isNode ? `${8 + INDENT * (frame.depths[i] - 1)}px` : "",
      backgroundColor: own[0] || ofRow[0],
      color: own[1] || ofRow[1] || readableOn(own[0] || ofRow[0]),
    };
    const look = className + Object.values(style);
    if (cell.look !== look) {
      cell.look = look;
      cell.node.className = className;
      setAttribute(cell.node, "aria-selected", selection.has(position, column.index) || null);
      Object.assign(cell.node.style, style);
    }
    return cell.node;
  }

  #flash(cell, column, value) {
    const change = isNumeric(column) && value !== null && cell.value !== null ? value - cell.value : 0;
    setAttribute(cell.node, "data-flash", change > 0 ? "up" : change < 0 ? "down" : "other");
    this.#flashing.set(cell.node, performance.now() + FLASH_TIME);
    this.#fading ??= setTimeout(() => this.#fade(), FLASH_TIME);
  }

  #fade() {
    for (const [node, until] of this.#flashing) {
      if (until > performance.now()) continue;
      node.removeAttribute("data-flash");
      this.#flashing.delete(node);
    }
    this.#fading = this.#flashing.size ? setTimeout(() => this.#fade(), FLASH_TIME / 4) : null;
  }
}

/** In a rollup a key is the row's own, inherited from a row above it, or absent; the first row is the total. */
function rollupRole(keys, column, depth) {
  const level = keys?.indexOf(column.name) ?? -1;
  if (level < 0 || level === depth - 2) return null;
  if (level < depth - 2) return "inherited";
  return depth === 1 && column.index === 0 ? "total" : "absent";
}

/** The theme's text may not show on a background that was chosen for the other theme. */
function readableOn(background) {
  if (!background) return "";
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(background.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue >= 128 ? "black" : "white";
}

function newRow() {
  return { node: element("div", "dh-row", { role: "row" }), gutter: element("div", "dh-gutter", { role: "rowheader" }), gap: element("div", ""), cells: new Map() };
}

function newCell(column) {
  return { node: element("div", "dh-cell", { role: "gridcell", "data-column": column.name }) };
}
