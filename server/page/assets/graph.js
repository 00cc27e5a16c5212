// The query graph: a card for each table, with its rows, its share of the time and its memory.
import { make, shape } from "./dom.js";
import { placesOf } from "./graph-layout.js";

const POLL_MS = 1000;
// A card's size and the gaps between cards, in pixels.
const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [236, 70, 20, 26];
const LEAST_ZOOM = 0.8;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

function scaled(amount, step, units) {
  const power = Math.min(Math.max(Math.floor(Math.log(amount) / Math.log(step)), 0), units.length - 1);
  const number = amount / step ** power;
  return `${number.toFixed(power && number < 10 ? 1 : 0)} ${units[power]}`;
}
const bytes = (count) => scaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const time = (nanos) => scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);

class GraphView {
  cards = new Map();

  constructor(element, connection, open) {
    Object.assign(this, { element, connection, open });
    this.summary = make("div", "graph-summary");
    this.sheet = make("div", "graph-sheet");
    this.scroller = make("div", "graph-scroller", this.sheet);
    element.append(make("div", "graph", this.summary, this.scroller));
    this.sizes = new ResizeObserver(() => this.fit());
    this.sizes.observe(this.scroller);
    this.poll();
  }

  async poll() {
    if (this.closed) return;
    const report = this.element.hidden || document.hidden ? null : await this.connection.call("graph").catch(() => null);
    // Rates need two reports in a row, and the second comes soon.
    if (report) this.show({ ...report, at: performance.now() });
    else this.last = undefined;
    setTimeout(() => this.poll(), this.rated ? POLL_MS : POLL_MS / 4);
  }

  fit() {
    if (this.width) this.sheet.style.zoom = Math.min(Math.max((this.scroller.clientWidth - 40) / this.width, LEAST_ZOOM), 1);
  }

  arrange(nodes) {
    const corners = new Map([...placesOf(nodes)].map(([id, { column, row }]) => [id, [column * (WIDTH + GAP_X), row * (HEIGHT + GAP_Y)]]));
    const extent = (axis, size) => Math.max(0, ...[...corners.values()].map((corner) => corner[axis] + size));
    const edges = nodes.flatMap(({ id, parents = [] }) =>
      [...new Set(parents)].filter((parent) => corners.has(parent)).map((parent) => {
        const [[x1, y1], [x2, y2]] = [corners.get(parent), corners.get(id)];
        const [from, to, bend] = [y1 + HEIGHT, y2, y2 - GAP_Y / 2];
        return shape("path", { d: `M${x1 + WIDTH / 2} ${from}V${to - GAP_Y}C${x1 + WIDTH / 2} ${bend + 8} ${x2 + WIDTH / 2} ${bend - 8} ${x2 + WIDTH / 2} ${to}` });
      }),
    );
    this.width = extent(0, WIDTH);
    this.cards = new Map(nodes.map((node) => [node.id, this.cardOf(node, corners.get(node.id))]));
    const cards = [...this.cards.values()].map((card) => card.element);
    this.sheet.replaceChildren(shape("svg", { width: this.width, height: extent(1, HEIGHT) }, ...edges), ...cards);
    this.fit();
    if (!this.outline) cards.findLast((card) => card.offsetTop === 0)?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  cardOf({ label, names = [] }, [x, y]) {
    const chips = names.map((name) => Object.assign(make("button", "chip", name), { onclick: () => this.open(name) }));
    const [operation, details = ""] = label.split(/\((.*?)\)?$/s);
    const [rows, spent, memory] = ["rows", "time", "memory"].map((name) => make("span", name));
    const heading = make("div", "heading", make("b", "", operation), ...chips);
    const element = make("div", "node", heading, make("div", "details", details), make("div", "figures", rows, spent, memory));
    Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    return { element, rows, spent, memory };
  }

  show(report) {
    const { nodes } = report;
    const outline = JSON.stringify(nodes.map(({ id, label, names, parents }) => [id, label, names, parents]));
    if (outline !== this.outline) this.arrange(nodes);
    const last = report.cycles >= this.last?.cycles ? this.last : undefined;
    const before = new Map(last?.nodes.map((node) => [node.id, node]));
    const perSecond = (now, then = now) => (last ? (Math.max(now - then, 0) * 1000) / (report.at - last.at) : 0);
    const nanos = nodes.map((node) => perSecond(node.nanos, before.get(node.id)?.nanos));
    const total = nanos.reduce((sum, part) => sum + part, 0);
    for (const [i, node] of nodes.entries()) {
      const card = this.cards.get(node.id);
      const changes = perSecond(node.changes, before.get(node.id)?.changes);
      card.rows.textContent = `${compact(node.rows)} ${node.rows === 1 ? "row" : "rows"}`;
      card.spent.textContent = node.error ? "failed" : node.static ? "static" : nanos[i] ? `${time(nanos[i])}/s` : "idle";
      card.memory.textContent = node.static ? "" : bytes(node.bytes);
      card.element.classList.toggle("failed", Boolean(node.error));
      card.element.style.setProperty("--share", `${total ? (100 * nanos[i]) / total : 0}%`);
      const history = `${compact(Math.round(changes))} changes a second, ${time(node.nanos)} in all`;
      card.element.title = [node.label, `${node.rows.toLocaleString("en")} rows`, !node.static && history, node.error].filter(Boolean).join("\n");
    }
    const figures = {
      tables: `${nodes.length}${report.more ? " nearest" : ""}`,
      "cycles a second": compact(Math.round(perSecond(report.cycles, last?.cycles))),
      "of a core": `${(total / 1e7).toFixed(2)}%`,
      "in the engine": bytes(report.bytes),
    };
    this.summary.replaceChildren(...Object.entries(figures).map(([what, figure]) => make("span", "", make("b", "", figure), ` ${what}`)));
    Object.assign(this, { outline, last: report, rated: Boolean(last) });
  }

  close() {
    this.closed = true;
    this.sizes.disconnect();
  }
}

export const mount = (element, connection, open) => new GraphView(element, connection, open);
