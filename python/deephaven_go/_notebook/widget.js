// Mounts a view in a notebook's output. The modules come from the kernel, once for each browser page.

const HEARTBEAT = 60_000;
const loaded = (globalThis[Symbol.for("deephaven_go.modules")] ??= new Map());

/** Imports one of the files. A blob has no neighbours, so each import is pointed at the blob of its module. */
function importFrom(files, entry) {
  const urls = new Map();
  const urlOf = (name) => {
    if (!urls.has(name)) {
      const text = files[name].replace(/^(import .*from )"\.\/([\w.-]+)"/gm, (_, start, other) => `${start}"${urlOf(other)}"`);
      urls.set(name, URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
    }
    return urls.get(name);
  };
  return import(urlOf(entry));
}

function followTheme(host) {
  const { body } = document;
  const update = () => {
    const isDark = body.dataset.jpThemeLight === "false" || body.matches(".vscode-dark, .dark, [data-theme=dark]") || document.documentElement.matches("[theme=dark]");
    host.dataset.theme = isDark ? "dark" : "light";
  };
  const observer = new MutationObserver(update);
  for (const node of [body, document.documentElement]) observer.observe(node, { attributes: true });
  update();
  return () => observer.disconnect();
}

function render({ model, el }) {
  const { entry, version, options, fallback } = model.get("setup");
  const view = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const [handlers, loading] = [new Set(), new Map()];
  const post = (kind, fields) => model.send({ view, kind, ...fields });
  const tell = (message) => handlers.forEach((handler) => handler(message));
  const channel = {
    send: (message) => post("message", { text: JSON.stringify(message) }),
    listen: (handler) => (handlers.add(handler), () => handlers.delete(handler)),
  };

  const still = document.createElement("div");
  still.className = "jp-RenderedHTMLCommon";
  still.innerHTML = fallback; // the kernel's own markup, in which the cells are escaped
  const host = document.createElement("div");
  host.className = "dh-theme";
  // JupyterLab would take the arrow keys and the right click for itself.
  Object.assign(host.dataset, { lmSuppressShortcuts: "true", jpSuppressContextMenu: "true" });
  el.append(still);

  // Only modules that have arrived are shared: another output's kernel may never answer.
  async function load(name) {
    const key = `${version} ${name || entry}`;
    if (!loaded.has(key)) {
      const files = await new Promise((resolve) => (loading.set(name, [...(loading.get(name) ?? []), resolve]), post("load", { name })));
      if (!loaded.has(key)) {
        const styles = Object.keys(files).filter((file) => file.endsWith(".css"));
        loaded.set(key, importFrom(files, name || entry).then((module) => ({ module, styles: styles.map((file) => files[file]).join("\n") })));
      }
    }
    return loaded.get(key);
  }

  let mounted = null;
  let isOver = false;
  const heartbeat = setInterval(() => mounted && post("beat"), HEARTBEAT);
  const unmount = () => {
    isOver = true;
    clearInterval(heartbeat);
    mounted?.close();
    mounted = null;
    el.replaceChildren(still);
  };
  const receive = (content) => {
    if (content.view !== view) return;
    if (content.kind === "message") tell(JSON.parse(content.text));
    if (content.kind === "restarted") tell({ type: "connected" });
    if (content.kind === "gone") unmount();
    if (content.kind === "files") loading.get(content.name).forEach((resolve) => resolve(content.files));
  };
  const disconnect = () => tell({ type: "disconnected" });
  model.on("msg:custom", receive);
  model.on("comm_live_update", disconnect);
  model.on("comm:close", disconnect);
  const unfollowTheme = followTheme(host);

  post("open");
  load("").then(({ module, styles }) => {
    if (isOver) return;
    const style = document.createElement("style");
    style.textContent = styles;
    el.replaceChildren(style, host);
    mounted = module.mount(host, channel, { ...options, load: async (name) => (await load(name)).module });
  });

  return () => {
    unmount();
    unfollowTheme();
    model.off("msg:custom", receive);
    post("close");
  };
}

export default { render };
