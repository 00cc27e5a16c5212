// A live table of any size. Events change the state here, and one pass per screen refresh draws it and asks the
// engine for the rows that it lacks.

import { Bar } from "./bar.js";
import { Body } from "./body.js";
import { writeClipboard } from "./clipboard.js";
import { ROW_HEIGHT, clamp, element, setAttribute, setText } from "./dom.js";
import { Header } from "./header.js";
import { listen } from "./input.js";
import { Layout } from "./layout.js";
import { Link } from "./link.js";
import { Query } from "./query.js";
import { Scroller } from "./scroller.js";
import { Selection } from "./selection.js";

// Rows and pixels that are fetched beyond each edge, so that most scrolling needs no answer.
const SPARE_ROWS = 20;
const SPARE_WIDTH = 400;
const FEWEST_FITTED_ROWS = 2;

/**
 * Shows the table at the other end of a channel, which is `{send(object), listen(handler) -> unlisten}`.
 * The grid fills the host or, with `fitRows`, is as tall as its rows up to that many.
 * `framesAhead` is how many frames the engine may send before it hears from the grid again.
 * `settings` is what `settings()` of an earlier grid returned: its sorts, filters and columns.
 */
export function mount(host, channel, options = {}) {
  const grid = new Grid(host, channel, options);
  return { close: () => grid.close(), settings: () => grid.settings };
}

class Grid {
  query = new Query();
  selection = new Selection();
  layout = null;
  frame = null;
  error = null;
  offline = false;
  following = false;
  drawnTop = 0;
  #link;
  #stop;
  #fitRows;
  #firstChoices;
  #fittedRows = 0;
  #fittedFrame = null;
  #drawing = null;
  #inSight = true;
  #fittedHeight = "";
  #empty = element("div", "dh-empty", { hidden: "" });
  #failure = element("div", "dh-error", { role: "alert", hidden: "" });

