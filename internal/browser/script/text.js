// The text view: the page as blocks of styled spans. text.go describes their fields.

import {
  drawnChildren,
  focusedElement,
  frameDocument,
  isChecked,
  isElement,
  isField,
  isInteractive,
  isSeen,
  looksClickable,
  nameOf,
  refOf,
  roleOf,
  shownValue,
  squeeze,
} from "./dom.js";

/**
 * @typedef {import("./dom.js").Field} Field
 * @typedef {{bold?: boolean, italic?: boolean, code?: boolean, faint?: boolean, control?: string, ref?: string, focused?: boolean, caret?: boolean}} Look
 * @typedef {Look & {text: string}} Span
 * @typedef {{indent: number, heading: number, y: number}} Place
 * @typedef {Place & {spans: Span[], marker: string, spaced: boolean, rule?: boolean}} Block
 */

const maxTextLength = 2 << 20;
const fieldWidth = 20;
const maxColumnWidth = 32;

/** @type {HTMLElement[]} The controls of the last reading, in its order. */
let controls = [];

/** Collects spans into blocks, collapsing white space as CSS does. */
class TextWriter {
  /** @type {Block[]} */
  blocks = [];
  /** @type {Block | null} */
  open = null;
  /** @type {Place} */
  place = { indent: 0, heading: 0, y: 0 };
  marker = "";
  spaced = false;
  length = 0;
  /** White space to write if more text follows in this block. */
  gap = "";
  /** How many containers that keep their contents on one line are open. */
  inRow = 0;
  /** @type {Map<Element, number[]>} */
  columnWidths = new Map();
  /** @type {Map<Element, number>} */
  listNumbers = new Map();

  /** @param {boolean} spaced */
  endBlock(spaced) {
    if (this.inRow) {
      this.gap ||= " ";
      return;
    }
    this.open = null;
    this.spaced ||= spaced;
  }

  /** @type {(text: string, look: Look) => void} */
  write(text, look) {
    if (!this.open) {
      this.open = { ...this.place, spans: [], marker: this.marker, spaced: this.spaced };
      this.blocks.push(this.open);
      this.marker = this.gap = "";
      this.spaced = false;
    }
    const { spans } = this.open;
    // A gap at the edge of a control belongs to the text outside it.
    const last = spans.at(-1);
    if (last && this.gap && !last.ref) last.text += this.gap;
    else if (this.gap && (!look.ref || last?.ref === look.ref)) text = this.gap + text;
    else if (this.gap) spans.push({ text: this.gap });
    spans.push({ ...look, text: text.slice(0, maxTextLength) });
    this.gap = "";
    this.length += text.length + 1;
  }

  /** @type {(text: string, look: Look) => void} */
  writeWords(text, look) {
    const collapsed = text.replace(/[ \t\r\n\f]+/g, " ");
    if (collapsed.startsWith(" ")) this.gap ||= " ";
    if (collapsed.trim()) this.write(collapsed.trim(), look);
    if (collapsed.endsWith(" ")) this.gap ||= " ";
  }

  /** @type {(text: string, look: Look) => void} */
  writeLines(text, look) {
    text.split("\n").forEach((line, i) => {
      if (i > 0) this.endLine();
      if (this.length < maxTextLength && (line || (look.caret && i === 0)))
        this.write(line, { ...look, caret: look.caret && i === 0 });
    });
  }

  endLine() {
    if (!this.open) this.write("", {});
    this.open = null;
  }
}

/**
 * @param {TextWriter} out
 * @param {Field} field
 * @param {string} role
 * @param {Look} look
 */
