// Mounts a view in a notebook's output. The modules come from the kernel, once for each browser page.

const HEARTBEAT = 60_000;
const loaded = (globalThis[Symbol.for("deephaven_go.modules")] ??= new Map());
const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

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

/** Returns the function that sends to the widget: by the control channel, if the notebook lets us. See kernel.py. */
function senderFor(model, { widget, control }) {
  const kernel = model.widget_manager?.kernel;
  if (!control || !kernel?.sendControlMessage) return (content) => model.send(content);
  keepStatus(kernel, control);
  return (content) => {
    const header = { msg_id: randomId(), msg_type: control, session: kernel.clientId, username: kernel.username, date: new Date().toISOString(), version: "5.3" };
    kernel.sendControlMessage({ channel: "control", header, parent_header: {}, metadata: {}, buffers: [], content: { ...content, widget } });
  };
}

/** The kernel reports busy and then idle around any message, which would make it look idle while a cell runs. */
function keepStatus(kernel, control) {
  if (kernel[control]) return;
  kernel[control] = { status: kernel.status };
  kernel.iopubMessage.connect((_, { header, parent_header, content }) => {
    if (header.msg_type !== "status") return;
    if (parent_header.msg_type !== control) kernel[control].status = content.execution_state;
    else queueMicrotask(() => kernel._updateStatus?.(kernel[control].status));
  });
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
  const setup = model.get("setup");
  const { entry, version, widget, options, fallback } = setup;
  const view = randomId();
  const send = senderFor(model, setup);
  let isConnected = true;
  const [handlers, loading] = [new Set(), new Map()];
  const post = (kind, fields) => {
    try {
      if (isConnected) send({ view, kind, ...fields });
    } catch {
      disconnect(); // the kernel is dead, or the notebook has let go of it
    }
  };
  const tell = (message) => handlers.forEach((handler) => handler(message));
  const disconnect = () => {
    isConnected = false;
    tell({ type: "disconnected" });
  };
  const channel = {
    send: (message) => post("message", { text: JSON.stringify(message) }),
    listen: (handler) => (handlers.add(handler), () => handlers.delete(handler)),
  };

  const still = document.createElement("div");
  still.className = "jp-RenderedHTMLCommon";
  still.innerHTML = fallback; // the kernel's own markup, in which the cells are escaped
  const host = document.createElement("div");
  host.className = "dh-theme dh-live";
  // JupyterLab would take the arrow keys and the right click for itself. It keeps the keys that save and run.
  Object.assign(host.dataset, { lmSuppressShortcuts: "true", jpSuppressContextMenu: "true" });
  const shareKeys = ({ key, shiftKey, ctrlKey, metaKey }) => {
    const isNotebooks = (key === "s" && (ctrlKey || metaKey)) || (key === "Enter" && (shiftKey || ctrlKey || metaKey));
    host.toggleAttribute("data-lm-suppress-shortcuts", !isNotebooks);
  };
  addEventListener("keydown", shareKeys, true);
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
  model.on("msg:custom", receive);
  model.on("comm_live_update", disconnect);
  model.on("comm:close", disconnect);
  const unfollowTheme = followTheme(host);

  post("open");
  load("").then(({ module, styles }) => {
    if (isOver) return;
    const style = document.createElement("style");
    style.textContent = `${styles} .dh-still-${widget}, .jp-OutputArea-child:has(.dh-still-${widget}) { display: none }`;
    el.replaceChildren(style, host);
    mounted = module.mount(host, channel, { ...options, load: async (name) => (await load(name)).module });
  });

  return () => {
    unmount();
    unfollowTheme();
    removeEventListener("keydown", shareKeys, true);
    model.off("msg:custom", receive);
    post("close");
  };
}

export default { render };
