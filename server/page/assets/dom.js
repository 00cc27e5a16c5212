// Elements are built from nodes and text alone. Nothing on the page parses markup.

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const ICONS = {
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5v6.5",
  plot: "M2.5 2.5v11h11M5 10l2.5-3.5 2.5 2 3-4.5",
  graph: "M6 2h4v3.5h-4zM2 10.5h4v3.5h-4zM10 10.5h4v3.5h-4zM8 5.5v2.5M4 10.5v-2.5h8v2.5",
  console: "M3 4.5l3.5 3.5-3.5 3.5M8.5 12h4.5",
  right: "M2.5 3h11v10h-11zM8 3v10",
  bottom: "M2.5 3h11v10h-11zM2.5 8h11",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  grow: "M9.5 3h3.5v3.5M6.5 13h-3.5v-3.5M13 3l-4 4M3 13l4-4",
  theme: "M13 9.5a5.3 5.3 0 1 1-6.5-6.5 4.3 4.3 0 0 0 6.5 6.5z",
  reset: "M3 8a5 5 0 1 0 1.6-3.7M4.3 1.8v2.8h2.8",
};

export const icon = (name) => shape("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, shape("path", { d: ICONS[name] }));

export function button(name, label, action) {
  const element = make("button", "tool", icon(name));
  element.title = element.ariaLabel = label;
  element.onclick = (event) => {
    event.stopPropagation();
    action();
  };
  return element;
}

// What the browser remembers for this server. It may refuse to.
export const memory = {
  get(key, storage = "localStorage") {
    try {
      return JSON.parse(window[storage].getItem(`deephaven_go.${key}`));
    } catch {
      return null;
    }
  },
  set(key, value, storage = "localStorage") {
    try {
      window[storage].setItem(`deephaven_go.${key}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};