  constructor(host, channel, { fitRows = 0, framesAhead = 4, settings }) {
    const { sorts = [], filters, search = "", following = false, choices = [] } = settings ?? {};
    this.query.refilter(() => Object.assign(this.query, { sorts, search, filters: Object.assign(this.query.filters, filters) }));
    [this.following, this.#firstChoices] = [following, choices];
    this.#link = new Link(channel, framesAhead);
    this.#fitRows = fitRows;
    [this.header, this.body, this.bar] = [new Header(this), new Body(this), new Bar(this)];
    const sheet = element("div", "dh-sheet", {}, this.header.node, this.body.node);
    const extent = element("div", "dh-extent", {}, sheet);
    this.box = element("div", "dh-grid", { role: "grid", tabindex: 0, "aria-multiselectable": true }, extent);
    this.root = element("div", `dh-view${fitRows ? " dh-fitted" : ""}`, {}, this.box, this.#empty, this.#failure, this.bar.node);
    this.scroller = new Scroller(this.box, extent, sheet, (vertically) => {
      if (vertically) this.following = this.scroller.atEnd && this.layout.schema.live;
      this.redraw();
    });
    listen(this);
    host.append(this.root);
    const resizing = new ResizeObserver(() => (this.box.clientHeight || this.scroller.suspend(), this.redraw()));
    resizing.observe(this.box);
    const watching = new IntersectionObserver((changes) => this.change(() => (this.#inSight = changes.at(-1).isIntersecting)));
    watching.observe(this.root);
    const unlisten = channel.listen((message) => this.change(() => this.#receive(message)));
    this.#stop = () => (unlisten(), resizing.disconnect(), watching.disconnect());
    this.#request();
  }

  get settings() {
    const { sorts, filters, search } = this.query;
    return { sorts, filters, search, following: this.following, choices: this.layout?.choices ?? this.#firstChoices };
  }

  close() {
    this.#stop();
    cancelAnimationFrame(this.#drawing);
    this.#drawing = -1;
    this.body.close();
    this.root.remove();
  }

  focus() {
    this.box.focus({ preventScroll: true });
  }

  change(action) {
    action();
    this.redraw();
  }

  redraw() {
    this.#drawing ??= requestAnimationFrame(() => {
      this.#drawing = null;
      if (!this.root.offsetWidth) return;
      this.#draw();
      this.#request();
    });
  }

  /** Changes the query, and goes back to the first row if it then differs. */
  requery(action) {
    const before = JSON.stringify(this.query);
    this.change(action);
    if (JSON.stringify(this.query) === before) return;
    const { cursor } = this.selection;
    this.selection.select(cursor && { row: 0, column: cursor.column });
    this.scroller.moveTo(0);
  }

  cycleSort(column, alongside) {
    if (!column.sortable) return;
    this.following = false;
    this.requery(() => this.query.cycleSort(column.name, alongside));
  }

  filter(column, text) {
    const { query } = this;
    const box = this.header.filterBox(column);
    if (box.value !== text) box.value = text;
    this.requery(() => query.refilter(() => (text.trim() ? (query.filters[column.name] = text) : delete query.filters[column.name])));
  }

  search(text) {
    this.requery(() => this.query.refilter(() => (this.query.search = text.trim())));
  }

  clearFilters() {
    for (const column of this.layout.all) if (column.name in this.query.filters) this.filter(column, "");
    this.search((this.bar.search.value = ""));
  }

  toggle(row) {
    const i = row - this.frame.first;
    if (this.frame.children?.[i]) this.change(() => this.query.toggle(this.frame.keys[i]));
  }

  reveal({ row, column }) {
    this.scroller.reveal(row);
    const { left, width, frozen } = this.layout.shown[column] ?? { frozen: true };
    if (!frozen) this.box.scrollLeft = Math.min(Math.max(this.box.scrollLeft, left + width - this.box.clientWidth), left - this.layout.frozenWidth);
  }

  async copy(header) {
    if (!this.selection.cursor) return;
    const { top, bottom, left, right } = this.selection.bounds;
    const columns = this.layout.shown.slice(left, right + 1).map((column) => column.name);
    try {
      if (this.offline) throw new Error("Nothing can be copied while disconnected.");
      await writeClipboard(this.#link.copy({ first: top, count: Math.min(bottom + 1, this.frame.size) - top, columns, header }), this.root);
      this.bar.announce("Copied");
    } catch (error) {
      if (error.name !== "AbortError") this.bar.announce(error.message, true);
    }
  }

  #receive(message) {
    this.#link.note(message);
    switch (message.type) {
      case "schema":
        if (JSON.stringify(message) === JSON.stringify(this.layout?.schema)) return;
        this.layout = new Layout(message, getComputedStyle(this.root).fontFamily || "sans-serif", this.settings.choices, this.layout?.version);
        this.frame = null;
        this.body.node.replaceChildren();
        this.selection.clear();
        this.query.keepOnly(message.columns);
        this.following &&= message.live;
        return setAttribute(this.box, "role", message.tree ? "treegrid" : "grid");
      case "rows":
        Object.setPrototypeOf(message.columns, null); // a column may be named "constructor"
        return Object.assign(this, { frame: message, error: null });
      case "error":
        return (this.error = message.error);
      case "connected":
        this.#link.reset();
        return (this.offline = false);
      case "disconnected":
        return (this.offline = true);
    }
  }

  #draw() {
    const { layout, frame, scroller, box, root } = this;
    root.classList.toggle("dh-offline", this.offline);
    root.classList.toggle("dh-failed", this.error !== null);
    this.#failure.hidden = this.error === null;
    setText(this.#failure, this.error ?? "");
    this.#empty.hidden = frame?.size !== 0 || this.error !== null;
    setText(this.#empty, this.query.isFiltered ? "No rows pass the filters" : "No rows");
    this.bar.draw();
    if (!layout) return;
    if (frame && frame !== this.#fittedFrame) layout.fit((this.#fittedFrame = frame));
    this.header.draw();
    box.style.scrollPaddingLeft = `${layout.frozenWidth}px`;
    this.#fitHeight();
    if (!frame) return;
    setAttribute(box, "aria-rowcount", frame.size);
    scroller.measure(frame.size, this.header.node.offsetHeight, layout.width);
    if (this.following) scroller.moveTo(Infinity);
    // Until the rows of a far position arrive, the nearest ones that are here stay on screen.
    const [first, end] = [frame.first * ROW_HEIGHT, (frame.first + frame.keys.length) * ROW_HEIGHT];
    this.drawnTop = clamp(scroller.top, first, end - scroller.height);
    this.body.draw(this.drawnTop, scroller.height, layout.between(box.scrollLeft - SPARE_WIDTH / 2, box.scrollLeft + box.clientWidth + SPARE_WIDTH / 2));
  }

  /** Only grows, so that a filter does not move the page. It leaves alone a height that the user dragged. */
  #fitHeight() {
    const { root, box } = this;
    if (!this.#fitRows || root.style.height !== this.#fittedHeight) return;
    const wanted = this.layout.schema.streaming ? this.#fitRows : (this.frame?.size ?? 0);
    this.#fittedRows = clamp(Math.max(wanted, this.#fittedRows), this.frame?.size ? 1 : FEWEST_FITTED_ROWS, this.#fitRows);
    const around = root.offsetHeight - box.clientHeight + this.header.node.offsetHeight;
    root.style.height = this.#fittedHeight = `${around + this.#fittedRows * ROW_HEIGHT}px`;
  }

  #request() {
    if (this.offline) return;
    const { scroller, box, following } = this;
    const first = Math.max(0, (Math.floor(scroller.top / ROW_HEIGHT / (SPARE_ROWS / 2)) - 2) * (SPARE_ROWS / 2));
    const count = Math.ceil((scroller.height || innerHeight) / ROW_HEIGHT) + 2.5 * SPARE_ROWS;
    const columns = this.layout?.between(box.scrollLeft - SPARE_WIDTH, box.scrollLeft + box.clientWidth + SPARE_WIDTH) ?? [];
    const view = { query: this.query, first: following ? 0 : first, count, fromEnd: following, columns: columns.map((column) => column.name) };
    this.#link.request(view, this.#inSight);
    this.root.classList.toggle("dh-waiting", this.#link.waiting);
  }
}
