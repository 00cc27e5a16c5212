// What the keys and the pointer do in the rows.

import { ROW_HEIGHT, clamp, drag } from "./dom.js";
import { INDENT } from "./layout.js";
import { openMenu } from "./menu.js";
import { printable } from "./spelling.js";

const DRAG_SCROLL_PAUSE = 40;

export function listen(grid) {
  grid.box.addEventListener("keydown", (event) => {
    if (event.target !== grid.box || event.altKey || !grid.frame || !press(grid, event)) return;
    event.preventDefault();
    event.stopPropagation();
    grid.redraw();
  });
  grid.box.addEventListener("pointerdown", (event) => event.target.closest(".dh-row") && point(grid, event));
  // A press on a cell captures the pointer for the box. One on a node's arrow does not, and has opened the node already.
  grid.box.addEventListener("dblclick", (event) => event.target === grid.box && grid.selection.cursor && grid.toggle(grid.selection.cursor.row));
  grid.box.addEventListener("pointerover", ({ target }) => target.matches(".dh-cell") && explain(grid, target));
  grid.box.addEventListener("contextmenu", (event) => {
    if (event.target.matches("input") || !grid.frame || !grid.layout.shown.length) return;
    event.preventDefault();
    event.stopPropagation();
    const cell = event.target === grid.box ? grid.selection.cursor : cellAt(grid, event);
    if (cell) openMenu(grid, event, grid.layout.shown[cell.column], event.target.closest(".dh-header") ? null : cell.row);
  });
}

/** Returns whether the key has a meaning. */
function press(grid, { key, shiftKey, ctrlKey, metaKey }) {
  const { selection, scroller, frame, layout } = grid;
  const far = ctrlKey || metaKey;
  const last = { row: frame.size - 1, column: layout.shown.length - 1 };
  if (far && key === "f" && layout.searchable) return grid.bar.search.focus(), true;
  if (last.row < 0 || last.column < 0) return false;
  if (far && key === "a") return selection.select({ row: 0, column: 0 }, { row: Number.MAX_SAFE_INTEGER, column: last.column }), true;
  if (far && key.toLowerCase() === "c" && selection.cursor) return grid.copy(shiftKey), true;
  if (key === "Escape" && selection.cursor) return selection.clear(), true;

  const from = (shiftKey ? selection.corner : selection.cursor) ?? { row: Math.ceil(scroller.top / ROW_HEIGHT), column: 0 };
  const column = layout.shown[Math.min(from.column, last.column)];
  if (!far && (key === "Enter" || key === " ") && !shiftKey && frame.depths) return grid.toggle(from.row), true;
  if (!far && key.toLowerCase() === "s") return grid.cycleSort(column, shiftKey), true;
  if (!far && key === "/") return grid.header.filterBox(column).focus(), true;

  const page = Math.max(1, Math.floor(scroller.height / ROW_HEIGHT));
  const step = !selection.cursor ? 0 : far ? Infinity : 1;
  const move = new Map([
    ["ArrowUp", [-step, 0]],
    ["ArrowDown", [step, 0]],
    ["ArrowLeft", [0, -step]],
    ["ArrowRight", [0, step]],
    ["PageUp", [-page, 0]],
    ["PageDown", [page, 0]],
    ["Home", far ? [-Infinity, 0] : [0, -Infinity]],
    ["End", far ? [Infinity, 0] : [0, Infinity]],
  ]).get(key);
  if (!move) return false;
  const to = { row: clamp(Math.min(from.row, last.row) + move[0], 0, last.row), column: clamp(from.column + move[1], 0, last.column) };
  selection.select((shiftKey && selection.cursor) || to, to);
  if (key.startsWith("Page")) scroller.moveTo(scroller.top + move[0] * ROW_HEIGHT);
  grid.reveal(to);
  grid.following = move[0] === Infinity && layout.schema.live;
  return true;
}

function cellAt(grid, { clientX, clientY }) {
  const { left, top } = grid.box.getBoundingClientRect();
  const row = Math.floor((clientY - top - grid.header.node.offsetHeight + grid.drawnTop) / ROW_HEIGHT);
  return { row: clamp(row, 0, grid.frame.size - 1), column: grid.layout.at(clientX - left, grid.box.scrollLeft)?.index ?? 0 };
}

function point(grid, event) {
  const { selection, layout, box } = grid;
  const cell = cellAt(grid, event);
  if (event.button !== 0 && selection.has(cell.row, cell.column)) return;
  const wholeRows = event.target.matches(".dh-gutter");
  const extend = (to) => grid.change(() => selection.select(selection.cursor ?? to, wholeRows ? { ...to, column: layout.shown.length - 1 } : to));
  if (!event.shiftKey || !selection.cursor) selection.select(wholeRows ? { ...cell, column: 0 } : cell);
  extend(cell);
  if (event.button !== 0) return;
  if (event.target.matches(".dh-node") && !event.shiftKey) {
    const isOnArrow = event.offsetX < parseFloat(event.target.style.paddingLeft) + INDENT;
    if (isOnArrow) return grid.toggle(cell.row);
  }
  if (event.pointerType === "touch") return;
  let at = null;
  const follow = () => {
    if (!at) return;
    const to = cellAt(grid, at);
    extend(to);
    if (!grid.following) grid.reveal(wholeRows ? { row: to.row } : to);
  };
  // A pointer that is held outside the rows keeps scrolling.
  const scrolling = setInterval(() => (box.isConnected ? follow() : clearInterval(scrolling)), DRAG_SCROLL_PAUSE);
  drag(box, event, (moved) => extend(cellAt(grid, (at = moved))), () => clearInterval(scrolling));
}

/** Gives a cell a tip if it does not show all of its value. */
function explain(grid, node) {
  const row = node.parentNode.getAttribute("aria-rowindex") - 1;
  const value = grid.frame.columns[node.dataset.column]?.values[row - grid.frame.first];
  node.title = value && (printable(value) !== node.textContent || node.scrollWidth > node.clientWidth) ? value : "";
}
