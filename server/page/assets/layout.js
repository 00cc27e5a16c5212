// The arrangement of the workspace, as plain data. A node is a pane, { tabs, active }, or a split,
// { across, share, first, second }, whose first part takes that share of its width (across) or of its height.

export const pane = (...tabs) => ({ tabs, active: tabs[0] });

export function split(across, share, first, second) {
  return first && second ? { across, share, first, second } : (first ?? second);
}

export const panesOf = (node) => (node.tabs ? [node] : [...panesOf(node.first), ...panesOf(node.second)]);

// Returns the tree with the pane swapped for another node, or without it.
export function replaced(node, old, fresh) {
  if (node === old) return fresh;
  if (node.tabs) return node;
  return split(node.across, node.share, replaced(node.first, old, fresh), replaced(node.second, old, fresh));
}

// Returns the tree with a new pane on one side of an old one.
export function beside(root, old, side, fresh) {
  const parts = side === "left" || side === "top" ? [fresh, old] : [old, fresh];
  return replaced(root, old, split(side === "left" || side === "right", 0.5, ...parts));
}

// Yields each node with its box, in fractions of the workspace.
export function* boxesOf(node, box = { x: 0, y: 0, width: 1, height: 1 }) {
  yield [node, box];
  if (node.tabs) return;
  const [start, size] = node.across ? ["x", "width"] : ["y", "height"];
  const first = box[size] * node.share;
  yield* boxesOf(node.first, { ...box, [size]: first });
  yield* boxesOf(node.second, { ...box, [start]: box[start] + first, [size]: box[size] - first });
}

export function isLayout(node) {
  if (Array.isArray(node?.tabs)) return node.tabs.every((tab) => typeof tab === "string");
  return node?.share > 0 && node.share < 1 && isLayout(node.first) && isLayout(node.second);
}

// Tables go on the left and plots on the right, each in up to two panes, and the console below.
export function firstLayout(entries) {
  const MOST_TABS = 8;
  const keysOf = (kind) => entries.filter((entry) => entry.kind === kind).map((entry) => entry.key).slice(0, MOST_TABS);
  const stack = ([first, ...rest], across) => split(across, 0.5, first && pane(first), rest.length ? pane(...rest) : undefined);
  const [tables, plots, consoles] = ["table", "plot", "console"].map(keysOf);
  const shown = split(true, 0.5, stack(tables, !plots.length), stack(plots, !tables.length));
  return split(false, 0.75, shown, stack(consoles)) ?? pane();
}
