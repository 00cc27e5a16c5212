// Panes with tabs. Views lie over their panes and never move in the document, which would reset their scrolling.
import { button, icon, make } from "./dom.js";
import { beside, boxesOf, pane, panesOf, replaced, split } from "./layout.js";

const DRAGGED = "application/x-deephaven-go-tab";
const TOOL_SIDES = { graph: { across: true, share: 0.55 }, console: { across: false, share: 0.75 } };
const HALVES = {
  left: { x: 0, y: 0, width: 0.5, height: 1 },
  right: { x: 0.5, y: 0, width: 0.5, height: 1 },
  top: { x: 0, y: 0, width: 1, height: 0.5 },
  bottom: { x: 0, y: 0.5, width: 1, height: 0.5 },
  middle: { x: 0, y: 0, width: 1, height: 1 },
};

function place(element, box) {
  for (const [name, fraction] of Object.entries(box)) element.style.setProperty(`--${name}`, `${100 * fraction}%`);
  return element;
}

export function makeDraggable(element, key) {
  element.draggable = true;
  element.ondragstart = (event) => event.dataTransfer.setData(DRAGGED, key);
}

export class Workspace {
  root = pane();
  // entries has { key, name, kind } for all that can be opened, and views what has been.
  entries = new Map();
  views = new Map();

  // mountView(entry, element) returns { close }. onChange is told after each change of the arrangement.
  constructor(element, { mountView, onChange }) {
    Object.assign(this, { element, mountView, onChange });
    this.frames = element.appendChild(make("div"));
    this.hint = element.appendChild(make("div", "drop-hint"));
    this.hint.hidden = true;
    element.addEventListener("pointerdown", (event) => this.focusAt(event), true);
    element.ondragover = (event) => this.dragOver(event);
    element.ondragleave = () => (this.hint.hidden = true);
    element.ondrop = (event) => this.drop(event);
  }

  paneOf(key) {
    return panesOf(this.root).find(({ tabs }) => tabs.includes(key));
  }

  get current() {
    const panes = panesOf(this.root);
    return panes.includes(this.focused) ? this.focused : panes[0];
  }

  // Brings a tab to the front. A new one joins the current pane, unless that is the console's; a tool gets a whole side.
  open(key) {
    const side = TOOL_SIDES[this.entries.get(key)?.kind];
    if (side && !this.paneOf(key) && this.root.tabs?.length !== 0) {
      this.root = split(side.across, side.share, this.root, pane(key));
    }
    const suits = ({ active }) => this.entries.get(active)?.kind !== "console";
    const target = this.paneOf(key) ?? [this.current, ...panesOf(this.root)].find(suits);
    this.move(key, target ?? this.current, target ? "middle" : "top");
  }

  move(key, target, side) {
    const source = this.paneOf(key);
    if (!target.tabs.length || (source === target && target.tabs.length === 1)) side = "middle";
    if (source !== target || side !== "middle") {
      this.takeOut(key);
      if (side === "middle") target.tabs.push(key);
      else this.root = beside(this.root, target, side, (target = pane(key)));
    }
    target.active = key;
    this.focused = target;
    if (this.grown !== target) this.grown = undefined;
    this.render();
  }

  takeOut(key) {
    const source = this.paneOf(key);
    if (!source) return;
    const at = source.tabs.indexOf(key);
    source.tabs.splice(at, 1);
    if (source.active === key) source.active = source.tabs[Math.max(at - 1, 0)];
    if (!source.tabs.length) this.root = replaced(this.root, source) ?? pane();
  }

  close(key) {
    this.takeOut(key);
    this.render();
  }

  boxes() {
    return [...boxesOf(panesOf(this.root).includes(this.grown) ? this.grown : this.root)];
  }

