// One terminal on show. The server holds its scroll position and selection,
// and sends the rows on view; this paints them and acknowledges each frame.

import { actionItem } from "../actions.js";
import { clamp, drag, h } from "../dom.js";
import { iconButton } from "../icons.js";
import { keyCatcher } from "../keyboard.js";
import { send } from "../link.js";
import { openMenu } from "../menu.js";
import { FindBar } from "./find.js";
import { currentLook } from "./look.js";
import { Painter } from "./painter.js";
import { linkItems, trackPointer } from "./pointer.js";
import { selectWithKeys } from "./select.js";

/** @import {Run, Screen} from "../types.js" */

/** Terminals that are not in use paint at most this often, which leaves time for the one that is. */
const backgroundFrameMs = 30;
/** And this often for a moment after each key, whose echo must not wait behind a flood. */
const besideTypingFrameMs = 120;
const typingMs = 400;
const readerDelayMs = 150;
const smallestThumb = 0.04;

let typedAt = -typingMs;
addEventListener("keydown", ({ timeStamp }) => {
  typedAt = timeStamp;
});

export class TerminalView {
  /** @type {Screen | undefined} */
  screen;
  /** @type {Map<number, Run[]>} */
  #rows = new Map();
  #unacknowledged = 0;
  #paintDue = false;
  #paintedAt = 0;
  #readerDue = false;
  /** Where the first row is, in device pixels. */
  #top = 0;

  keys = keyCatcher("terminal");
  canvas = h("canvas", { "aria-hidden": true });
  grid = h("div", { class: "grid" }, this.canvas, this.keys);
  #painter = new Painter(this.canvas, currentLook());
  /** The canvas as text, for screen readers. */
  #reader = h("pre", { class: "reader", role: "document", "aria-label": "Terminal text" });
  #thumb = h("div", { class: "thumb" });
  #scrollbar = h("div", { class: "scrollbar", onpointerdown: (event) => this.#dragScrollbar(event) }, this.#thumb);
  #address = h("div", { class: "link-address" });

  constructor(/** @type {string} */ id) {
    this.id = id;
    this.findBar = new FindBar(this);
    const latest = iconButton("down", "Scroll to the bottom", () => this.scrollTo(0), { class: "icon latest" });
    this.element = h("div", { class: "terminal", oncontextmenu: (event) => this.#openMenu(event) }, [
      this.grid,
      this.#reader,
      this.#scrollbar,
      this.#address,
      latest,
      this.findBar.element,
    ]);
    for (const type of ["focus", "blur"]) this.keys.addEventListener(type, () => this.repaint());
    this.canvas.addEventListener("contextrestored", () => {
      this.#painter.forget();
      this.repaint();
    });
    trackPointer(this);
  }

