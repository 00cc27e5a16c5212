// Text reaches the page only as text nodes and attribute values, never as markup.

export const ROW_HEIGHT = 24;

export function element(tag, className, attributes = {}, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const [name, value] of Object.entries(attributes)) setAttribute(made, name, value);
  made.append(...children);
  return made;
}

/** Removes the attribute if the value is null or undefined. */
export function setAttribute(target, name, value) {
  if (value == null) target.removeAttribute(name);
  else if (target.getAttribute(name) !== String(value)) target.setAttribute(name, value);
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Makes the list the children of a parent, and moves as few as it can. */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

export const clamp = (x, low, high) => Math.max(low, Math.min(x, high));

export const counted = (count, noun) => `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** Calls move with each position of a pressed pointer, until it is released. */
export function drag(target, event, move, end = () => {}) {
  const listening = new AbortController();
  target.setPointerCapture(event.pointerId);
  target.addEventListener("pointermove", move, { signal: listening.signal });
  target.addEventListener("lostpointercapture", () => (listening.abort(), end()), { signal: listening.signal });
}
