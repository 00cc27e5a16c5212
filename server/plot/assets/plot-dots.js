// plotly makes an element of each marker, which takes 50 µs, and its WebGL traces need eval. So for a trace of many
// round markers it draws one, and still lays out the axes and answers the pointer. The others are dots of a single path.
const MOST_MARKERS = 20;

export function withDots(trace) {
  const many = trace.mode === "markers" && trace.x.length > MOST_MARKERS && (trace.marker.symbol ?? "circle") === "circle";
  return many ? { ...trace, marker: { ...trace.marker, maxdisplayed: 1 } } : trace;
}

export const withoutDots = (trace) => (trace.marker?.maxdisplayed ? { ...trace, marker: { ...trace.marker, maxdisplayed: 0 } } : trace);

// Call it whenever plotly has drawn.
export function drawDots(canvas) {
  for (const old of canvas.querySelectorAll(".dh-dots")) old.remove();
  for (const points of canvas.calcdata) {
    const { uid, marker, xaxis, yaxis } = points[0].trace;
    const group = marker?.maxdisplayed && canvas.querySelector(`.scatterlayer .trace${uid}`);
    if (!group) continue;
    const [across, down] = [xaxis, yaxis].map((id) => canvas._fullLayout[`${id[0]}axis${id.slice(1)}`]);
    let d = "";
    for (const point of points) {
      const [x, y] = [across.c2p(point.x), down.c2p(point.y)];
      if (Number.isFinite(x + y)) d += `M${x} ${y}h0`;
    }
    const path = group.appendChild(document.createElementNS(group.namespaceURI, "path"));
    const attributes = { class: "dh-dots", d, stroke: marker.color, opacity: marker.opacity, "stroke-width": marker.size, "stroke-linecap": "round" };
    for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  }
}
