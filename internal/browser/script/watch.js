// Tells the server of what the DevTools protocol has no event for: the title,
// the scroll position, the cursor, cookies set by scripts, and changes to the text.

import { isElement } from "./dom.js";
import { documentText } from "./text.js";

const scrollPatienceMs = 5000;
const passively = { capture: true, passive: true };

let cursor = "";
let textIsRead = false;
const textObserver = new MutationObserver(textChanged);

/** @param {{textChanged?: boolean, cookieChanged?: boolean}} [changes] */
export function report(changes) {
  // Until it has been parsed, a page has no title: that must not erase the saved one.
  const url = document.readyState === "loading" && !document.title ? "" : location.href;
  const state = { url, title: document.title.slice(0, 1000), scrollX, scrollY, cursor, ...changes };
  Reflect.get(globalThis, "cmuxReport")(JSON.stringify(state));
}

function textChanged() {
  if (!textIsRead) return;
  textIsRead = false;
  textObserver.disconnect();
  report({ textChanged: true });
}

/** @param {Node} root */
function observeText(root) {
  textObserver.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  for (const type of [
    "input",
    "change",
    "focusin",
    "focusout",
    "selectionchange",
    "keyup",
    "click",
    "load",
    "transitionend",
    "animationend",
  ]) {
    root.addEventListener(type, textChanged, passively);
  }
}

/** Returns the text view, and reports when it is next out of date. */
export function readText() {
  textIsRead = true;
  observeText(document);
  return documentText(observeText);
}

export async function afterPendingTasks() {
  await new Promise((resolve) => setTimeout(resolve));
  report();
}

/** @param {number} y */
export function scrollToY(y) {
  scrollTo({ top: y, behavior: "instant" });
}

/** @type {Promise<void> | undefined} */
let scrolling;

/**
 * Goes back to a saved position. A page that fills itself in later may be too
 * short as yet: then this returns true and keeps trying as the page grows,
 * until the person takes over.
 * @param {number} left
 * @param {number} top
 */
export async function restoreScroll(left, top) {
  if (document.readyState === "loading") {
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  }
  const arrived = () => {
    scrollTo({ left, top, behavior: "instant" });
    report();
    return Math.abs(scrollY - top) < 1 && document.readyState === "complete";
  };
  if (arrived()) return false;
  scrolling = new Promise((resolve) => {
    const retry = setInterval(() => arrived() && finish(), 50);
    const finish = () => resolve(clearInterval(retry));
    setTimeout(finish, scrollPatienceMs);
    for (const type of ["wheel", "keydown", "pointerdown"])
      addEventListener(type, finish, { ...passively, once: true });
  });
  return true;
}

export function scrollRestored() {
  return scrolling;
}

/**
 * Chromium draws a list of options in a window of its own, which no frame
 * shows. With this appearance the list is part of the page.
 * @param {Event} event
 */
function drawOptionsInPage(event) {
  const target = /** @type {Node} */ (event.composedPath()[0]);
  if (!isElement(target) || !target.matches("select:not([multiple], [size])")) return;
  const root = /** @type {Document | ShadowRoot} */ (target.getRootNode());
  if (root.adoptedStyleSheets.includes(optionsSheet)) return;
  optionsSheet.replaceSync(`
    select:not([multiple], [size]):is(:focus-within, :open), ::picker(select) { appearance: base-select !important }
    :where(select) { padding-block: 0; min-block-size: auto }`);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, optionsSheet];
}
const optionsSheet = new CSSStyleSheet();
for (const type of ["pointerover", "focusin"]) addEventListener(type, drawOptionsInPage, passively);

/** @param {Event} event */
function followCursor(event) {
  const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
  if (!isElement(target)) return;
  const styled = getComputedStyle(target).cursor.replace(/.*,\s*/s, ""); // without any image
  const next = styled === "auto" ? "" : styled;
  if (next === cursor) return;
  cursor = next;
  report();
}

if (window === window.top) {
  const reportState = () => report();
  const titleObserver = new MutationObserver(reportState);
  addEventListener("DOMContentLoaded", () => {
    if (document.head) titleObserver.observe(document.head, { subtree: true, childList: true, characterData: true });
    reportState();
  });
  addEventListener("scroll", reportState, { passive: true });
  addEventListener("pointerover", followCursor, passively);
  Reflect.get(window, "navigation")?.addEventListener("currententrychange", reportState);
  Reflect.get(window, "cookieStore")?.addEventListener("change", () => report({ cookieChanged: true }));
}
