// The vertical position. No browser has an element as tall as ten million rows, so past TALLEST the scroll bar is to
// scale, and the wheel is handled here to keep its usual pace.

import { ROW_HEIGHT, clamp } from "./dom.js";

const TALLEST = 4_000_000;

export class Scroller {
  /** In pixels from the first row, as if all rows were there. */
  top = 0;
  /** The height that rows can fill. */
  height = 0;
  #range = 0;
  #placedAt = 0;
  #box;
  #extent;
  #sheet;

  /** Calls moved when the user scrolls, with whether that was up or down. */
  constructor(box, extent, sheet, moved) {
    [this.#box, this.#extent, this.#sheet] = [box, extent, sheet];
    this.moved = moved;
    box.addEventListener("scroll", () => moved(this.#readBar()));
    box.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get atEnd() {
    return this.#range > 0 && this.top >= this.#range - 1;
  }

  get #scale() {
    return Math.max(1, this.#range / TALLEST);
  }

  /** Takes the number of rows, and the room that the header leaves them. */
  measure(rows, headerHeight, width) {
    if (this.#readBar()) this.moved(true); // its event may be still to come
    this.#extent.style.width = `${width}px`;
    const room = this.#box.clientHeight;
    this.height = Math.max(0, room - headerHeight);
    this.#range = Math.max(0, rows * ROW_HEIGHT - this.height);
    this.#sheet.style.height = `${room}px`;
    this.#extent.style.height = `${room + Math.min(this.#range, TALLEST)}px`;
    this.moveTo(this.top);
  }

  moveTo(top) {
    this.top = clamp(top, 0, this.#range);
    // Setting the bar would stop a smooth scroll that is under way.
    if (Math.abs(this.#box.scrollTop - this.top / this.#scale) >= 1) this.#box.scrollTop = this.top / this.#scale;
    this.#placedAt = this.#box.scrollTop;
  }

  reveal(row) {
    this.moveTo(clamp(this.top, (row + 1) * ROW_HEIGHT - this.height, row * ROW_HEIGHT));
  }

  /** A box that is hidden or taken out of the page loses its position, and that is not the user's doing. */
  suspend() {
    this.#placedAt = null;
  }

  #readBar() {
    const at = this.#box.scrollTop;
    if (this.#placedAt === null || at === this.#placedAt || !this.#box.clientHeight) return false;
    this.#placedAt = at;
    this.top = at >= Math.min(this.#range, TALLEST) - 1 ? this.#range : Math.max(0, at) * this.#scale;
    return true;
  }

  #wheel(event) {
    if (this.#scale === 1 || event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    const before = this.top;
    this.moveTo(before + event.deltaY * [1, ROW_HEIGHT, this.height][event.deltaMode]);
    if (this.top === before) return;
    event.preventDefault();
    this.moved(true);
  }
}
