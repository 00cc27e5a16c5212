// The Python console. Enter runs, unless the code plainly goes on.
import { make, memory } from "./dom.js";

const MOST_HISTORY = 200;
const MOST_ENTRIES = 500;
const INDENT = "    ";

function goesOn(code) {
  const bare = code.replace(/("""|''')[^]*?\1|(?!"""|''')(["'])(?:\\.|(?!\2).)*\2|#.*/g, "");
  const count = (pattern) => bare.match(pattern)?.length ?? 0;
  return count(/[([{]/g) > count(/[)\]}]/g) || /"""|'''|[:\\] *$|\n[ \t]+[^\s)\]}].*$(?<![)\]}])/.test(bare) || /:\s*\n(.*\n)*[ \t]+\S.*$/.test(bare);
}

function commonStart([first, ...others]) {
  while (!others.every((other) => other.startsWith(first))) first = first.slice(0, -1);
  return first;
}

class Console {
  // Code may hold secrets, so the history lasts only as long as the tab.
  history = memory.get("history", "sessionStorage") ?? [];
  recalled = this.history.length;

  constructor(element, connection) {
    this.ask = (request) => connection.call("console", request);
    this.log = make("div", "log");
    this.log.role = "log";
    this.choices = make("div", "choices");
    this.input = make("textarea");
    Object.assign(this.input, { rows: 1, spellcheck: false, ariaLabel: "Python code" });
    this.input.placeholder = "Python. Enter runs, Shift+Enter adds a line, Tab completes";
    this.input.onkeydown = (event) => this.press(event);
    this.input.oninput = () => this.set(this.input.value);
    this.stop = make("button", "stop", "Stop");
    this.stop.hidden = true;
    this.stop.onclick = () => this.ask({ stop: true }).catch(() => {});
    element.append(make("div", "console", this.log, this.choices, make("div", "prompt", this.input, this.stop)));
    this.log.onclick = () => getSelection().isCollapsed && this.input.focus();
  }

  set(code) {
    if (this.input.value !== code) this.input.value = code;
    this.input.rows = Math.min(code.split("\n").length, 12);
    this.choices.textContent = "";
  }

  insert(text) {
    this.input.setRangeText(text, this.input.selectionStart, this.input.selectionEnd, "end");
    this.set(this.input.value);
  }

  press(event) {
    const { value, selectionStart } = this.input;
    const [before, after] = [value.slice(0, selectionStart), value.slice(selectionStart)];
    const line = before.split("\n").at(-1);
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey || !(event.shiftKey || goesOn(value)))) this.run(value);
    else if (event.key === "Enter") this.insert(`\n${line.match(/^ */)[0]}${/: *$/.test(line) ? INDENT : ""}`);
    else if (event.key === "Tab" && !event.shiftKey && value) line.trim() ? this.complete(before) : this.insert(INDENT);
    else if (event.key === "ArrowUp" && !before.includes("\n")) this.recall(-1);
    else if (event.key === "ArrowDown" && !after.includes("\n")) this.recall(1);
    else return;
    event.preventDefault();
  }

  recall(step) {
    const next = this.recalled + step;
    if (next < 0 || next > this.history.length) return;
    if (this.recalled === this.history.length) this.draft = this.input.value;
    this.recalled = next;
    this.set(this.history[next] ?? this.draft);
  }

  async complete(before) {
    const { word, matches } = await this.ask({ complete: before }).catch(() => ({}));
    if (!matches?.length || this.input.value.slice(0, this.input.selectionStart) !== before) return;
    this.insert(commonStart(matches).slice(word.length));
    if (matches.length > 1) this.choices.textContent = matches.map((match) => match.split(".").at(-1)).join("   ");
  }

  write(className, text) {
    if (!text) return;
    this.log.append(make("pre", className, text.trimEnd()));
    if (this.log.children.length > MOST_ENTRIES) this.log.firstChild.remove();
    this.log.scrollTop = this.log.scrollHeight;
  }

  async run(code) {
    if (!code.trim()) return;
    this.history = [...this.history.filter((old) => old !== code), code].slice(-MOST_HISTORY);
    this.recalled = this.history.length;
    memory.set("history", this.history, "sessionStorage");
    this.set("");
    // Code that is entered meanwhile waits its turn.
    this.queue = Promise.resolve(this.queue).then(async () => {
      this.write("code", code);
      this.stop.hidden = false;
      const { output, error } = await this.ask({ run: code }).catch(({ message }) => ({ error: message }));
      this.stop.hidden = true;
      this.write("output", output);
      this.write("failure", error);
    });
  }

  close() {}
}

export const mount = (element, connection) => new Console(element, connection);
