// The mouse and fingers in a terminal. A program that asked for the mouse gets
// it, unless Shift is held; otherwise it selects, scrolls and opens links.

import { clamp, drag } from "../dom.js";
import { copy, modifiers } from "../keyboard.js";
import { ask, run, send } from "../link.js";
import { isMac, state } from "../state.js";

/** @import {TerminalView} from "./view.js" */
/** @import {MenuEntry} from "../menu.js" */

/** The share of the remaining distance that each frame of a scroll covers. */
const scrollEasing = 0.35;
const edgeScrollMs = 40;
const flingFrames = 10;

/** @returns {MenuEntry[]} */
export function linkItems(/** @type {string} */ id, /** @type {string | undefined} */ url) {
  if (!url) return [];
  return [
    { label: "Open link", run: () => openLink(id, url, false) },
    { label: "Open link in your browser", run: () => openLink(id, url, true) },
    { label: "Copy link", run: () => navigator.clipboard.writeText(url) },
    "-",
  ];
}

function openLink(/** @type {string} */ id, /** @type {string} */ url, /** @type {boolean} */ outside) {
  return run("open-link", "--surface", id, ...(outside ? ["--external"] : []), "--", url);
}

export function trackPointer(/** @type {TerminalView} */ view) {
  const { grid, id } = view;
  const forProgram = (/** @type {MouseEvent} */ event) => view.screen?.mouse && !event.shiftKey && !view.screen.above;
  const opensLinks = (/** @type {MouseEvent} */ event) => (isMac ? event.metaKey : event.ctrlKey);
  const cellAt = (/** @type {MouseEvent} */ event) => {
    const { x, y } = view.pointAt(event);
    const { cols = 1, rows = [0] } = view.screen ?? {};
    return { x: clamp(Math.floor(x), 0, cols - 1), y: clamp(Math.floor(y), 0, rows.length - 1) };
  };
  /** @type {(event: MouseEvent, action: string, button: number) => void} */
  const report = (event, action, button) =>
    send({ type: "mouse", id, ...cellAt(event), action, button, mods: modifiers(event) });
  const glide = smoothScroll(view);

  /** @type {PointerEvent | undefined} Only mousedown counts clicks, and only pointerdown can be captured. */
  let pointerDown;
  grid.addEventListener("pointerdown", (down) => {
    pointerDown = undefined;
    if (down.pointerType === "touch") return swipe(view, down, glide);
    if (down.button === 0 && opensLinks(down)) {
      return ask({ type: "hover", id, ...cellAt(down) }).then((url) => url && openLink(id, url, down.shiftKey));
    }
    if (forProgram(down)) {
      report(down, "press", down.button);
      return drag(
        down,
        () => {},
        (up) => report(up, "release", down.button),
      );
    }
    if (down.button === 0) pointerDown = down;
  });
  grid.addEventListener("mousedown", (event) => {
    event.preventDefault();
    view.keys.focus();
    if (pointerDown) select(view, pointerDown, event.detail);
  });

  let lastHover = "";
  grid.addEventListener("pointermove", (event) => {
    const hover = JSON.stringify([cellAt(event), opensLinks(event)]);
    if (hover === lastHover || event.pointerType === "touch") return;
    lastHover = hover;
    const held = [1, 4, 2].findIndex((bit) => event.buttons & bit);
    if (forProgram(event) && !opensLinks(event)) report(event, "move", held);
    else if (held < 0) send({ type: "hover", id, ...cellAt(event) });
  });
  grid.addEventListener("pointerleave", () => {
    lastHover = "";
    send({ type: "hover", id, y: -1 });
  });

  let spare = 0;
  const wheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const unit = [1 / view.rowHeight, 1, view.size?.rows ?? 1][event.deltaMode];
    const rows = (event.shiftKey ? event.deltaY || event.deltaX : event.deltaY) * unit;
    if (!forProgram(event) && !view.screen?.alt) return glide(rows);
    // Programs scroll about three rows for each report; without reports, each becomes an arrow key.
    spare += view.screen?.mouse ? rows / 3 : rows;
    const steps = Math.trunc(spare);
    spare -= steps;
    if (steps) send({ type: "mouse", id, ...cellAt(event), action: "wheel", dy: steps, mods: modifiers(event) });
  };
  view.element.addEventListener("wheel", wheel, { passive: false });
}

/** Returns a function that scrolls by some rows over the next few frames. */
function smoothScroll(/** @type {TerminalView} */ view) {
  let remaining = 0;
  let running = false;
  const step = () => {
    const still = matchMedia("(prefers-reduced-motion)").matches;
    const rows = still || Math.abs(remaining) < 0.15 ? remaining : remaining * scrollEasing;
    remaining -= rows;
    view.scrollBy(rows);
    running = remaining !== 0;
    if (running) requestAnimationFrame(step);
  };
  return (/** @type {number} */ rows) => {
    remaining += rows;
    if (!running) step();
  };
}

/** @type {(view: TerminalView, down: PointerEvent, glide: (rows: number) => void) => void} */
function swipe(view, down, glide) {
  let [lastY, rows] = [down.clientY, 0];
  const move = (/** @type {PointerEvent} */ event) => {
    [lastY, rows] = [event.clientY, (lastY - event.clientY) / view.rowHeight];
    view.scrollBy(rows);
  };
  drag(down, move, () => glide(rows * flingFrames));
}

/** Selects by cells, words or lines, scrolling while the pointer is above or below the screen. */
function select(/** @type {TerminalView} */ view, /** @type {PointerEvent} */ down, /** @type {number} */ clicks) {
  const unit = ["cell", "word", "line"][clamp(clicks, 1, 3) - 1];
  const rows = view.size?.rows ?? 1;
  let last = down;
  const mark = (/** @type {string} */ action) => {
    const { x, y } = view.pointAt(last);
    const column = unit === "cell" ? Math.round(x) : Math.floor(x);
    send({ type: "select", id: view.id, action, x: Math.max(0, column), y: clamp(Math.floor(y), 0, rows) });
  };
  mark(down.shiftKey && view.screen?.selection ? "extend" : unit);
  const edgeScroll = setInterval(() => {
    const { y } = view.pointAt(last);
    if (y >= 0 && y <= rows + 1) return;
    view.scrollBy(y < 0 ? Math.floor(y) : Math.ceil(y - rows));
    mark("extend");
  }, edgeScrollMs);
  const move = (/** @type {PointerEvent} */ event) => {
    last = event;
    mark("extend");
  };
  const end = () => {
    clearInterval(edgeScroll);
    if (state.settings.values["gui.copyOnSelect"]) copy();
  };
  drag(down, move, end, view.grid);
}
