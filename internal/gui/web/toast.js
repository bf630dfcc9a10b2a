import { byId, h } from "./dom.js";
import { icon } from "./icons.js";

const shownMs = { check: 1500, info: 4000, bell: 6000, warning: 8000 };
const maxToasts = 3;

/**
 * Shows a passing remark.
 * @param {string} text
 * @param {keyof typeof shownMs} [kind]
 * @param {{label: string, run: () => unknown}} [action]
 */
export function toast(text, kind = "info", action = undefined) {
  const toasts = byId("toasts");
  const act = () => {
    element.remove();
    action?.run();
  };
  const element = h(
    "div",
    { class: `toast ${kind}` },
    icon(kind),
    h("span", {}, text),
    action && h("button", { onclick: act }, action.label),
  );
  toasts.append(element);
  if (toasts.children.length > maxToasts) toasts.firstChild?.remove();
  toasts.togglePopover(false); // showing it again puts it above any open dialog
  toasts.togglePopover(true);
  setTimeout(() => element.remove(), shownMs[kind]);
}
