import { h } from "./dom.js";

const frame = "M4 2.5h8a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H4a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2z";
const circle = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";

/** Strokes on a 16 by 16 grid. */
const paths = {
  back: "M13 8H3m4.5-4.5L3 8l4.5 4.5",
  bell: "M4 7a4 4 0 0 1 8 0v2.5l1.25 2H2.75L4 9.5zm2.6 6.6a1.7 1.7 0 0 0 2.8 0",
  branch: "M4.5 2.5v8m0 0a1.5 1.5 0 1 0 .01 0M11.5 3a1.5 1.5 0 1 0 .01 0m0 3c0 2.5-3 2.6-7 3",
  browser: `${circle}M2 8h12M8 2c-3.2 3.3-3.2 8.7 0 12 3.2-3.3 3.2-8.7 0-12`,
  check: "m3.5 8.5 3 3 6-7",
  close: "m4.5 4.5 7 7m0-7-7 7",
  command: "m3.5 4.5 3.5 3.5-3.5 3.5M9 4.5 12.5 8 9 11.5",
  down: "m4 6 4 4 4-4",
  external: "M9.5 2.5h4v4m0-4L8 8M6.5 3.5H4A1.5 1.5 0 0 0 2.5 5v7A1.5 1.5 0 0 0 4 13.5h7a1.5 1.5 0 0 0 1.5-1.5V9.5",
  forward: "M3 8h10M8.5 3.5 13 8l-4.5 4.5",
  history: "M2.3 9A5.8 5.8 0 1 0 3 5.2L2.3 6.3m0-3.3v3.3h3.3M8 5v3.2l2 1.3",
  info: `${circle}M8 7.5V11m0-5.8v.1`,
  keys: "M3 4h10a1.5 1.5 0 0 1 1.5 1.5v5A1.5 1.5 0 0 1 13 12H3a1.5 1.5 0 0 1-1.5-1.5v-5A1.5 1.5 0 0 1 3 4zm1.5 2.7h.1m2.2 0h.1m2.2 0h.1m2.2 0h.1M5.5 9.5h5",
  lock: "M4.5 7h7a1 1 0 0 1 1 1v4.5a1 1 0 0 1-1 1h-7a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1zm1 0V5a2.5 2.5 0 0 1 5 0v2",
  more: "M3.5 7.5a.5.5 0 1 0 .01 0M8 7.5a.5.5 0 1 0 .01 0m4.5 0a.5.5 0 1 0 .01 0",
  pin: "M5.5 2.5h5M6.5 2.5v4L4 9.5h8L9.5 6.5v-4M8 9.5V14",
  plus: "M8 3.5v9M3.5 8h9",
  reload: "M13.2 9.3A5.3 5.3 0 1 1 12.6 5.3l.7 1.2m0-3.5v3.5H9.8",
  search: "M7 2.5a4.5 4.5 0 1 0 .01 0m3.3 7.8 3.2 3.2",
  settings: "M2.5 5h6m3.4 0h1.6M10.2 3.3a1.7 1.7 0 1 0 .01 0M2.5 11h1.6m3.4 0h6M5.8 9.3a1.7 1.7 0 1 0 .01 0",
  sidebar: `${frame}M6 2.5v11`,
  spark: "M8 2c.5 3.7 2.3 5.5 6 6-3.7.5-5.5 2.3-6 6-.5-3.7-2.3-5.5-6-6 3.7-.5 5.5-2.3 6-6z",
  splitDown: `${frame}M2 8h12`,
  splitRight: `${frame}M8 2.5v11`,
  terminal: "m3 4.5 3.5 3.5L3 11.5m5.5.5H13",
  unzoom: "M13.5 6.5h-4v-4m0 4 4-4m-11 7h4v4m0-4-4 4",
  up: "m4 10 4-4 4 4",
  warning: "M8 2.5 14 13H2zM8 6.7v2.8m0 1.7v.1",
  workspace:
    "M2 4.5A1.5 1.5 0 0 1 3.5 3H6l1.5 2h5A1.5 1.5 0 0 1 14 6.5v5a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 11.5z",
};

/** @typedef {keyof typeof paths} IconName */

export function icon(/** @type {IconName} */ name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", paths[name]);
  return svg;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {import("./dom.js").Props} [props]
 */
export function iconButton(name, label, onclick, props = {}) {
  return h(
    "button",
    { type: "button", class: "icon", "aria-label": label, title: label, onclick, ...props },
    icon(name),
  );
}
