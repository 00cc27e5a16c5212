// Between the server's numbers and texts, and plotly's.

// plotly reads tags and entities in every text, and keeps its categories in a plain object.
export function plain(text) {
  const escaped = (text ?? "").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped in Object.prototype ? `${escaped}\u200b` : escaped;
}

export const isTime = (scale) => ["instant", "date", "clock"].includes(scale);

// plotly shows a number on a time axis in the browser's zone. That suits instants; dates and clocks have no zone.
export function toPlotly(scale, value) {
  if (scale !== "date" && scale !== "clock") return value;
  return Math.abs(value) < 8e15 ? new Date(value).toISOString().slice(0, -1) : null;
}

export function allToPlotly(scale, values) {
  return isTime(scale) ? Array.from(values, (value) => (Number.isNaN(value) ? null : toPlotly(scale, value))) : values;
}

// Takes an end of an axis's range, which for a time is text such as "2024-03-15 09:30:00.1234".
export function fromPlotly(scale, end) {
  if (typeof end !== "string") return end;
  const [year, month = 1, day = 1, hour = 0, minute = 0, second = 0] = end.split(/(?<=\d)[- :T]/).map(Number);
  const parts = [year, month - 1, day, hour, minute];
  return (scale === "instant" ? new Date(...parts).getTime() : Date.UTC(...parts)) + second * 1000;
}
