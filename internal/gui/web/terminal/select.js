// Selecting text without a mouse.

import { clamp } from "../dom.js";
import { copy } from "../keyboard.js";
import { send } from "../link.js";
import { toast } from "../toast.js";

/** Takes over a terminal's keys until Enter or Escape. */
export function selectWithKeys(/** @type {import("./view.js").TerminalView} */ view) {
  const { id, element, screen, size } = view;
  if (!screen || !size) return;
  let { x, y } = screen.cursor ?? { x: 0, y: 0 };
  const over = new AbortController();
  const mark = (/** @type {boolean} */ extend) => {
    if (!extend) send({ type: "select", id, action: "cell", x, y });
    send({ type: "select", id, action: "extend", x: x + 1, y });
  };
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Enter") copy().then(() => toast("Copied", "check"));
    if (event.key === "Enter" || event.key === "Escape") return over.abort();
    const dx = { ArrowLeft: -1, ArrowRight: 1, Home: -size.cols, End: size.cols }[event.key] ?? 0;
    const dy = { ArrowUp: -1, ArrowDown: 1, PageUp: -size.rows, PageDown: size.rows }[event.key] ?? 0;
    if (!dx && !dy) return;
    const row = clamp(y + dy, 0, size.rows - 1);
    view.scrollBy(y + dy - row);
    [x, y] = [clamp(x + dx, 0, size.cols - 1), row];
    mark(event.shiftKey);
  };
  view.keys.focus();
  element.addEventListener("keydown", onKey, { capture: true, signal: over.signal });
  view.keys.addEventListener("blur", () => over.abort(), { signal: over.signal });
  element.classList.add("selecting");
  over.signal.addEventListener("abort", () => {
    element.classList.remove("selecting");
    send({ type: "select", id, action: "none" });
  });
  mark(false);
}
