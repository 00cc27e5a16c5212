// One chart of a figure: its plotly element, and what the user has zoomed in on.
import { drawDots, withDots, withoutDots } from "./plot-dots.js";
import { fromPlotly, isTime, plain, toPlotly } from "./plot-scales.js";
import { traceOf } from "./plot-traces.js";

const CONFIG = { displaylogo: false, typesetMathjax: false, showTips: false, doubleClick: "autosize" };
// Sizes are rounded up to this many pixels, so that most of a resizing needs no new reduction.
const SIZE_STEP = 128;
// Beyond this many series, one label with all of them would not fit.
const MOST_IN_LABEL = 12;

const byName = new Intl.Collator("en", { numeric: true }).compare;
const suffix = (index) => (index ? index + 1 : "");

export class Chart {
  stale = true;
  // zooms has the range that the user gave each axis, such as "xaxis2", in plotly's form.
  zooms = new Map();
  order = new Map();

  constructor(element, layout, index, moved) {
    const spec = layout.charts[index];
    Object.assign(this, { element, spec, moved });
    this.series = [...layout.series.entries()].filter(([, series]) => series.chart === index);
    element.style.gridArea = `${spec.row + 1} / ${spec.col + 1} / span ${spec.row_span} / span ${spec.col_span}`;
    [this.title, this.canvas, this.error] = ["title", "canvas", "error"].map((part) => {
      const child = element.appendChild(document.createElement("div"));
      child.className = `dh-chart-${part}`;
      return child;
    });
    this.title.textContent = spec.title ?? "";
    this.listening = new AbortController();
    const { signal } = this.listening;
    this.canvas.addEventListener("pointerdown", (event) => (this.dragged = event.button === 0), { signal, capture: true });
    for (const end of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(end, (event) => (event.type !== "blur" || event.target === window) && setTimeout(() => (this.dragged = false)), { signal, capture: true });
    }
  }

  // Returns the range that the figure gives an axis, with null for an open end.
  static bounds(axis) {
    return [axis.min, axis.max].map((end) => (end === null || (axis.log && end <= 0) ? null : axis.log ? Math.log10(end) : end));
  }

  rangeOf(name, axis) {
    const [lo, hi] = this.zooms.get(name)?.map((end) => fromPlotly(axis.scale, end)).sort((a, b) => a - b) ?? Chart.bounds(axis);
    return lo === null && hi === null ? null : [lo ?? -Number.MAX_VALUE, hi ?? Number.MAX_VALUE];
  }

  viewOf(series) {
    const { x, y } = this.spec.axes[series.axes];
    const rounded = (pixels) => Math.ceil(pixels / SIZE_STEP) * SIZE_STEP;
    return {
      width: rounded(this.canvas.clientWidth),
      height: rounded(this.canvas.clientHeight),
      x: this.rangeOf(`xaxis${suffix(x)}`, this.spec.xs[x]),
      y: this.rangeOf(`yaxis${suffix(y)}`, this.spec.ys[y]),
      log_x: this.spec.xs[x].log,
      log_y: this.spec.ys[y].log,
    };
  }

  relayouted(changes) {
    for (const [path, value] of Object.entries(changes)) {
      const [name, property = ""] = path.split(".");
      if (property === "autorange" && value) this.zooms.delete(name);
      else if (property.startsWith("range")) this.zooms.set(name, [...this.canvas.layout[name].range]);
    }
    this.moved();
  }

  axisLayout(letter, index, axis, colours) {
    const name = `${letter}axis${suffix(index)}`;
    const bounds = Chart.bounds(axis).map((end) => end === null ? null : toPlotly(axis.scale, end));
    const open = bounds.map((end) => end === null);
    const automatic = open[0] && open[1] ? true : open[0] ? "min" : open[1] ? "max" : false;
    const range = this.zooms.has(name)
      ? { range: [...this.zooms.get(name)], autorange: false }
      : !automatic
        ? { range: axis.invert ? bounds.reverse() : bounds, autorange: false }
        : { autorange: axis.invert ? "reversed" : true, autorangeoptions: { minallowed: bounds[0] ?? undefined, maxallowed: bounds[1] ?? undefined } };
    const layout = {
      ...range,
      type: axis.scale === "category" ? "category" : isTime(axis.scale) ? "date" : axis.log ? "log" : "linear",
      title: { text: plain(axis.label), standoff: 8, font: { size: 12 } },
      automargin: true,
      showgrid: index === 0 && this.spec[`${letter}_grid`] && axis.scale !== "category",
      gridcolor: colours.hover,
      zeroline: index === 0 && letter === "y",
      zerolinecolor: colours.line,
      exponentformat: "SI",
      minexponent: 5,
      minorloglabels: "complete",
      ticklabelstandoff: 4,
      ...(axis.scale === "clock" && { tickformat: "%H:%M:%S", hoverformat: "%H:%M:%S.%L" }),
      ...(letter === "x" && { rangeslider: { visible: false }, spikethickness: 1, spikecolor: colours.muted, spikedash: "dot" }),
      ...(index && { overlaying: letter, side: letter === "x" ? "top" : "right", tickmode: "auto" }),
      ...(index > 1 && letter === "y" && { anchor: "free", autoshift: true }),
    };
    return [name, layout];
  }

