import { element } from "./dom.js";

/** Puts text that is yet to arrive on the clipboard. */
export async function writeClipboard(promised, host) {
  try {
    // Safari allows this only during the key press, so the item is made before its text is there.
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": promised.then((text) => new Blob([text], { type: "text/plain" })) })]);
  } catch {
    // A page that is served over plain HTTP has no navigator.clipboard.
    const area = element("textarea", "", { readonly: "" }, await promised);
    const focused = document.activeElement;
    area.style.position = "fixed";
    host.append(area);
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    focused?.focus({ preventScroll: true });
    if (!copied) throw new Error("The browser did not allow the copy.");
  }
}