function writeField(out, field, role, look) {
  if (field.type === "file") return out.write(`[ ${field.files?.[0]?.name ?? "Choose a file"} ]`, look);
  if (role === "button") return out.write(`[ ${nameOf(field, true)} ]`, look);
  if (field.localName === "select") {
    out.write(`[${shownValue(field)} ▾]`, look);
    for (const option of field.querySelectorAll("option")) {
      if (!isSeen(option)) continue;
      out.endLine();
      out.write(`  ${option.label}`, { control: "button", ref: refOf(option), focused: option === focusedElement() });
    }
    return;
  }
  if (field.type === "range") return out.write(`[◂ ${field.value} ▸]`, look);
  look = { ...look, control: "field" };
  const value = shownValue(field);
  const caret = look.focused ? (field.selectionEnd ?? value.length) : value.length;
  const name = field.labels?.length ? "" : nameOf(field, false);
  const hint = value ? "" : name || (/^(date|time|month|week)/.test(field.type) ? field.type : "");
  out.writeLines(value.slice(0, caret), look);
  out.writeLines(value.slice(caret), { ...look, caret: look.focused });
  const lastLine = value.slice(value.lastIndexOf("\n") + 1);
  out.write(hint.padEnd(Math.max(fieldWidth - lastLine.length, 1), "\u00a0"), { ...look, faint: true });
}

/**
 * @param {TextWriter} out
 * @param {HTMLElement} item
 */
function markerOf(out, item) {
  const type = getComputedStyle(item).listStyleType;
  const list = /** @type {HTMLOListElement | null} */ (item.parentElement);
  if (type === "none") return "";
  if (list?.localName !== "ol") return "•";
  const number = (out.listNumbers.get(list) ?? list.start - 1) + 1;
  out.listNumbers.set(list, number);
  return `${number}.`;
}

/**
 * The spaces that bring a cell under those above it.
 * @param {TextWriter} out
 * @param {HTMLTableCellElement} cell
 */
function gapBefore(out, cell) {
  const table = /** @type {HTMLTableElement} */ (cell.closest("table"));
  let widths = out.columnWidths.get(table);
  if (!widths) {
    widths = [];
    for (const other of [...(table?.rows ?? [])].flatMap((row) => [...row.cells])) {
      const width = other.colSpan > 1 ? 0 : Math.min(squeeze(other.textContent).length, maxColumnWidth);
      widths[other.cellIndex] = Math.max(widths[other.cellIndex] ?? 0, width);
    }
    out.columnWidths.set(table, widths);
  }
  const column = widths.slice(0, cell.cellIndex).reduce((sum, width) => sum + width + 3, 0);
  const written = out.open?.spans.reduce((sum, span) => sum + span.text.length, 0) ?? 0;
  return " ".repeat(Math.max(column - written, 2));
}

/**
 * Whether the children stand side by side, as in a table row or a bar of links.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 */
function isRow(element, style) {
  const sideBySide =
    style.display === "table-row" || (style.display.endsWith("flex") && style.flexDirection.startsWith("row"));
  return sideBySide && element.offsetHeight < 5 * parseFloat(style.fontSize);
}

/**
 * @param {TextWriter} out
 * @param {HTMLElement} element
 * @param {Look} look
 * @param {Element | null} focused
 * @param {(root: Node) => void} observe
 */
