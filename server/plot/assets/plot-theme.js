// The theme's colours, in the plain form that plotly reads.
const NAMES = ["bg", "panel", "line", "hover", "text", "muted", "up", "down"];
const LIGHT = ["#2563eb", "#ea7a0c", "#15934b", "#dc3545", "#8b4fd8", "#0e9aab", "#d6409f", "#9a8700", "#64748b", "#92572b"];
const DARK = ["#6ea3ff", "#ffa94d", "#3ecf7f", "#ff6b76", "#b794f6", "#3bd0e0", "#f783c5", "#e0cf4a", "#9aa8bd", "#cf9a6c"];

export class Theme {
  constructor(root, changed) {
    this.probe = root.appendChild(document.createElement("span"));
    this.probe.hidden = true;
    this.changed = () => {
      this.known = undefined;
      changed();
    };
    this.system = matchMedia("(prefers-color-scheme: dark)");
    this.system.addEventListener("change", this.changed);
    this.choice = new MutationObserver(this.changed);
    this.choice.observe(root.closest(".dh-theme") ?? root, { attributeFilter: ["data-theme"] });
  }

  colours() {
    if (this.known) return this.known;
    const style = getComputedStyle(this.probe);
    const colours = { font: style.fontFamily };
    for (const name of NAMES) {
      this.probe.style.color = `var(--dh-${name})`;
      colours[name] = style.color;
    }
    colours.series = Number(colours.bg.match(/\d+/)?.[0]) < 128 ? DARK : LIGHT;
    return (this.known = colours);
  }

  disconnect() {
    this.system.removeEventListener("change", this.changed);
    this.choice.disconnect();
  }
}
