// The grid's end of the protocol in ../protocol.go.

export class Link {
  #channel;
  #ahead;
  #id = 0;
  #sent = { id: 0, view: null, query: null };
  #answered = 0;
  #queryId = 0;
  #until = 0;
  #received = 0;
  #copying = null;

  /** The engine sends at most `ahead` frames that have not been drawn. */
  constructor(channel, ahead) {
    this.#channel = channel;
    this.#ahead = ahead;
  }

  /** Whether the rows on screen are those of an earlier sort or filter. */
  get waiting() {
    return this.#answered < this.#queryId;
  }

  /** Forgets the session, as another takes its place. */
  reset() {
    this.#sent = { id: 0, view: null, query: null };
    this.#until = this.#received = 0;
    this.#copying?.reject(new Error("The connection was lost."));
  }

  /**
   * A new query goes out at once. A new position waits for the last answer, so that scrolling builds no backlog.
   * Unless the grid wants ticks, the engine soon stops sending them.
   */
  request(view, wantsTicks) {
    const spelled = JSON.stringify(view);
    const query = JSON.stringify(view.query);
    const isNewQuery = query !== this.#sent.query;
    if (isNewQuery || (spelled !== this.#sent.view && this.#answered >= this.#sent.id)) {
      this.#sent = { id: ++this.#id, view: spelled, query };
      if (isNewQuery) this.#queryId = this.#id;
      this.#send({ type: "view", id: this.#id, ...view });
    } else if (wantsTicks && this.#until - this.#received <= this.#ahead / 2) {
      this.#send({ type: "more" });
    }
  }

  #send(message) {
    this.#until = this.#received + this.#ahead;
    this.#channel.send({ ...message, until: this.#until });
  }

  /** Resolves to the text of some cells. */
  copy(cells) {
    this.#copying?.reject(new DOMException("A later copy took its place.", "AbortError"));
    return new Promise((resolve, reject) => {
      this.#copying = { id: ++this.#id, resolve, reject };
      this.#send({ type: "copy", id: this.#id, ...cells });
    });
  }

  note(message) {
    if (message.type === "rows") this.#received = message.number;
    if (message.type === "rows" || message.type === "error") this.#answered = message.id || this.#sent.id;
    if (message.type === "copied" && message.id === this.#copying?.id) {
      if (message.error) this.#copying.reject(new Error(message.error));
      else this.#copying.resolve(message.text ?? "");
    }
  }
}