function writeElement(out, element, look, focused, observe) {
  const tag = element.localName;
  if (tag === "br") return out.endLine();
  if (!isSeen(element) || out.length >= maxTextLength) return;
  const style = getComputedStyle(element);
  const role = roleOf(element);
  const isControl = isInteractive(role) || isField(element) || (!look.ref && tag !== "body" && looksClickable(element));
  // What is undefined is not sent.
  look = {
    ...look,
    bold: Number(style.fontWeight) >= 600 || undefined,
    italic: style.fontStyle === "italic" || undefined,
  };
  look.code ||= /^(code|kbd|pre|samp)$/.test(tag) || undefined;
  if (isControl) {
    controls.push(element);
    const control = role === "link" ? "link" : role === "textbox" ? "field" : "button";
    look = { ...look, control, ref: refOf(element), focused: element === focused, faint: element.matches(":disabled") };
  }

  const isBlock = !/^(inline|contents|ruby|math)/.test(style.display);
  const spaced =
    isBlock && (parseFloat(style.marginTop) >= 8 || parseFloat(style.marginBottom) >= 8 || tag === "table");
  const outer = out.place;
  if (isBlock) {
    out.endBlock(spaced);
    const pinned = style.position === "fixed" || style.position === "sticky";
    const y = pinned || element.ownerDocument !== document ? outer.y : element.getBoundingClientRect().top + scrollY;
    const indent = outer.indent + Number(/^(blockquote|dd|li)$/.test(tag) && !out.inRow);
    out.place = { indent, y, heading: role === "heading" ? Number(tag[1]) || 2 : outer.heading };
    if (tag === "li" && !out.inRow) out.marker = markerOf(out, element);
  }
  if (out.inRow && (style.display === "table-cell" || tag === "li" || (isBlock && isControl))) out.gap = "   ";
  if (out.inRow && /^t[dh]$/.test(tag)) out.gap = gapBefore(out, /** @type {HTMLTableCellElement} */ (element));
  if (style.display === "inline-block" || style.display === "inline-flex") out.gap ||= " ";

  const inner = element.shadowRoot ?? frameDocument(element);
  if (inner) observe(inner);
  if (tag === "hr") {
    out.write("", {});
    if (out.open) out.open.rule = !out.inRow;
  } else if (/^(checkbox|radio|switch)$/.test(role)) {
    const mark = isChecked(element);
    out.write(role === "radio" ? (mark ? "(•)" : "( )") : mark ? "[x]" : "[ ]", look);
    out.writeWords(` ${element.textContent}`, look);
  } else if (isField(element)) {
    writeField(out, /** @type {Field} */ (element), role, look);
  } else if (/^(img|svg|canvas|video|audio|iframe|embed|object)$/.test(tag) && !inner) {
    const name = nameOf(element, false);
    if (name || !/^(img|svg)$/.test(tag)) out.write(`[${name || tag}]`, { ...look, faint: !look.ref });
  } else {
    const row = Number(isRow(element, style) || role === "button");
    if (role === "button") out.write("[ ", look);
    const before = out.length;
    const keepsLines = style.whiteSpaceCollapse.startsWith("preserve");
    out.inRow += row;
    for (const child of drawnChildren(element)) {
      if (isElement(child)) writeElement(out, child, look, focused, observe);
      else if (child.nodeType === Node.TEXT_NODE)
        out[keepsLines ? "writeLines" : "writeWords"](child.textContent ?? "", look);
    }
    out.inRow -= row;
    if (isControl && out.length === before) out.write(nameOf(element, false) || role || "?", look);
    if (role === "button") {
      out.gap = "";
      out.write(" ]", look);
    }
  }
  if (isBlock) out.endBlock(spaced);
  out.place = outer;
}

/** @param {(root: Node) => void} observe is given each frame and shadow root that is read */
export function documentText(observe) {
  const out = new TextWriter();
  controls = [];
  const focused = /** @type {HTMLElement | null} */ (focusedElement());
  const root = document.body ?? document.documentElement;
  if (root) writeElement(out, root, {}, focused, observe);
  if (out.length >= maxTextLength) {
    out.endBlock(true);
    out.write("(The rest of this page is too long for the text view.)", { faint: true });
  }
  const editing =
    focused !== null && /^(textbox|searchbox|spinbutton|slider|combobox|option|radio)$/.test(roleOf(focused));
  return { url: location.href, blocks: out.blocks, editing };
}

/**
 * Tab for the text view. Unlike the page's own, it reaches what only a mouse
 * could, and never leaves the page.
 * @param {boolean} backward
 * @param {string} start
 */
export function stepFocus(backward, start) {
  const order = controls.filter((control) => control.isConnected && !control.matches(":disabled"));
  if (backward) order.reverse();
  const focused = /** @type {HTMLElement} */ (focusedElement());
  const first = start
    ? Math.max(
        order.findIndex((control) => refOf(control) === start),
        0,
      )
    : order.indexOf(focused) + 1;
  for (const control of [...order.slice(first), ...order.slice(0, first)]) {
    if (control.tabIndex < 0 && !control.hasAttribute("tabindex") && !control.isContentEditable) {
      control.tabIndex = -1;
      control.addEventListener(
        "keydown",
        (event) => event.key === "Enter" && event.target === control && control.click(),
      );
    }
    control.focus();
    if (focusedElement() !== control) continue; // as behind a modal dialog
    if (control.localName === "input") /** @type {Field} */ (control).select();
    return;
  }
}
