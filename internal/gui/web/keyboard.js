// Turns typing into messages. The server encodes keys, and sends them to the
// surface that has the focus there, so that none is lost to a slow redraw.

import { h } from "./dom.js";
import { ask, send } from "./link.js";
import { isMac, state } from "./state.js";
import { toast } from "./toast.js";

/** Returns the bits of vt.Mods. */
export function modifiers(/** @type {KeyboardEvent | MouseEvent} */ event) {
  return +event.shiftKey | (+event.altKey << 1) | (+event.ctrlKey << 2) | (+event.metaKey << 3);
}

/** @type {Set<string>} The keys whose press was sent, and whose release therefore is. */
const held = new Set();

function sendKey(/** @type {KeyboardEvent} */ event, /** @type {"press" | "repeat" | "release"} */ action) {
  let { key, code } = event;
  let mods = modifiers(event);
  if (isMac && event.altKey && state.settings.values["gui.optionAsAlt"] && /^(Key|Digit)/.test(code)) {
    key = event.shiftKey ? code.slice(-1) : code.slice(-1).toLowerCase();
  } else if (
    [...key].length === 1 &&
    (event.getModifierState("AltGraph") || (isMac && event.altKey && !event.ctrlKey))
  ) {
    mods &= 1; // the other modifiers went into choosing the character
  }
  if (key === "Dead" || key === "Unidentified") return;
  event.preventDefault();
  held.add(code);
  send({ type: "key", key, code, mods, action });
}

/** Reports whether the browser must have the key: to paste, to open a menu, or for its own shortcuts. */
function belongsToBrowser(/** @type {KeyboardEvent} */ event, /** @type {boolean} */ isPage) {
  const { key, shiftKey, ctrlKey, metaKey } = event;
  const pastes = key.toLowerCase() === "v" && (metaKey || (ctrlKey && (shiftKey || isPage)));
  const macShortcut = isMac && metaKey && /^[qhm`]$/.test(key);
  return pastes || macShortcut || key === "ContextMenu" || (shiftKey && key === "Insert");
}

/** Returns the hidden field that takes a surface's keys, and shows what an input method is composing. */
export function keyCatcher(/** @type {"terminal" | "browser"} */ type) {
  const field = h("textarea", {
    class: "keys",
    tabindex: -1, // it takes Tab for itself, so it would end the way to the controls after it
    "aria-label": type === "terminal" ? "Terminal" : "Web page",
    "aria-description": `${isMac ? "Cmd" : "Ctrl"}+Shift+S leaves it for the sidebar, and Escape comes back.`,
    autocapitalize: "off",
    autocomplete: "off",
    autocorrect: "off",
    spellcheck: "false",
    wrap: "off",
  });
  const flush = () => {
    if (field.value) send({ type: "text", text: field.value });
    field.value = "";
    field.classList.remove("composing");
  };
  field.addEventListener("keydown", (event) => {
    const composing = event.isComposing || event.keyCode === 229;
    if (composing || belongsToBrowser(event, type === "browser")) return;
    if (type === "browser" && (isMac ? event.metaKey : event.ctrlKey) && /^[cx]$/.test(event.key)) copy();
    sendKey(event, event.repeat ? "repeat" : "press");
  });
  field.addEventListener("keyup", (event) => {
    if (held.has(event.code)) sendKey(event, "release");
    held.delete(event.code);
  });
  field.addEventListener("beforeinput", (event) => {
    // On-screen keyboards report edits, not keys.
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (!key || event.isComposing) return;
    event.preventDefault();
    tapKey(key);
  });
  field.addEventListener("compositionstart", () => field.classList.add("composing"));
  field.addEventListener("compositionend", flush);
  field.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || flush());
  field.addEventListener("paste", (event) => {
    event.preventDefault();
    // Ctrl+Shift+V means "as plain text" to the browser, which then hides an image.
    return event.clipboardData?.types.length ? pasteTransfer(event.clipboardData) : pasteClipboard();
  });
  return field;
}

export function tapKey(/** @type {string} */ key, mods = 0) {
  for (const action of ["press", "release"]) send({ type: "key", key, code: "", mods, action });
}

/** Pastes what was pasted or dropped: its files as paths, or else its text. */
export async function pasteTransfer(/** @type {DataTransfer} */ transfer, id = "") {
  const files = [...transfer.files];
  if (files.length === 0) return pasteText(transfer.getData("text/plain"), id);
  for (const file of files) await pasteFile(file, id);
}

export async function pasteClipboard() {
  for (const item of await navigator.clipboard.read()) {
    const image = item.types.find((type) => type.startsWith("image/"));
    if (item.types.includes("text/plain")) pasteText(await (await item.getType("text/plain")).text(), "");
    else if (image) await pasteFile(new File([await item.getType(image)], image.replace("/", ".")), "");
  }
}

/** The server closes a connection that sends more. */
const maxPasteBytes = 32 << 20;

function refuseIfLarge(/** @type {Blob} */ data, /** @type {string} */ what) {
  if (data.size > maxPasteBytes) throw new Error(`${what} is over ${maxPasteBytes >> 20} MB, too large to paste`);
}

function pasteText(/** @type {string} */ text, /** @type {string} */ id) {
  refuseIfLarge(new Blob([JSON.stringify(text)]), "The text");
  if (text) send({ type: "paste", id, text });
}

async function pasteFile(/** @type {File} */ file, /** @type {string} */ id) {
  refuseIfLarge(file, file.name);
  // A folder looks like a file until it is read, and would break the connection.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} is a folder or cannot be read; type its path instead`);
  });
  return ask({ type: "file", id, text: file.name }, new Blob([bytes]));
}

/** Copies the focused surface's selection. */
export async function copy() {
  const text = await ask({ type: "selection" });
  if (text) await navigator.clipboard.writeText(text);
  return Boolean(text);
}

/** Copies text that a program sent, which a browser allows only in a focused window. */
export function copyForProgram(/** @type {string} */ text) {
  const write = () => navigator.clipboard.writeText(text).then(() => toast("Copied", "check"));
  write().catch(() => toast("A program has text for the clipboard", "bell", { label: "Copy", run: write }));
}
