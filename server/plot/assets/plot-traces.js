// Turns one series into a trace of plotly.
import { allToPlotly, isTime, plain } from "./plot-scales.js";

function lines(style, look, [x, y], colour, crowded) {
  const line = look.line ?? style !== "scatter";
  const points = look.points ?? (style === "scatter" || x.length === 1 || "shape" in look || "size" in look);
  return {
    type: "scatter",
    x,
    y,
    mode: [line && "lines", points && "markers"].filter(Boolean).join("+") || "none",
    line: {
      color: colour,
      width: look.width ?? 1.5,
      dash: look.dashes?.map((length) => `${length}px`).join(","),
      shape: style === "step" ? "hv" : "linear",
    },
    marker: { color: look.point_color ?? colour, symbol: look.shape, size: 5 * (look.size ?? 1), opacity: crowded && !line ? 0.6 : 1 },
    ...(style === "area" && { fill: "tozeroy" }),
    ...(style === "stacked_area" && { stackgroup: "all", stackgaps: "interpolate" }),
  };
}

function histogram([starts, ends, counts], { scale, crowded }, colour) {
  return {
    type: "bar",
    x: allToPlotly(scale, starts.map((start, i) => start / 2 + ends[i] / 2)),
    y: counts,
    width: starts.map((start, i) => (ends[i] - start) * 0.94),
    opacity: crowded ? 0.6 : 1,
    marker: { color: colour, line: { width: 0 } },
    ...(!isTime(scale) && {
      customdata: Array.from(starts, (start, i) => [start, ends[i]]),
      hovertemplate: "%{customdata[0]:.10~g} to %{customdata[1]:.10~g}: %{y:,}",
    }),
  };
}

function candles([x, open, high, low, close], { crowded, colours }, colour) {
  const side = (line, fillcolor) => ({ line: { color: line, width: 1 }, fillcolor });
  return {
    type: "candlestick",
    ...{ x, open, high, low, close },
    increasing: crowded ? side(colour, colours.bg) : side(colours.up, colours.up),
    decreasing: crowded ? side(colour, colour) : side(colours.down, colours.down),
  };
}

// setting has the style, the axes' scales, the categories, the theme's colours, colourOf(name), and whether the chart
// is crowded with others of the kind.
export function traceOf(series, { name: key, columns }, setting) {
  const { style, scale, yScale, categories, colours, colourOf } = setting;
  const look = Object.assign({}, ...series.looks.filter((look) => (look.key ?? key) === key));
  const name = !series.by.length ? series.name : setting.alone ? key : `${series.name}: ${key}`;
  if (series.kind === "histogram") {
    return { name: plain(name), ...histogram(columns, setting, look.color ?? look.point_color ?? colourOf(name)) };
  }
  const values = columns.map((values, c) =>
    c === 0 && series.kind === "category"
      ? Array.from(values, (number) => categories[number])
      : allToPlotly(c === 0 ? scale : yScale, values),
  );
  if (style === "pie" && series.kind === "category") {
    const marker = { colors: values[0].map(colourOf), line: { color: colours.bg, width: 2 } };
    return { name: plain(name), type: "pie", labels: values[0], values: values[1], marker, sort: false, hole: 0.45, textposition: "inside" };
  }
  if (series.kind === "ohlc") {
    return { name: plain(name), ...candles(values, setting, look.color ?? (setting.crowded && colourOf(name))) };
  }
  const colour = look.color ?? look.point_color ?? colourOf(name);
  if (["bar", "stacked_bar", "histogram"].includes(style)) {
    return { name: plain(name), type: "bar", x: values[0], y: values[1], marker: { color: colour, line: { width: 0 } } };
  }
  return { name: plain(name), ...lines(style, look, values, colour, setting.crowded) };
}
