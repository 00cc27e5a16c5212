// A figure that ticks. The protocol is described in session.go.
import { Chart } from "./plot-chart.js";
import { plain } from "./plot-scales.js";
import { Theme } from "./plot-theme.js";

function add(parent, className, text = "") {
  const element = parent.appendChild(document.createElement("div"));
  element.className = className;
  element.textContent = text;
  return element;
}

// Returns the points that a series keeps, followed by the new ones.
function extended(old, keep, base64) {
  const text = atob(base64);
  const values = new Float64Array(keep + text.length / 8);
  if (keep) values.set(old.subarray(0, keep));
  const bytes = new Uint8Array(values.buffer, keep * 8);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return values;
}

function merged(old, frame) {
  const series = frame.series.map(({ name, keep, columns }, s) => ({
    name,
    columns: columns.map((base64, c) => extended(old?.series[s]?.columns[c], keep, base64)),
  }));
  const categories = frame.categories?.map((label) => plain(label) || "(empty)") ?? old?.categories ?? [];
  return { rows: frame.rows, error: frame.error, categories, series };
}

// An import leaves plotly.js in a global, where a notebook's own plotly may later put another version.
let plotly;
async function loadPlotly(options) {
  plotly ??= options.load("plotly.js").then((module) => module?.default?.react ? module.default : window.Plotly);
  try {
    return await plotly;
  } catch (error) {
    plotly = undefined;
    throw error;
  }
}

class FigureView {
  charts = [];
  traces = [];
  // owed counts the frames that the server has not heard of.
  owed = 0;
  visible = true;

  constructor(element, channel, options) {
    Object.assign(this, { channel, options, frames: options.frames ?? 1 });
    this.root = add(element, "dh-plot tex2jax_ignore mathjax_ignore");
    if (options.height) this.root.style.height = `${options.height}px`;
    this.title = add(this.root, "dh-plot-title");
    this.grid = add(this.root, "dh-plot-charts");
    this.notice = add(this.root, "dh-plot-notice", "Loading…");
    this.theme = new Theme(this.root, () => this.redraw());
    this.unlisten = channel.listen((message) => this.receive(message));
    this.sizes = new ResizeObserver(() => this.redraw());
    this.sight = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting;
      this.schedule();
    });
    this.sizes.observe(this.grid);
    this.sight.observe(this.root);
    channel.send({ type: "open", frames: this.frames });
    this.load();
  }

  async load() {
    try {
      this.plotly = await loadPlotly(this.options);
      this.tell("");
      this.schedule();
    } catch {
      this.tell("plotly.js could not be loaded. Plots need: pip install 'deephaven-go[plot]'");
    }
  }

  tell(text) {
    this.notice.textContent = text;
  }

  receive(message) {
    if (message.type === "layout") {
      this.arrange(message.layout);
    } else if (message.type === "frame") {
      for (const frame of message.traces) {
        this.traces[frame.index] = merged(this.traces[frame.index], frame);
        this.charts[this.layout.series[frame.index].chart].stale = true;
      }
      this.owed++;
      this.schedule();
    } else if (message.type === "error") {
      this.tell(message.error);
    } else if (message.type === "disconnected") {
      this.root.classList.add("dh-plot-offline");
    } else if (message.type === "connected") {
      this.channel.send({ type: "open", frames: this.frames });
      this.load();
    }
  }

  // The same layout as before, as after a reconnection, keeps the user's zoom.
  arrange(layout) {
    this.root.classList.remove("dh-plot-offline");
    this.asked = undefined;
    this.owed = 0;
    if (JSON.stringify(layout) !== JSON.stringify(this.layout)) {
      for (const chart of this.charts) chart.close();
      Object.assign(this, { layout, traces: [] });
      this.title.textContent = layout.title ?? "";
      this.grid.style.gridTemplate = `repeat(${layout.rows}, minmax(0, 1fr)) / repeat(${layout.cols}, minmax(0, 1fr))`;
      this.charts = layout.charts.map((_, index) => new Chart(add(this.grid, "dh-chart"), layout, index, () => this.look()));
    }
    this.redraw();
  }

  look() {
    if (!this.layout || !this.grid.clientWidth) return;
    const views = this.layout.series.map((series) => this.charts[series.chart].viewOf(series));
    const asked = JSON.stringify(views);
    if (asked !== this.asked) this.channel.send({ type: "look", views });
    this.asked = asked;
  }

  redraw() {
    for (const chart of this.charts) chart.stale = true;
    this.look();
    this.schedule();
  }

  schedule() {
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  // A figure that is hidden, or being dragged, leaves the frame unanswered, so the server does no work for it.
  async draw() {
    this.request = undefined;
    if (!this.plotly || !this.visible || !this.grid.clientWidth || this.drawing) return;
    if (this.charts.some((chart) => chart.dragged)) return this.schedule();
    const [start, colours] = [performance.now(), this.theme.colours()];
    this.drawing = true;
    try {
      for (const chart of this.charts.filter((chart) => chart.stale)) await chart.draw(this.plotly, this.traces, colours);
    } catch (error) {
      this.tell(`The plot could not be drawn: ${error.message}`);
    }
    // Resting half as long as the drawing took leaves the browser time for the user.
    await new Promise((resolve) => setTimeout(resolve, (performance.now() - start) / 2));
    this.drawing = false;
    if (this.charts.some((chart) => chart.stale)) this.schedule();
    if (this.visible && this.owed > 0.7 * this.frames) {
      this.owed = 0;
      this.channel.send({ type: "drawn", frames: this.frames });
    }
  }

  close() {
    this.visible = false;
    this.unlisten();
    for (const observer of [this.sizes, this.sight, this.theme]) observer.disconnect();
    for (const chart of this.charts.splice(0)) chart.close();
    this.root.remove();
  }
}

// options has load(name), which imports plotly.js; frames, which the server may send ahead; and a height in pixels,
// without which the figure fills the element.
export function mount(element, channel, options) {
  return new FigureView(element, channel, options);
}
