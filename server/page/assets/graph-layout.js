// Places the nodes of a graph without cycles in rows, each below all of its parents.

// Returns { column, row } by ID. Columns may be fractions, and are at least 1 apart within a row.
export function placesOf(nodes) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parentsOf = (node) => (node.parents ?? []).filter((id) => byId.has(id));
  const children = new Map(nodes.map((node) => [node.id, []]));
  for (const node of nodes) for (const id of new Set(parentsOf(node))) children.get(id).push(node);

  const rows = new Map();
  const rowOf = (node) => {
    if (!rows.has(node.id)) rows.set(node.id, Math.max(-1, ...parentsOf(node).map((id) => rowOf(byId.get(id)))) + 1);
    return rows.get(node.id);
  };

  // Each node hangs from its lowest parent, which makes a forest. Its leaves take columns in turn, and a parent stands
  // over the middle of its children, so no two nodes overlap.
  const hangsFrom = (node) => parentsOf(node).find((id) => rowOf(byId.get(id)) === rowOf(node) - 1);
  const places = new Map();
  let leaves = 0;
  const visit = (node) => {
    const below = children.get(node.id).filter((child) => hangsFrom(child) === node.id).sort((a, b) => a.id - b.id).map(visit);
    const column = below.length ? (below[0] + below.at(-1)) / 2 : leaves++;
    places.set(node.id, { column, row: rowOf(node) });
    return column;
  };
  const sources = nodes.filter((node) => !parentsOf(node).length && !node.static).sort((a, b) => a.id - b.id);
  sources.forEach(visit);

  // Static tables have no edges, so they fill rows of their own at the end.
  const [top, across] = [Math.max(-1, ...rows.values()) + 1, Math.max(leaves, 4)];
  for (const [i, node] of nodes.filter((node) => node.static).entries()) {
    places.set(node.id, { column: i % across, row: top + Math.floor(i / across) });
  }
  return places;
}
