// How an exact value is shown. A column's values all get the same number of decimals, so that their points line up.

const MOST_DECIMALS = 4;
const SIGNIFICANT_DIGITS = 4;
const SMALLEST_PLAIN = 1e-7;
const LARGEST_PLAIN = 1e15;
const SECONDS_END = "2024-03-15 09:30:00".length;
const CONTROLS = /[\0-\x1f\x7f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export const isNumeric = (column) => ["integer", "float", "decimal"].includes(column.kind);

/** Returns the decimals that suit the values, and never fewer than the column has: it should not jitter. */
export function decimalsFor(column, values) {
  const present = values.filter((value) => value !== null);
  if (column.kind === "instant") {
    const needed = present.map((value) => value.slice(SECONDS_END + 1).replace(/0+$/, "").length);
    return Math.max(column.decimals, 3 * Math.ceil(Math.max(0, ...needed) / 3));
  }
  if (column.kind !== "float") return 0;
  const numbers = present.map((value) => Math.abs(value)).filter((x) => x >= SMALLEST_PLAIN && x < LARGEST_PLAIN);
  // A column of small numbers gets more decimals, to show some digits of them.
  const most = Math.max(MOST_DECIMALS, SIGNIFICANT_DIGITS - 1 - Math.floor(Math.log10(Math.max(SMALLEST_PLAIN, ...numbers))));
  const needed = numbers.map((x) => fixed(x, most).split(".")[1].replace(/0+$/, "").length);
  return Math.max(column.decimals, 1, ...needed);
}

export function spell(column, value) {
  if (value === null) return "null";
  if (column.kind === "instant") return value.slice(0, SECONDS_END + (column.decimals && column.decimals + 1));
  if (column.kind !== "float") return printable(value);
  const x = Number(value);
  if (!Number.isFinite(x)) return value;
  const rounded = fixed(x, column.decimals);
  const isLost = x !== 0 && Number(rounded) === 0;
  return isLost || Math.abs(x) >= LARGEST_PLAIN ? Number(x.toPrecision(SIGNIFICANT_DIGITS)).toExponential() : rounded;
}

/** Unlike toFixed, it adds only zeros to the digits that tell a number from its neighbours. */
function fixed(x, decimals) {
  const [, whole, fraction = ""] = /^(-?\d+)(?:\.(\d+))?$/.exec(x) ?? [];
  return whole && fraction.length <= decimals ? `${whole}.${fraction.padEnd(decimals, "0")}` : x.toFixed(decimals);
}

/** Spells out the characters that would break the line or turn the text around. */
export const printable = (text) => text.replace(CONTROLS, (c) => ESCAPES[c] ?? `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function shownText(column, cells, i) {
  const formatted = cells.formatted?.[i];
  return formatted == null ? spell(column, cells.values[i]) : printable(formatted);
}

/** Returns the filter that passes exactly this value. */
export function filterFor(column, value, negated) {
  if (value === null) return negated ? "!null" : "null";
  const needsQuotes = /^$|^null$|^[\s"=]|\s$|&&|\|\|/i.test(value);
  return (negated ? "!=" : "=") + (needsQuotes ? `"${value.replaceAll('"', '""')}"` : value);
}
