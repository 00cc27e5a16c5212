// The one WebSocket, which all views share and which comes back by itself. socket.go describes its messages.
import { memory } from "./dom.js";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 1000;

// The key leaves the address bar. The tab keeps it, since a restarted server no longer knows its cookie.
function takeKey() {
  const address = new URL(location);
  const key = address.searchParams.get("psk") ?? memory.get("key", "sessionStorage");
  if (memory.set("key", key, "sessionStorage")) {
    address.searchParams.delete("psk");
    history.replaceState(null, "", address);
  }
  return key;
}

export class Connection {
  key = takeKey();
  views = new Map();
  calls = new Map();
  // versions has that of each published name, and is empty while offline.
  versions = new Map();
  lastId = 0;
  delay = FIRST_RETRY_MS;

  // onState gets "online", "offline" or "refused".
  constructor({ onState, onCatalog }) {
    Object.assign(this, { onState, onCatalog });
    this.connect();
  }

  async connect() {
    const login = await fetch(this.key ? `login?${new URLSearchParams({ psk: this.key })}` : "login").catch(() => null);
    if (!login?.ok) return this.retry(login?.status === 401 ? "refused" : "offline");
    const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    socket.onopen = () => (this.socket = socket);
    socket.onmessage = (event) => this.receive(JSON.parse(event.data));
    socket.onclose = () => {
      this.socket = undefined;
      for (const { reject } of this.calls.values()) reject(new Error("The connection was lost."));
      this.calls.clear();
      this.follow([]);
      this.retry("offline");
    };
  }

  retry(state) {
    this.onState(state);
    setTimeout(() => this.connect(), this.delay);
    this.delay = Math.min(2 * this.delay, LAST_RETRY_MS);
  }

  send(envelope) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(envelope));
  }

  receive({ type, id, message, error, ...catalog }) {
    if (type === "catalog") {
      this.delay = FIRST_RETRY_MS;
      this.follow(catalog.items);
      this.onState("online");
      this.onCatalog(catalog);
    } else if (type === "reply") {
      const call = this.calls.get(id);
      this.calls.delete(id);
      if (error) call?.reject(new Error(error));
      else call?.resolve(message);
    } else if (error) {
      this.views.get(id)?.onError(error);
    } else {
      this.views.get(id)?.handler?.(message);
    }
  }

  // Gives a new session to each view whose name now stands for something else.
  follow(items) {
    this.versions = new Map(items.map(({ name, kind, version }) => [`${kind} ${name}`, version]));
    for (const view of [...this.views.values()]) {
      if (view.version === this.versions.get(view.key)) continue;
      this.detach(view);
      this.attach(view);
      view.handler?.({ type: view.version ? "connected" : "disconnected" });
    }
  }

  // Each session has an ID of its own, so what an old one still sends is dropped.
  attach(view) {
    view.id = ++this.lastId;
    view.version = this.versions.get(view.key);
    this.views.set(view.id, view);
    if (view.version) this.send({ type: "open", id: view.id, name: view.name });
  }

  detach(view) {
    this.views.delete(view.id);
    this.send({ type: "close", id: view.id });
  }

  // Returns the channel that a grid or a plot takes.
  channel(name, kind, onError) {
    const view = { name, key: `${kind} ${name}`, onError };
    this.attach(view);
    return {
      send: (message) => this.send({ type: "view", id: view.id, message }),
      listen(handler) {
        view.handler = handler;
        return () => (view.handler = undefined);
      },
      close: () => this.detach(view),
    };
  }

  call(type, message) {
    return new Promise((resolve, reject) => {
      if (!this.socket) return reject(new Error("The server is not connected."));
      this.calls.set(++this.lastId, { resolve, reject });
      this.send({ type, id: this.lastId, message });
    });
  }
}
