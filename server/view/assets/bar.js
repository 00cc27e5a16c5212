// The line under the rows: their number, the selection, the search box and the buttons.

import { counted, element, setAttribute, setText } from "./dom.js";
import { textBox } from "./header.js";
import { printable } from "./spelling.js";

const NOTICE_TIME = 3000;

export class Bar {
  #grid;
  #status = element("span", "dh-status");
  #detail = element("span", "dh-detail");
  #clear = element("button", "dh-clear", { type: "button", hidden: "" }, "Clear filters");
  #follow = element("button", "dh-follow", { type: "button", hidden: "", title: "Keep the last rows in view" }, "Follow");
  #notice = null;

  constructor(grid) {
    this.#grid = grid;
    this.search = textBox("dh-search", { placeholder: "search", "aria-label": "Search all columns" }, grid, (text) => grid.search(text));
    this.search.value = grid.query.search;
    this.node = element("div", "dh-bar", {}, this.#status, this.#detail, this.#clear, this.search, this.#follow);
    this.#clear.addEventListener("click", () => (grid.clearFilters(), grid.focus()));
    this.#follow.addEventListener("click", () => grid.change(() => (grid.following = !grid.following)));
  }

  /** Shows a message for a moment. */
  announce(text, isProblem = false) {
    const notice = { text, isProblem };
    this.#grid.change(() => (this.#notice = notice));
    setTimeout(() => this.#notice === notice && this.#grid.change(() => (this.#notice = null)), NOTICE_TIME);
  }

  draw() {
    const { layout, offline, error, following, query } = this.#grid;
    setAttribute(this.#status, "data-state", offline ? "offline" : error ? "failed" : layout?.schema.live ? "live" : null);
    setText(this.#status, offline ? "Disconnected" : this.#size());
    const { text, isProblem } = this.#notice ?? this.#problem() ?? { text: this.#selected() };
    setText(this.#detail, text);
    this.#detail.classList.toggle("dh-problem", Boolean(isProblem));
    this.search.hidden = !layout?.searchable;
    this.#clear.hidden = !query.isFiltered;
    this.#follow.hidden = !layout?.schema.live;
    setAttribute(this.#follow, "aria-pressed", following);
  }

  #size() {
    const { frame, query, error } = this.#grid;
    if (!frame) return error ? "Failed" : "Loading…";
    const isPart = query.isFiltered && !this.#grid.layout.schema.tree;
    return isPart ? `${frame.size.toLocaleString("en-US")} of ${counted(frame.total, "row")}` : counted(frame.size, "row");
  }

  #problem() {
    const [first] = Object.entries(this.#grid.frame?.problems ?? {});
    return first && { text: `${first[0]} is not filtered: ${first[1]}`, isProblem: true };
  }

  /** Sums one column of numbers, if all of the selected ones are here. */
  #sum({ top, left, right }, rows) {
    const { frame, layout } = this.#grid;
    const column = layout.shown[left];
    const values = top >= frame.first && frame.columns[column?.name]?.values.slice(top - frame.first, top - frame.first + rows);
    if (left !== right || values?.length !== rows || !["integer", "float"].includes(column.kind)) return "";
    const present = values.filter((value) => value !== null);
    if (column.kind === "float") return `, sum ${Number(present.reduce((sum, value) => sum + Number(value), 0).toPrecision(12))}`;
    return present.some((value) => value.endsWith("…")) ? "" : `, sum ${present.reduce((sum, value) => sum + BigInt(value), 0n)}`;
  }

  #selected() {
    const { selection, frame, layout } = this.#grid;
    const bounds = frame && selection.bounds;
    if (!bounds || bounds.top >= frame.size) return "";
    const [rows, columns] = [Math.min(bounds.bottom + 1, frame.size) - bounds.top, bounds.right - bounds.left + 1];
    if (rows * columns > 1) return `${counted(rows, "row")} × ${counted(columns, "column")}${this.#sum(bounds, rows)}`;
    const column = layout.shown[bounds.left];
    const value = frame.columns[column?.name]?.values[bounds.top - frame.first];
    if (value === undefined) return "";
    return `${column.name} = ${value === null ? "null" : column.kind === "text" ? `"${printable(value)}"` : printable(value)}`;
  }
}
