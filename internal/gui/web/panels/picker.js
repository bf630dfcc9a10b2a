// A field above a list that it filters, as the palette and the search have.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { openPanel, refreshPanel } from "./panel.js";

/**
 * @typedef {object} Choice
 * @property {import("../icons.js").IconName} icon
 * @property {string} label
 * @property {string} [detail]
 * @property {string} [keys]
 * @property {() => unknown} [run]
 * @property {string} [fill] Choosing it puts this in the field, to be completed.
 */

/**
 * @param {string} label
 * @param {string} placeholder
 * @param {(query: string) => Promise<Choice[]>} list
 */
export function openPicker(label, placeholder, list) {
  /** @type {Choice[]} */
  let choices = [];
  let active = 0;
  let listed = Promise.resolve();

  const highlight = (/** @type {number} */ index) => {
    active = (index + choices.length) % choices.length || 0;
    refreshPanel();
  };
  const filter = () => {
    const query = field.value;
    const update = async () => {
      if (query !== field.value || !dialog.open) return;
      choices = await list(query);
      highlight(0);
    };
    // One at a time: a search can take longer than a keystroke.
    listed = listed.then(update, update);
  };
  const choose = (/** @type {Choice | undefined} */ choice) => {
    if (choice?.fill) {
      field.value = choice.fill;
      return filter();
    }
    if (choice) dialog.close();
    return choice?.run?.();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (!step) return listed.then(() => choose(choices[active]));
    highlight(active + step);
    dialog.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  };
  const option = (/** @type {Choice} */ choice, /** @type {number} */ i) =>
    h(
      "li",
      {
        id: `choice-${i}`,
        role: "option",
        "aria-selected": i === active,
        onpointermove: () => i === active || highlight(i),
        onmousedown: (event) => event.preventDefault(),
        onclick: () => choose(choice),
      },
      icon(choice.icon),
      h("span", { class: "name" }, choice.label),
      h("span", { class: "detail" }, choice.detail),
      choice.keys && h("kbd", {}, choice.keys),
    );

  const dialog = openPanel("picker", label, () => [
    h(
      "header",
      {},
      icon("search"),
      h("input", {
        role: "combobox",
        placeholder,
        spellcheck: "false",
        autocapitalize: "off",
        "aria-label": label,
        "aria-expanded": true,
        "aria-controls": "choices",
        "aria-activedescendant": `choice-${active}`,
        oninput: () => filter(),
        onkeydown,
      }),
    ),
    h("ul", { id: "choices", role: "listbox", "aria-label": "Matches" }, choices.map(option)),
  ]);
  const field = /** @type {HTMLInputElement} */ (dialog.querySelector("input"));
  filter();
}
