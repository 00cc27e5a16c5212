// Joins the connection, the list of what is published, and the workspace.
import { Connection } from "./connection.js";
import { mount as mountConsole } from "./console.js";
import { button, icon, make, memory } from "./dom.js";
import { mount as mountGraph } from "./graph.js";
import { mount as mountGrid } from "./grid/grid.js";
import { firstLayout, isLayout, panesOf } from "./layout.js";
import { mount as mountPlot } from "./plot/plot.js";
import { makeDraggable, Workspace } from "./workspace.js";

// A key is a name after one character, which keeps the page's tools apart from what is published.
const GRAPH = { key: ":Query graph", name: "Query graph", kind: "graph" };
const CONSOLE = { key: ":Console", name: "Console", kind: "console" };
const keyOf = (name) => `/${name}`;

const SECTIONS = { Tables: ["table"], Plots: ["plot"], Tools: ["graph", "console"] };
const STATES = {
  online: ["Connected", ""],
  offline: ["Reconnecting…", "The server cannot be reached. What you see is out of date; trying again…"],
  refused: ["Key refused", "The server has another key now. Open the address that it printed."],
};
const [catalog, search, status, banner] = ["catalog", "search", "status", "banner"].map((id) => document.getElementById(id));

let loads = 0;
const plotOptions = { load: () => import(`./plotly.js${loads++ ? `?attempt=${loads}` : ""}`) };

// Filters may hold secrets, so they last only as long as the browser's tab.
const settingsOf = new Map(memory.get("grids", "sessionStorage"));
const grids = new Map();
addEventListener("pagehide", () => memory.set("grids", [...settingsOf, ...[...grids].map(([name, grid]) => [name, grid.settings()])], "sessionStorage"));

function mountView({ name, kind }, element) {
  if (kind === "graph") return mountGraph(element, connection, (name) => workspace.open(keyOf(name)));
  if (kind === "console") return mountConsole(element, connection);
  const channel = connection.channel(name, kind, (error) => element.append(make("p", "note failure", error)));
  const view = kind === "plot" ? mountPlot(element, channel, plotOptions) : mountGrid(element, channel, { settings: settingsOf.get(name) });
  if (view.settings) grids.set(name, view);
  return {
    close() {
      // A name that is only unpublished may come back, as when the server starts again.
      if (grids.delete(name) && workspace.paneOf(keyOf(name))) settingsOf.set(name, view.settings());
      else settingsOf.delete(name);
      view.close();
      channel.close();
    },
  };
}

function rowOf({ key, name, kind, live }) {
  const open = make("button", "open", icon(kind), make("span", "", name));
  open.title = live ? `${name} (live)` : name;
  open.ariaLabel = name;
  open.onclick = () => workspace.open(key);
  const aside = button("right", `Open ${name} at the side`, () => workspace.move(key, workspace.current, "right"));
  const row = make("div", "entry", open, aside);
  row.classList.toggle("live", Boolean(live));
  row.classList.toggle("shown", workspace.paneOf(key)?.active === key);
  makeDraggable(row, key);
  return row;
}

function renderCatalog() {
  const wanted = search.value.toLowerCase();
  const entries = [...workspace.entries.values()].filter(({ name }) => name.toLowerCase().includes(wanted));
  const sections = Object.entries(SECTIONS).flatMap(([title, kinds]) => {
    const rows = entries.filter(({ kind }) => kinds.includes(kind)).map(rowOf);
    return rows.length ? [make("h2", "", title), ...rows] : [];
  });
  catalog.replaceChildren(...sections);
}

function resetLayout() {
  workspace.root = firstLayout([...workspace.entries.values()]);
  workspace.render();
}

function onCatalog({ items, console }) {
  const known = workspace.entries;
  const entries = [...items.map((item) => ({ ...item, key: keyOf(item.name) })), GRAPH, ...(console ? [CONSOLE] : [])];
  workspace.entries = new Map(entries.map((entry) => [entry.key, entry]));
  if (!known.size) {
    const saved = memory.get("layout");
    const fits = isLayout(saved) && panesOf(saved).some(({ tabs }) => tabs.some((key) => key[0] === "/" && workspace.entries.has(key)));
    if (!fits) return resetLayout();
    workspace.root = saved;
  } else if (workspace.views.has(CONSOLE.key)) {
    // What is new was most likely just made in the console.
    const made = entries.findLast(({ key }) => !known.has(key));
    if (made) return workspace.open(made.key);
  }
  workspace.render();
}

function onState(state) {
  [status.textContent, banner.textContent] = STATES[state];
  status.dataset.state = state;
}

function setTheme(theme) {
  if (theme) document.body.dataset.theme = theme;
  memory.set("theme", theme);
}

function switchTheme() {
  const shown = document.body.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  setTheme(shown === "dark" ? "light" : "dark");
}

const workspace = new Workspace(document.getElementById("workspace"), {
  mountView,
  onChange() {
    memory.set("layout", workspace.root);
    renderCatalog();
  },
});
const connection = new Connection({ onState, onCatalog });

setTheme(memory.get("theme"));
status.after(button("reset", "Reset the layout", resetLayout), button("theme", "Switch between light and dark", switchTheme));
search.oninput = renderCatalog;
search.onkeydown = (event) => event.key === "Enter" && catalog.querySelector(".open")?.click();
