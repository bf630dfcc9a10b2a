// Finding text in one terminal. The server searches, and selects the match.

import { h } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { ask } from "../link.js";

export class FindBar {
  #field = h("input", { "aria-label": "Find", placeholder: "Find", oninput: () => this.#find("first") });
  #outcome = h("span", { class: "outcome", role: "status" });
  element = h(
    "div",
    { class: "find", role: "search", hidden: true, onkeydown: (event) => this.#onKey(event) },
    [icon("search"), this.#field, this.#outcome],
    iconButton("up", "Older match (Enter)", () => this.#find("older")),
    iconButton("down", "Newer match (Shift+Enter)", () => this.#find("newer")),
    iconButton("close", "Close (Escape)", () => this.#close()),
  );

  constructor(/** @type {import("./view.js").TerminalView} */ view) {
    this.view = view;
  }

  get query() {
    return this.element.hidden ? "" : this.#field.value;
  }

  open() {
    this.element.hidden = false;
    this.#field.focus();
    this.#field.select();
    this.view.repaint();
  }

  #close() {
    this.element.hidden = true;
    this.view.keys.focus();
  }

  #onKey(/** @type {KeyboardEvent} */ event) {
    if (event.isComposing) return;
    if (event.key === "Escape") this.#close();
    if (event.key === "Enter" && event.target === this.#field) this.#find(event.shiftKey ? "newer" : "older");
  }

  async #find(/** @type {"first" | "older" | "newer"} */ action) {
    const text = this.query;
    const found = await ask({ type: "find", id: this.view.id, text, action });
    if (text === this.query) this.#outcome.textContent = found || !text ? "" : "No match";
    this.view.repaint();
  }
}
