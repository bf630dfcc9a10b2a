// Every setting, drawn from the server's schema. The server checks each value.

import { h } from "../dom.js";
import { iconButton } from "../icons.js";
import { run } from "../link.js";
import { state } from "../state.js";
import { heading, openPanel, refreshPanel } from "./panel.js";

/** @import {Setting} from "../types.js" */

/** @type {Record<string, string>} Sections whose key does not make a good heading. */
const sectionNames = {
  theme: "Appearance",
  colors: "Appearance",
  gui: "Appearance",
  keys: "Terminal client",
  sidebar: "Terminal client",
};

/** Turns "whenShown" into "When shown". */
function words(/** @type {string} */ name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** @type {(setting: Setting, set: (value: string) => unknown) => HTMLElement} */
function control({ key, type, choices = [], min, max }, set) {
  const value = state.settings.values[key];
  const common = {
    id: key,
    "aria-describedby": `${key}-about`,
    onchange: (/** @type {any} */ event) => set(event.target.value),
  };
  switch (type) {
    case "bool":
      return h("input", {
        ...common,
        type: "checkbox",
        role: "switch",
        checked: value,
        onchange: (event) => set(String(event.target.checked)),
      });
    case "choice":
      return h(
        "select",
        { ...common, value },
        choices.map((choice) => h("option", { value: choice, selected: choice === value }, words(choice))),
      );
    case "int":
      return h("input", { ...common, type: "number", min, max, value });
    default:
      return h("input", {
        ...common,
        type: "text",
        spellcheck: "false",
        placeholder: "Automatic",
        value: type === "map" ? JSON.stringify(value) : value,
      });
  }
}

export function openSettings() {
  /** @type {Record<string, string>} */
  const errors = {};
  const row = (/** @type {Setting} */ setting) => {
    const { key, label: name, summary } = setting;
    const change = async (/** @type {string[]} */ ...args) => {
      errors[key] = await run("config", ...args).then(
        () => "",
        (error) => error.message,
      );
      refreshPanel();
    };
    const isDefault = JSON.stringify(state.settings.values[key]) === JSON.stringify(setting.default);
    return h(
      "div",
      { class: "setting" },
      h(
        "div",
        {},
        h("label", { for: key, title: key }, name),
        h("p", { id: `${key}-about` }, summary),
        errors[key] && h("p", { class: "error", role: "alert" }, errors[key]),
      ),
      iconButton("reload", `Reset ${name}`, () => change("unset", key), { disabled: isDefault }),
      control(setting, (value) => change("set", "--", key, value)),
    );
  };
  const sectionOf = (/** @type {Setting} */ { key }) => sectionNames[key.split(".")[0]] ?? words(key.split(".")[0]);
  const sections = new Map([["Appearance", []], ...Map.groupBy(state.settings.schema, sectionOf)]);
  openPanel("settings", "Settings", (close) => [
    heading("Settings", close),
    h(
      "div",
      { class: "scroll", tabindex: -1, autofocus: true },
      [...sections].map(([name, settings]) => h("section", {}, h("h3", {}, name), h("div", {}, settings.map(row)))),
    ),
  ]);
}
