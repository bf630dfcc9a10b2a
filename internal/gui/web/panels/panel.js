// The frame that every panel shares, and the two small questions.

import { h, render } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { showModal } from "../menu.js";
import { toast } from "../toast.js";

/** @import {Child} from "../dom.js" */

let redraw = () => {};

/** Draws the open panel again, if there is one. */
export function refreshPanel() {
  redraw();
}

/**
 * Opens a panel. Its content is drawn anew whenever the scene or the settings change.
 * @param {string} kind Its class.
 * @param {string} label
 * @param {(close: () => void) => (Child | Child[])[]} content
 */
export function openPanel(kind, label, content) {
  const body = h("div");
  const dialog = h("dialog", { class: `panel ${kind}`, "aria-label": label }, body);
  redraw = () => render(body, ...content(() => dialog.close()));
  const own = redraw;
  dialog.addEventListener("close", () => {
    if (redraw === own) redraw = () => {};
  });
  redraw();
  showModal(dialog);
  return dialog;
}

/** @type {(title: string, close: () => void, ...extras: Child[]) => HTMLElement} */
export function heading(title, close, ...extras) {
  return h("header", {}, h("h2", {}, title), extras, iconButton("close", "Close", close));
}

/** @type {(name: import("../icons.js").IconName, text: string) => HTMLElement} */
export function emptyNote(name, text) {
  return h("div", { class: "empty" }, icon(name), h("p", {}, text));
}

/** Shows what a command printed, unless that is only its acknowledgement. */
export function showOutput(/** @type {string} */ title, /** @type {string} */ output) {
  const text = output.trim();
  if (text.includes("\n")) {
    openPanel("output", title, (close) => [
      heading(title, close),
      h("pre", { class: "scroll", tabindex: 0, autofocus: true }, text),
    ]);
  } else if (text && !text.startsWith("OK")) toast(text);
}

/** @type {(title: string, verb: string, body: () => HTMLElement, dangerous: boolean) => Promise<boolean>} */
function question(title, verb, body, dangerous) {
  const { promise, resolve } = Promise.withResolvers();
  const dialog = openPanel("small", title, (close) => {
    const accept = (/** @type {Event} */ event) => {
      event.preventDefault();
      resolve(true);
      close();
    };
    const cancel = h("button", { type: "button", onclick: close }, "Cancel");
    const confirm = h("button", { class: dangerous ? "primary danger" : "primary", autofocus: dangerous }, verb);
    return [
      h("form", { class: "question", onsubmit: accept }, h("h2", {}, title), body(), h("footer", {}, cancel, confirm)),
    ];
  });
  dialog.addEventListener("close", () => resolve(false));
  return promise;
}

/** @type {(title: string, warning: string, verb: string) => Promise<boolean>} */
export function confirmed(title, warning, verb) {
  return question(title, verb, () => h("p", {}, warning), true);
}

/** Returns the new text, or undefined if the user cancels. */
export async function askText(/** @type {string} */ title, /** @type {string} */ text) {
  const accepted = question(
    title,
    "Rename",
    () => h("input", { "aria-label": "Name", placeholder: "Automatic name" }),
    false,
  );
  const field = /** @type {HTMLInputElement} */ (document.querySelector("dialog[open] input"));
  field.value = text;
  field.select();
  return (await accepted) ? field.value : undefined;
}
