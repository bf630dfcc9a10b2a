// One browser surface: pictures of a page that runs in the server's Chromium.
// No content of that page is ever part of this one.

import { actionItem } from "./actions.js";
import { drag, h, render } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { keyCatcher, modifiers } from "./keyboard.js";
import { run, send } from "./link.js";
import { openMenu } from "./menu.js";

/** @import {PageStatus} from "./types.js" */

const menuEntries = 12;
const wheelLinePixels = 40;

export class PageView {
  /** @type {PageStatus | undefined} */
  #status;
  #drawing = Promise.resolve();

  keys = keyCatcher("browser");
  #canvas = h("canvas", { "aria-hidden": true, width: 0, height: 0 });
  #viewport = h("div", { class: "viewport" }, this.#canvas, this.keys);
  #cover = h("div", { class: "cover" });
  #before = h("div", { class: "buttons" });
  #after = h("div", { class: "buttons" });
  /** @type {HTMLInputElement} */
  #address = h("input", {
    "aria-label": "Address",
    placeholder: "Search or enter an address",
    spellcheck: "false",
    autocapitalize: "off",
    onfocus: () => this.#address.select(),
    onblur: () => this.#showAddress(),
    onkeydown: (event) => this.#onAddressKey(event),
  });
  #bar = h("div", { class: "address-bar" }, this.#before, this.#address, this.#after);

  constructor(/** @type {string} */ id) {
    this.id = id;
    this.element = h("div", { class: "page" }, this.#bar, this.#viewport, this.#cover);
    this.#trackPointer();
    this.keys.addEventListener("focus", () => this.#focusWhatTakesInput());
  }

  measure() {
    const { width, height } = this.#viewport.getBoundingClientRect();
    const scale = devicePixelRatio;
    return { id: this.id, width: Math.round(width * scale), height: Math.round(height * scale), scale };
  }

  /** @type {(name: string, ...words: (string | number)[]) => Promise<unknown>} */
  #command(name, ...words) {
    // A page that cannot be loaded says so in its own pane.
    const shownInPane = (/** @type {Error} */ error) => this.#status?.error || Promise.reject(error);
    return run("browser", ...name.split(" "), "--surface", this.id, ...words).catch(shownInPane);
  }

  #go(/** @type {number} */ steps) {
    return this.#command(steps < 0 ? "back" : "forward", Math.abs(steps));
  }

  update(/** @type {PageStatus} */ status) {
    const hadKeys = this.#cover.contains(document.activeElement);
    // What was typed for one question, perhaps a password, must not be there for the next.
    if (status.dialog?.serial !== this.#status?.dialog?.serial) this.#cover.replaceChildren();
    this.#status = status;
    const { url, loading, zoom, entries, index } = status;
    const historyMenu = (/** @type {MouseEvent} */ event) => this.#historyMenu(event, status);
    render(
      this.#before,
      iconButton("back", "Back", () => this.#go(-1), { disabled: index <= 0, oncontextmenu: historyMenu }),
      iconButton("forward", "Forward", () => this.#go(1), {
        disabled: index >= entries.length - 1,
        oncontextmenu: historyMenu,
      }),
      iconButton(
        loading ? "close" : "reload",
        loading ? "Stop" : "Reload",
        () => this.#command(loading ? "stop" : "reload"),
        { disabled: !url },
      ),
    );
    render(
      this.#after,
      iconButton("history", "Page history", historyMenu, { disabled: !url, "aria-haspopup": "menu" }),
      iconButton("external", "Open in your browser", () => this.#command("external"), { disabled: !url }),
      zoom !== 1 &&
        h("button", { "aria-label": "Reset zoom", onclick: () => this.zoom(0) }, `${Math.round(zoom * 100)}%`),
    );
    this.#bar.classList.toggle("loading", loading);
    this.#viewport.style.cursor = /^[a-z-]+$/.test(status.cursor) ? status.cursor : "";
    if (document.activeElement !== this.#address) this.#showAddress();
    render(this.#cover, this.#coverFor(status));
    if (hadKeys && !this.#cover.contains(document.activeElement)) this.keys.focus();
    if (document.activeElement === this.keys) this.#focusWhatTakesInput();
  }

  #focusWhatTakesInput() {
    if (this.#status?.dialog) /** @type {HTMLElement} */ (this.#cover.querySelector("input, .primary")).focus();
    else if (this.#status?.url === "") this.editAddress();
  }

  #coverFor(/** @type {PageStatus} */ { url, error, dialog }) {
    if (dialog) return this.#dialog(dialog);
    const retry = h("button", { class: "primary", onclick: () => this.#command("reload") }, "Try again");
    if (error) return h("div", { class: "empty", role: "alert" }, icon("warning"), h("p", {}, error), retry);
    return (
      !url && h("div", { class: "empty" }, icon("browser"), h("p", {}, "Enter an address, such as localhost:3000"))
    );
  }

  #dialog(/** @type {NonNullable<PageStatus["dialog"]>} */ { message, takesText, secret, text, canDismiss }) {
    const answer = (/** @type {string} */ verb, /** @type {string[]} */ ...words) =>
      this.#command(`dialog ${verb}`, "--", ...words).then(() => this.keys.focus());
    const accept = (/** @type {SubmitEvent} */ event) => {
      event.preventDefault();
      const typed = this.#cover.querySelector("input")?.value;
      return answer("accept", ...(typed === undefined ? [] : [typed]));
    };
    return h(
      "form",
      {
        class: "question",
        role: "alertdialog",
        "aria-label": "The page asks",
        onsubmit: accept,
        onkeydown: (event) => event.key !== "Escape" || answer("dismiss"),
      },
      h("h2", {}, "This page says"),
      h("p", {}, message),
      takesText && h("input", { type: secret ? "password" : "text", value: text, "aria-label": "Answer" }),
      h(
        "footer",
        {},
        canDismiss && h("button", { type: "button", onclick: () => answer("dismiss") }, "Cancel"),
        h("button", { class: "primary" }, "OK"),
      ),
    );
  }

  /** Draws a picture, in order, and then asks for the next. */
  showFrame(/** @type {Blob} */ picture) {
    const draw = async () => {
      const bitmap = await createImageBitmap(picture);
      const { width, height } = bitmap;
      Object.assign(this.#canvas, { width, height }).style.width = `${width / devicePixelRatio}px`;
      this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    };
    const acknowledge = () => requestAnimationFrame(() => send({ type: "painted", id: this.id, count: 1 }));
    this.#drawing = this.#drawing.then(draw, draw).finally(acknowledge);
  }

  editAddress() {
    this.#address.focus();
  }

  /** Zooms in or out by a step, or back to normal with 0. */
  zoom(/** @type {number} */ step) {
    return this.#command("zoom", ["out", "reset", "in"][step + 1]);
  }

  #showAddress() {
    this.#address.value = this.#status?.url ?? "";
  }

  #onAddressKey(/** @type {KeyboardEvent} */ event) {
    const text = this.#address.value.trim();
    const going = event.key === "Enter" && text;
    if (event.isComposing || (!going && event.key !== "Escape")) return;
    event.preventDefault();
    if (going && this.#status) this.#status.url = text;
    this.keys.focus();
    if (going) this.#command("goto", "--", text);
  }

  #historyMenu(/** @type {MouseEvent} */ event, /** @type {PageStatus} */ { entries, index }) {
    const items = entries.map(({ url, title }, i) => ({
      label: title || url,
      checked: i === index,
      run: () => i === index || this.#go(i - index),
    }));
    openMenu(event, "Page history", items.slice(Math.max(0, index - menuEntries), index + menuEntries).reverse());
  }

  #trackPointer() {
    const viewport = this.#viewport;
    /** @type {(event: MouseEvent, action: string, more: object) => void} */
    const report = (event, action, more) => {
      const box = viewport.getBoundingClientRect();
      const [x, y] = [event.clientX - box.left, event.clientY - box.top].map((n) => Math.round(n * devicePixelRatio));
      send({ type: "mouse", id: this.id, x, y, action, mods: modifiers(event), ...more });
    };
    viewport.addEventListener("pointerdown", (down) => {
      const { button } = down;
      if (button >= 3) return this.#go(button === 3 ? -1 : 1);
      if (down.pointerType === "touch") return this.#touch(down, report);
      if (button === 2 && !down.shiftKey) return;
      report(down, "press", { button });
      drag(
        down,
        () => {},
        (up) => report(up, "release", { button }),
      );
    });
    viewport.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") report(event, "move", { button: event.buttons & 1 ? 0 : -1 });
    });
    viewport.addEventListener("mousedown", (event) => {
      event.preventDefault();
      this.keys.focus();
    });
    viewport.addEventListener("mouseup", (event) => event.preventDefault()); // or the side buttons would leave cmux
    const wheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const unit = event.deltaMode ? wheelLinePixels : 1;
      report(event, "wheel", { dx: event.deltaX * unit, dy: event.deltaY * unit });
    };
    viewport.addEventListener("wheel", wheel, { passive: false });
    viewport.addEventListener("contextmenu", (event) => {
      if (event.shiftKey) return event.preventDefault();
      const reload = { label: "Reload", run: () => this.#command("reload") };
      openMenu(event, "Page", [
        ...["copy", "paste"].map(actionItem),
        "-",
        reload,
        ...["larger", "smaller", "zoom"].map(actionItem),
      ]);
    });
  }

  /** A finger scrolls, or else clicks where it lifts. */
  #touch(
    /** @type {PointerEvent} */ down,
    /** @type {(event: MouseEvent, action: string, more: object) => void} */ report,
  ) {
    let last = down;
    const move = (/** @type {PointerEvent} */ event) => {
      report(down, "wheel", { dx: last.clientX - event.clientX, dy: last.clientY - event.clientY });
      last = event;
    };
    drag(down, move, () => {
      if (Math.hypot(last.clientX - down.clientX, last.clientY - down.clientY) > 8) return;
      for (const action of ["press", "release"]) report(down, action, { button: 0 });
    });
  }
}