  /** Fits the canvas to its place, and returns the size to ask of the server. */
  measure() {
    const look = currentLook();
    const { width, height } = this.grid.getBoundingClientRect();
    const cols = Math.max(2, Math.floor((width * look.scale) / look.width));
    const rows = Math.max(1, Math.floor((height * look.scale) / look.height));
    if (this.#painter.resize(look, cols * look.width, rows * look.height)) this.#paint();
    this.size = { id: this.id, cols, rows };
    return this.size;
  }

  update(/** @type {Screen} */ screen) {
    this.#rows = new Map(screen.rows.map((id) => [id, screen.fresh?.[id] ?? this.#rows.get(id) ?? []]));
    this.screen = screen;
    this.#unacknowledged++;
    this.repaint();
  }

  repaint() {
    if (this.#paintDue) return;
    this.#paintDue = true;
    requestAnimationFrame((now) => {
      this.#paintDue = false;
      const inUse = document.activeElement === this.keys || this.screen?.above || this.screen?.selection;
      const pause = now - typedAt < typingMs ? besideTypingFrameMs : backgroundFrameMs;
      if (!inUse && now - this.#paintedAt < pause) return this.repaint();
      this.#paintedAt = now;
      if (this.#unacknowledged) send({ type: "painted", id: this.id, count: this.#unacknowledged });
      this.#unacknowledged = 0;
      this.#paint();
    });
  }

  #paint() {
    const { screen } = this;
    if (!screen) return;
    const { width, height, scale } = this.#painter.look;
    // Another client may have made the terminal taller than this pane: keep its cursor in sight.
    const hiddenRows = Math.max(0, (screen.cursor?.y ?? 0) + 1 - this.canvas.height / height);
    this.#top = -Math.round((screen.above ? screen.shift : hiddenRows) * height);
    const focused = document.activeElement === this.keys && document.hasFocus();
    this.#painter.paint(screen, this.#rows, { top: this.#top, focused, find: this.findBar.query });

    if (screen.cursor) {
      const { x, y } = screen.cursor;
      this.keys.style.translate = `${(x * width) / scale}px ${(this.#top + y * height) / scale}px`;
    }
    this.element.classList.toggle("scrolled", screen.above > 0);
    this.element.classList.toggle("has-history", screen.total > 0 && !screen.alt);
    this.grid.style.cursor = screen.url ? "pointer" : screen.mouse ? "default" : "";
    if (this.#address.textContent !== (screen.url ?? "")) this.#address.textContent = screen.url ?? "";
    const share = Math.max(smallestThumb, screen.rows.length / (screen.rows.length + screen.total));
    this.#thumb.style.height = `${(share * 100).toFixed(1)}%`;
    this.#thumb.style.bottom = `${((screen.above / (screen.total || 1)) * (1 - share) * 100).toFixed(2)}%`;
    this.#updateReaderSoon();
  }

  #updateReaderSoon() {
    if (this.#readerDue) return;
    this.#readerDue = true;
    setTimeout(() => {
      this.#readerDue = false;
      const lines = this.screen?.rows.map((id) =>
        (this.#rows.get(id) ?? [])
          .map((run) => run.t)
          .join("")
          .trimEnd(),
      );
      this.#reader.textContent = lines?.join("\n").trimEnd() ?? "";
    }, readerDelayMs);
  }

  /** The height of a row in CSS pixels. */
  get rowHeight() {
    return this.#painter.look.height / this.#painter.look.scale;
  }

  /** Returns a point in cells, with fractions. It may lie outside the screen. */
  pointAt(/** @type {MouseEvent} */ event) {
    const { width, height, scale } = this.#painter.look;
    const box = this.canvas.getBoundingClientRect();
    return {
      x: ((event.clientX - box.left) * scale) / width,
      y: ((event.clientY - box.top) * scale - this.#top) / height,
    };
  }

  /** Scrolls down by some rows, or by part of one. */
  scrollBy(/** @type {number} */ rows) {
    send({ type: "scroll", id: this.id, dy: rows });
  }

  scrollPages(/** @type {number} */ pages) {
    this.scrollBy(pages * Math.max(1, (this.size?.rows ?? 0) - 1));
  }

  scrollTo(/** @type {number} */ rowsAboveScreen) {
    send({ type: "scrollTo", id: this.id, count: Math.round(rowsAboveScreen) });
  }

  #dragScrollbar(/** @type {PointerEvent} */ down) {
    const track = this.#scrollbar.getBoundingClientRect();
    const thumb = this.#thumb.getBoundingClientRect();
    const grip = down.target === this.#thumb ? thumb.bottom - down.clientY : thumb.height / 2;
    const move = (/** @type {PointerEvent} */ event) => {
      const share = (track.bottom - event.clientY - grip) / (track.height - thumb.height);
      this.scrollTo(clamp(share, 0, 1) * (this.screen?.total ?? 0));
    };
    down.preventDefault();
    move(down);
    drag(down, move);
  }

  selectWithKeys() {
    selectWithKeys(this);
  }

  #openMenu(/** @type {MouseEvent} */ event) {
    if (this.screen?.mouse && !event.shiftKey && event.button === 2) return event.preventDefault();
    openMenu(event, "Terminal", [
      ...linkItems(this.id, this.screen?.url),
      ...["copy", "paste", "select-all", "find"].map(actionItem),
      "-",
      ...["split-right", "split-down", "zoom"].map(actionItem),
      "-",
      ...["clear-history", "close-tab"].map(actionItem),
    ]);
  }
}
