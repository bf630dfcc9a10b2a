import { actions, keysOf } from "../actions.js";
import { h } from "../dom.js";
import { isMac } from "../state.js";
import { heading, openPanel } from "./panel.js";

export function openHelp() {
  const rows = [
    ...Object.entries(actions).map(([name, { label }]) => [label, keysOf(name)]),
    ["Go to workspace 1 to 8, or the last", isMac ? "⌘1…9" : "Ctrl+Shift+1…9"],
    ["Open a link in a pane", isMac ? "⌘click" : "Ctrl+click"],
  ].filter(([, keys]) => keys);
  openPanel("help", "Keyboard shortcuts", (close) => [
    heading("Keyboard shortcuts", close),
    h(
      "div",
      { class: "scroll", tabindex: 0, autofocus: true },
      h(
        "dl",
        {},
        rows.map(([label, keys]) => h("div", {}, h("dt", {}, label), h("dd", {}, h("kbd", {}, keys)))),
      ),
    ),
  ]);
}
