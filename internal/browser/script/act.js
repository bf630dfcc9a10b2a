// The page's half of the commands that read and drive it. Real clicks and keys
// come from the server; these find the place for them.

import { findAll, findOne, focusedElement, isField, isSeen, labelledField, refusal, seenText, squeeze } from "./dom.js";

/** @typedef {import("./dom.js").Field} Field */

/** @param {string} selector */
function findUsable(selector) {
  const element = findOne(selector);
  if (element.matches(":disabled"))
    throw refusal("Missing", `"${selector}" is disabled; wait until the page enables it`);
  if (!isSeen(element)) throw refusal("Missing", `"${selector}" is hidden; open the part of the page that holds it`);
  return element;
}

/**
 * Returns where to click an element. One that the mouse cannot reach, as under
 * a banner, is clicked here instead.
 * @param {string} selector
 */
export function prepareClick(selector) {
  const element = findUsable(selector);
  for (const block of /** @type {const} */ (["nearest", "center"])) {
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    for (const box of element.ownerDocument === document ? element.getClientRects() : []) {
      const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
      if (element.contains(root.elementFromPoint(point.x, point.y))) return point;
    }
  }
  element.focus();
  element.click();
  return null;
}

/** @param {string} selector */
function focusField(selector) {
  const found = findUsable(selector);
  const field = /** @type {Field} */ (labelledField(found) ?? found);
  const takesText = isField(field)
    ? !/^(checkbox|radio|file|button|submit|reset|image)$/.test(field.type)
    : field.isContentEditable;
  if (!takesText || field.readOnly) throw refusal("Unfit", `"${selector}" takes no text; name a field, or use click`);
  field.focus();
  return field;
}

/**
 * Selects a field's text, to be typed over. Returns true if the field is of a
 * kind that is not typed in, and has been set here.
 * @param {string} selector
 * @param {string} text
 */
export function prepareFill(selector, text) {
  const field = focusField(selector);
  if (field.localName === "select") {
    const options = [...field.querySelectorAll("option")];
    const option = options.find((o) => o.value === text) ?? options.find((o) => o.label === text);
    if (!option)
      throw refusal("Unfit", `there is no option "${text}"; choose from ${options.map((o) => o.label).join(", ")}`);
    field.value = option.value;
  } else if (/^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) {
    field.value = text;
    if (field.value !== text) throw refusal("Unfit", `"${text}" is not a ${field.type} as HTML writes it`);
  } else {
    if (isField(field)) field.select();
    else field.ownerDocument.getSelection()?.selectAllChildren(field);
    return false;
  }
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return true;
}

/** @param {string} selector */
export function prepareType(selector) {
  focusField(selector).ownerDocument.getSelection()?.modify("move", "forward", "documentboundary");
}

export function selectedText() {
  const element = /** @type {Field | null} */ (focusedElement());
  return element?.type === "password" ? "" : String((element?.ownerDocument ?? document).getSelection());
}

/**
 * @param {string} kind
 * @param {string} selector
 * @param {string} name of an attribute
 */
export function property(kind, selector, name) {
  if (kind === "count") return findAll(selector).length;
  const element = findOne(selector);
  switch (kind) {
    case "text":
      return seenText(element);
    case "html":
      return element.outerHTML;
    case "value":
      return /** @type {Field} */ (element).value ?? null;
    case "attr":
      return element.getAttribute(name);
    default: {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x, y, width, height };
    }
  }
}

/** @param {{selector: string, text: string, url: string, loadState: string}} condition */
export function holds({ selector, text, url, loadState }) {
  return (
    (!selector || findAll(selector).some(isSeen)) &&
    (!text || squeeze(seenText(document.documentElement)).includes(squeeze(text))) &&
    location.href.includes(url) &&
    (!loadState || document.readyState === "complete" || document.readyState === loadState)
  );
}