  render() {
    for (const [key, view] of this.views) {
      if (this.paneOf(key) && this.entries.get(key)?.kind === view.kind) continue;
      view.close();
      view.element.remove();
      this.views.delete(key);
    }
    const frames = this.boxes().map(([node]) => (node.tabs ? this.frameOf(node) : this.dividerOf(node)));
    this.frames.replaceChildren(...frames);
    this.position();
    this.frames.querySelector(".focused [aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.onChange();
  }

  position() {
    const shown = new Map();
    for (const [i, [node, box]] of this.boxes().entries()) {
      const frame = place(this.frames.children[i], box);
      if (node.tabs) shown.set(node.active, box);
      else place(frame, node.across ? { x: box.x + box.width * node.share } : { y: box.y + box.height * node.share });
    }
    for (const [key, { element }] of this.views) element.hidden = !shown.has(key);
    for (const [key, box] of shown) {
      const entry = this.entries.get(key);
      if (this.views.has(key)) place(this.views.get(key).element, box);
      else if (entry) this.addView(entry, box);
    }
  }

  addView(entry, box) {
    const element = place(make("section", "view"), box);
    element.dataset.name = element.ariaLabel = entry.name;
    this.element.append(element);
    const view = this.mountView(entry, element);
    this.views.set(entry.key, { element, kind: entry.kind, close: () => view.close() });
  }

  frameOf(node) {
    const tabs = make("div", "tabs", ...node.tabs.map((key) => this.tabOf(node, key)));
    tabs.role = "tablist";
    const bar = make("div", "tab-bar", tabs);
    if (node.tabs.length > 1) {
      bar.append(button("right", "Move this tab to the right", () => this.move(node.active, node, "right")));
      bar.append(button("bottom", "Move this tab below", () => this.move(node.active, node, "bottom")));
    }
    if (!this.root.tabs) bar.append(button("grow", this.grown === node ? "Show all panes" : "Fill the window", () => this.grow(node)));
    const note = node.active ? `${node.active.slice(1)} is not published.` : "Choose a table or a plot on the left.";
    const frame = make("div", "pane", bar, make("p", "note", this.entries.has(node.active) ? "" : note));
    frame.classList.toggle("focused", node === this.current);
    return frame;
  }

  grow(node) {
    this.grown = this.grown === node ? undefined : node;
    this.render();
  }

  tabOf(node, key) {
    const { name = key.slice(1), kind = "table" } = this.entries.get(key) ?? {};
    const tab = make("div", "tab", icon(kind), make("span", "", name), button("close", `Close ${name}`, () => this.close(key)));
    Object.assign(tab, { role: "tab", tabIndex: 0, ariaLabel: name, ariaSelected: node.active === key });
    tab.onclick = () => node.active === key || this.open(key);
    tab.ondblclick = () => this.grow(node);
    tab.onauxclick = (event) => event.button === 1 && this.close(key);
    tab.onkeydown = (event) => event.key === "Enter" && event.target === tab && this.open(key);
    makeDraggable(tab, key);
    return tab;
  }

  dividerOf(node) {
    const divider = make("div", `divider ${node.across ? "across" : "down"}`);
    divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
    divider.onpointermove = (event) => {
      if (!divider.hasPointerCapture(event.pointerId)) return;
      const { x, y } = this.within(event, this.boxes().find(([other]) => other === node)[1]);
      node.share = Math.min(Math.max(node.across ? x : y, 0.1), 0.9);
      this.position();
    };
    divider.onpointerup = () => this.onChange();
    return divider;
  }

  // Returns where the pointer is, in fractions of a box.
  within(event, box) {
    const all = this.element.getBoundingClientRect();
    return {
      x: ((event.clientX - all.x) / all.width - box.x) / box.width,
      y: ((event.clientY - all.y) / all.height - box.y) / box.height,
    };
  }

  targetOf(event) {
    for (const [index, [node, box]] of this.boxes().entries()) {
      const { x, y } = this.within(event, box);
      if (!node.tabs || Math.min(x, y) < 0 || Math.max(x, y) > 1) continue;
      const [[side, gap]] = Object.entries({ left: x, right: 1 - x, top: y, bottom: 1 - y }).sort((a, b) => a[1] - b[1]);
      return { index, node, box, side: gap > 0.25 || event.target.closest(".tab-bar") ? "middle" : side };
    }
  }

  focusAt(event) {
    const target = this.targetOf(event);
    if (!target) return;
    this.focused = target.node;
    for (const [index, frame] of [...this.frames.children].entries()) frame.classList.toggle("focused", index === target.index);
  }

  dragOver(event) {
    const target = event.dataTransfer.types.includes(DRAGGED) && this.targetOf(event);
    if (!target) return;
    event.preventDefault();
    const [{ x, y, width, height }, half] = [target.box, HALVES[target.side]];
    place(this.hint, { x: x + half.x * width, y: y + half.y * height, width: half.width * width, height: half.height * height });
    this.hint.hidden = false;
  }

  drop(event) {
    const [key, target] = [event.dataTransfer.getData(DRAGGED), this.targetOf(event)];
    this.hint.hidden = true;
    if (!key || !target) return;
    event.preventDefault();
    this.move(key, target.node, target.side);
  }
}
