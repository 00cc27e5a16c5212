// Which columns are shown, in which order, and how wide.

import { clamp } from "./dom.js";
import { decimalsFor, shownText } from "./spelling.js";

export const INDENT = 16;
const PADDING = 18;
const ORDER_MARK = 16;
const NARROWEST = 40;
const NARROWEST_FIT = 72;
const WIDEST_FIT = 380;
const WIDEST = 4000;
const MEASURED = 4;

const pen = document.createElement("canvas").getContext("2d");

/** Reads the attribute of layout_hints, such as `front=A,B;columnGroups=name:G::children:A,B::color:#ff0000;`. */
function parseHints(text) {
  const hints = new Map(text.split(";").map((part) => part.split("=")));
  const list = (name) => hints.get(name)?.split(",") ?? [];
  const groups = (hints.get("columnGroups")?.split("|") ?? []).map((group) => Object.fromEntries(group.split("::").map((field) => field.split(":"))));
  const groupOf = new Map(groups.flatMap((group) => (group.children ?? "").split(",").map((child) => [child, group])));
  return { front: list("front"), back: list("back"), freeze: list("freeze"), hide: list("hide"), searchable: hints.get("searchable") !== "Hide", groupOf };
}

/** Returns the groups that a column is in, the innermost first. */
function groupsOf(name, groupOf) {
  const groups = [];
  for (let group = groupOf.get(name); group && !groups.includes(group); group = groupOf.get(group.name)) groups.push(group);
  return groups;
}

/** Moves the members of each group up to its first. */
function gathered(columns, depth = 1) {
  const byGroup = new Map();
  for (const column of columns) {
    const key = column.groups.at(-depth) ?? column;
    byGroup.set(key, [...(byGroup.get(key) ?? []), column]);
  }
  return [...byGroup.values()].flatMap((members) => (members.length > 1 ? gathered(members, depth + 1) : members));
}

export class Layout {
  all = [];
  shown = [];
  gutter = 0;
  /** Counts the changes, for those who draw. */
  version = 0;

  /** `choices` are those of an earlier layout. */
  constructor(schema, fontFamily, choices, version = 0) {
    const hints = parseHints(schema.hints);
    const rank = ({ name }) => {
      const [frozen, front] = [hints.freeze.indexOf(name), hints.front.indexOf(name)];
      return frozen >= 0 ? frozen - 2e6 : front >= 0 ? front - 1e6 : hints.back.indexOf(name) + 1;
    };
    const columns = schema.columns.map((column) => ({
      ...column,
      frozen: hints.freeze.includes(column.name),
      hidden: hints.hide.includes(column.name),
      groups: groupsOf(column.name, hints.groupOf),
      decimals: 0,
      width: NARROWEST_FIT,
    }));
    Object.assign(this, { schema, fontFamily, version, searchable: hints.searchable, all: gathered(columns.sort((a, b) => rank(a) - rank(b))) });
    for (const column of this.all) {
      this.#fitHeading(column);
      column.hinted = { frozen: column.frozen, hidden: column.hidden };
      Object.assign(column, choices.find(({ name }) => name === column.name));
    }
    if (this.all.every((column) => column.hidden)) for (const column of this.all) column.hidden = column.hinted.hidden;
    this.arrange();
  }

  /** What the user changed about the columns, as plain data. */
  get choices() {
    const changed = this.all.map(({ name, width, resized, frozen, hidden, hinted }) => ({
      name,
      ...(resized && { width, resized }),
      ...(frozen !== hinted.frozen && { frozen }),
      ...(hidden !== hinted.hidden && { hidden }),
    }));
    return changed.filter((choice) => Object.keys(choice).length > 1);
  }

  /** Call it after a change to a column's width, or to whether it is hidden or frozen. */
  arrange() {
    const shown = this.all.filter((column) => !column.hidden);
    this.shown = [...shown.filter((column) => column.frozen), ...shown.filter((column) => !column.frozen)];
    this.width = this.frozenWidth = this.gutter;
    for (const [index, column] of this.shown.entries()) {
      Object.assign(column, { index, left: this.width, isEdge: column.frozen && !this.shown[index + 1]?.frozen });
      this.width += column.width;
      if (column.frozen) this.frozenWidth = this.width;
    }
    this.version++;
  }

  /** Returns the frozen columns and those between two distances from the left edge. */
  between(left, right) {
    return this.shown.filter((column) => column.frozen || (column.left + column.width > left && column.left < right));
  }

  at(x, scrolled) {
    const position = x < this.frozenWidth ? x : x + scrolled;
    return this.shown.find((column) => position < column.left + column.width) ?? this.shown.at(-1);
  }

  resize(column, width) {
    Object.assign(column, { width: clamp(Math.round(width), NARROWEST, WIDEST), resized: true });
    this.arrange();
  }

  /** Widens the columns, but for those that the user sized, to hold a frame's values. */
  fit(frame) {
    const before = this.width;
    this.gutter = Math.max(this.gutter, 14 + this.#measure(Math.max(frame.size, 10).toLocaleString("en-US"), "11px"));
    let width = this.gutter;
    for (const column of this.shown) {
      const cells = frame.columns[column.name];
      if (cells) {
        column.decimals = decimalsFor(column, cells.values);
        if (!column.resized) column.width = Math.max(column.width, Math.min(this.#needed(column, frame), WIDEST_FIT));
      }
      width += column.width;
    }
    if (width !== before) this.arrange();
  }

  fitExactly(column, frame) {
    this.#fitHeading(column);
    column.width = clamp(frame?.columns[column.name] ? this.#needed(column, frame) : 0, column.width, WIDEST);
    column.resized = false;
    this.arrange();
  }

  #fitHeading(column) {
    const needed = Math.max(this.#measure(column.name, "600 13px") + ORDER_MARK, this.#measure(column.type, "11px")) + PADDING;
    column.width = clamp(needed, NARROWEST_FIT, WIDEST_FIT);
  }

  #needed(column, frame) {
    const cells = frame.columns[column.name];
    const texts = frame.keys.map((_, i) => shownText(column, cells, i)).sort((a, b) => b.length - a.length);
    const indent = frame.depths && column.index === 0 ? INDENT * Math.max(...frame.depths) : 0;
    const font = this.schema.tree ? "600 13px" : "13px";
    return Math.max(0, ...[...new Set(texts)].slice(0, MEASURED).map((text) => this.#measure(text, font))) + indent + PADDING + 2;
  }

  /** A canvas has no tabular figures, so each digit counts as a zero. */
  #measure(text, font) {
    const wanted = `${font} ${this.fontFamily}`;
    if (pen.wanted !== wanted) pen.font = pen.wanted = wanted;
    return Math.ceil(pen.measureText(text.replace(/\d/g, "0")).width);
  }
}
