// The desktop window: its place on the screen, its siblings, and what it shows
// while there is no server.

import { byId, h, render } from "./dom.js";
import { call, connect } from "./link.js";
import { state } from "./state.js";
import { toast } from "./toast.js";

const frameSettleMs = 300;
const usualSize = { width: 1280, height: 800 };

/** A tab among others is the user's own window, which is neither moved nor recorded. */
const ownsWindow = !matchMedia("(display-mode: browser)").matches || !window.toolbar.visible;

/** Ties this page to the scene's window, and gives it its size and position back. */
export function adoptWindow() {
  for (const id of new URLSearchParams(location.search).getAll("window").slice(1)) openWindow(id);
  history.replaceState(null, "", `?window=${state.scene.window}`);
  if (!ownsWindow) return;
  const { x, y, width, height } = state.scene.frame;
  // The browser keeps the window on a screen that exists.
  resizeTo(width || usualSize.width, height || usualSize.height);
  if (width) moveTo(x, y);

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  // Moving a window fires no event, so look whenever the user comes or goes.
  for (const type of ["resize", "focus", "blur", "pointerover", "keyup"]) {
    addEventListener(type, () => {
      clearTimeout(timer);
      timer = setTimeout(recordFrame, frameSettleMs);
    });
  }
  addEventListener("pagehide", recordFrame);
}

function recordFrame() {
  const frame = { x: screenX, y: screenY, width: outerWidth, height: outerHeight };
  const moved = JSON.stringify(frame) !== JSON.stringify(state.scene.frame);
  if (moved && frame.width && !document.hidden) call("window.set_frame", frame).catch(() => {}); // the next look retries
}

export function openWindow(/** @type {string} */ id) {
  const open = () => window.open(`?window=${id}`, id, "popup");
  if (!open()) toast("The browser blocked a new window", "bell", { label: "Open it", run: open });
}

export function notifyDesktop(/** @type {string} */ title, /** @type {string} */ body) {
  if (document.hasFocus()) return; // the badge and the ring say enough
  if (window.Notification?.permission !== "granted") return;
  new Notification(title, { body, icon: "icon.svg" }).onclick = () => {
    window.focus();
    return call("notification.jump");
  };
}

export function showConnection(/** @type {"connected" | "lost" | "ended"} */ connection, reason = "") {
  if (document.body.dataset.connection === connection) return;
  document.body.dataset.connection = connection;
  const ended = h(
    "div",
    {},
    h("h1", {}, reason.charAt(0).toUpperCase() + reason.slice(1)),
    h("p", {}, "Run ", h("code", {}, "cmux gui"), " to pick up where you left off."),
    h("button", { onclick: connect }, "Try again"),
  );
  const lost = h("div", {}, h("span", { class: "spinner" }), "Reconnecting to cmux…");
  render(byId("offline"), { connected: null, lost, ended }[connection]);
}