  dataOf(traces, colours) {
    const colourOf = (name) => {
      if (!this.order.has(name)) this.order.set(name, this.order.size);
      return colours.series[this.order.get(name) % colours.series.length];
    };
    const count = (kind) => this.series.reduce((n, [i, series]) => n + (series.kind === kind ? traces[i]?.series.length ?? 0 : 0), 0);
    return this.series.flatMap(([index, series]) => {
      const axes = this.spec.axes[series.axes];
      const setting = {
        style: axes.style ?? series.style,
        scale: this.spec.xs[axes.x].scale,
        yScale: this.spec.ys[axes.y].scale,
        categories: traces[index]?.categories,
        alone: this.series.length === 1,
        crowded: count(series.kind) > 1,
        colours,
        colourOf,
      };
      const place = { xaxis: `x${suffix(axes.x)}`, yaxis: `y${suffix(axes.y)}` };
      return (traces[index]?.series ?? []).toSorted((a, b) => byName(a.name, b.name)).map((one) => ({ ...traceOf(series, one, setting), ...place, uid: this.uidOf(`${index} ${one.name}`) }));
    });
  }

  // plotly remembers by uid which series the user hid, and puts it in a selector.
  uidOf(name) {
    this.uids ??= new Map();
    if (!this.uids.has(name)) this.uids.set(name, `s${this.uids.size}`);
    return this.uids.get(name);
  }

  async draw(plotly, traces, colours) {
    this.stale = false;
    this.plotly = plotly;
    const { spec, canvas } = this;
    const data = this.dataOf(traces, colours);
    const styles = this.series.map(([, series]) => spec.axes[series.axes].style ?? series.style);
    const keyed = this.series.some(([, series]) => series.by.length);
    const [width, height] = [Math.max(canvas.clientWidth, 80), Math.max(canvas.clientHeight, 80)];
    const wide = styles.includes("pie") || data.length > MOST_IN_LABEL;
    const layout = {
      width,
      height,
      margin: { l: 8, r: 8, t: 8, b: 10 },
      paper_bgcolor: colours.bg,
      plot_bgcolor: colours.bg,
      font: { family: colours.font, color: colours.muted, size: 11 },
      showlegend: spec.legend ?? (keyed || data.length > 1 || styles.includes("pie")),
      legend: { font: { color: colours.text }, ...(!wide && { orientation: "h", x: 0, y: 1, yanchor: "bottom" }) },
      hovermode: wide || styles.includes("scatter") ? "closest" : "x unified",
      hoverlabel: { bgcolor: colours.panel, bordercolor: colours.line, font: { color: colours.text, family: colours.font }, namelength: -1 },
      modebar: { bgcolor: "transparent", color: colours.muted, activecolor: colours.text },
      barmode: styles.includes("stacked_bar") ? "relative" : styles.includes("histogram") ? "overlay" : "group",
      dragmode: canvas.layout?.dragmode,
      uirevision: "kept",
      ...Object.fromEntries(["x", "y"].flatMap((letter) => spec[`${letter}s`].map((axis, i) => this.axisLayout(letter, i, axis, colours)))),
    };
    // Left alone, plotly would order the categories by the series in which each first appears.
    for (const [index, series] of this.series.filter(([, series]) => series.kind === "category")) {
      const axis = layout[`xaxis${suffix(spec.axes[series.axes].x)}`];
      axis.categoryarray = [...new Set([...(axis.categoryarray ?? []), ...(traces[index]?.categories ?? [])])];
    }
    this.error.textContent = [...new Set(this.series.map(([index]) => traces[index]?.error).filter(Boolean))].join("\n");
    this.element.dataset.state = this.error.textContent ? "failed" : data.length ? "drawn" : this.series.every(([index]) => traces[index]) ? "empty" : "waiting";
    const first = !canvas.layout;
    this.camera ??= { name: "save", title: "Save a picture", icon: plotly.Icons.camera, click: () => this.save() };
    await plotly.react(canvas, data.map(withDots), layout, { ...CONFIG, modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", this.camera]] });
    if (first) {
      canvas.on("plotly_relayout", (changes) => this.relayouted(changes));
      canvas.on("plotly_afterplot", () => drawDots(canvas));
      drawDots(canvas);
    }
  }

  save() {
    const { data, layout } = this.canvas;
    const figure = { data: data.map(withoutDots), layout: { ...layout, title: { text: plain(this.spec.title), automargin: true } }, config: CONFIG };
    this.plotly.downloadImage(figure, { format: "png", width: layout.width, height: layout.height, scale: 2, filename: "plot" });
  }

  close() {
    this.listening.abort();
    this.plotly?.purge(this.canvas);
    this.element.remove();
  }
}
