// What the other scripts need to know of elements: which are seen, what they
// are, what they are called, and their refs. Elements may belong to a frame's
// own realm, so nothing here uses instanceof.

/** @typedef {HTMLInputElement} Field The members that form controls share. */

/**
 * An error that the server reports as its own, by the kind that script.go knows.
 * @param {"Missing" | "Unfit"} kind
 * @param {string} message
 */
export function refusal(kind, message) {
  return `${kind}: ${message}`;
}

/** @type {WeakMap<Element, string>} */
const refsByElement = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const elementsByRef = new Map();
const collected = new FinalizationRegistry((/** @type {string} */ ref) => elementsByRef.delete(ref));
let lastRef = 0;

/** @param {Element} element */
export function refOf(element) {
  let ref = refsByElement.get(element);
  if (!ref) {
    ref = `e${++lastRef}`;
    refsByElement.set(element, ref);
    elementsByRef.set(ref, new WeakRef(element));
    collected.register(element, ref);
  }
  return ref;
}

/**
 * @param {string} selector CSS or a ref
 * @returns {HTMLElement[]}
 */
export function findAll(selector) {
  const ref = /^@?(e\d+)$/.exec(selector)?.[1];
  if (ref) {
    const element = elementsByRef.get(ref)?.deref();
    return element?.isConnected ? [/** @type {HTMLElement} */ (element)] : [];
  }
  try {
    return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  } catch {
    throw refusal("Unfit", `"${selector}" is neither a CSS selector nor a ref such as @e3`);
  }
}

/**
 * The first match that is seen, or else the first.
 * @param {string} selector
 */
export function findOne(selector) {
  const all = findAll(selector);
  const element = all.find(isSeen) ?? all[0];
  if (!element)
    throw refusal("Missing", `nothing matches "${selector}"; see what is there with "cmux browser snapshot"`);
  return element;
}

/**
 * @param {Node} node
 * @returns {node is HTMLElement}
 */
export function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}

/** @param {Element} element */
export function isSeen(element) {
  return element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";
}

/**
 * The document of a frame from the same origin.
 * @param {Element} element
 */
export function frameDocument(element) {
  return element.localName === "iframe" ? /** @type {HTMLIFrameElement} */ (element).contentDocument : null;
}

/**
 * The children as they are drawn: through shadow roots, slots and frames.
 * @param {Element} element
 * @returns {Node[]}
 */
export function drawnChildren(element) {
  const body = frameDocument(element)?.body;
  if (body) return [body];
  if (element.localName === "slot") return /** @type {HTMLSlotElement} */ (element).assignedNodes({ flatten: true });
  const children = [...(element.shadowRoot ?? element).childNodes];
  const closed = element.localName === "details" && !element.hasAttribute("open");
  return closed ? children.filter(isElement) : children;
}

/** The focused element, inside any shadow root or frame. */
export function focusedElement() {
  let element = document.activeElement;
  for (;;) {
    const inner = element && (element.shadowRoot ?? frameDocument(element))?.activeElement;
    if (!inner) return element;
    element = inner;
  }
}

/** @type {Record<string, string>} */
const rolesByTag = {
  article: "article",
  aside: "complementary",
  button: "button",
  dialog: "dialog",
  fieldset: "group",
  footer: "contentinfo",
  form: "form",
  header: "banner",
  iframe: "iframe",
  img: "img",
  li: "listitem",
  main: "main",
  nav: "navigation",
  ol: "list",
  option: "option",
  progress: "progressbar",
  select: "combobox",
  summary: "button",
  table: "table",
  td: "cell",
  textarea: "textbox",
  th: "columnheader",
  tr: "row",
  ul: "list",
};

/** @type {Record<string, string>} */
const rolesByInputType = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

/**
 * The ARIA role, or "".
 * @param {HTMLElement} element
 */
export function roleOf(element) {
  const tag = element.localName;
  const role = element.getAttribute("role")?.split(" ")[0];
  if (role) return role === "none" || role === "presentation" ? "" : role;
  if (tag === "input") return rolesByInputType[/** @type {Field} */ (element).type] ?? "textbox";
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if (/^h[1-6]$/.test(tag)) return "heading";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  return rolesByTag[tag] ?? "";
}

/** @param {string} role */
export function isInteractive(role) {
  return /^(button|checkbox|combobox|link|menuitem\w*|option|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)$/.test(
    role,
  );
}

/**
 * Whether this is the outermost element of something that only looks clickable.
 * @param {HTMLElement} element
 */
export function looksClickable(element) {
  const hand = (/** @type {Element | null} */ e) => e !== null && getComputedStyle(e).cursor === "pointer";
  return element.hasAttribute("onclick") || (hand(element) && !hand(element.parentElement));
}

/** @param {Element} element */
export function isField(element) {
  return /^(input|textarea|select)$/.test(element.localName);
}

/**
 * The field that a label is for. On a form, "control" would be the field of that name.
 * @param {Element} element
 */
export function labelledField(element) {
  return element.localName === "label" ? /** @type {HTMLLabelElement} */ (element).control : null;
}

/** @param {HTMLElement} element */
export function seenText(element) {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text must be left out.
  return element.innerText ?? element.textContent;
}

/** @param {string | null | undefined} text */
export function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/**
 * The accessible name, by the main rules of the W3C's computation.
 * @param {HTMLElement} element
 * @param {boolean} fromContent whether the element's own text counts
 */
export function nameOf(element, fromContent) {
  const field = /** @type {Field} */ (element);
  const labelledBy = element.getAttribute("aria-labelledby")?.split(" ");
  const ownText = (/** @type {Element} */ label) =>
    [...label.childNodes].map((node) => (node.contains(element) ? "" : node.textContent)).join("");
  // On a form, "labels" would be the field of that name.
  const labels = element.localName === "form" ? [] : (field.labels ?? []);
  const isButtonInput = element.localName === "input" && /^(button|submit|reset)$/.test(field.type);
  return (
    squeeze(labelledBy?.map((id) => element.ownerDocument.getElementById(id)?.textContent).join(" ")) ||
    squeeze(element.getAttribute("aria-label")) ||
    squeeze([...labels].map(ownText).join(" ")) ||
    (isButtonInput ? field.value || field.type : "") ||
    (fromContent && !isField(element) ? squeeze(seenText(element)) : "") ||
    squeeze(element.getAttribute("alt") ?? element.getAttribute("placeholder") ?? element.getAttribute("title")) ||
    (fromContent ? squeeze(element.querySelector("img[alt]")?.getAttribute("alt")) : "")
  );
}

/**
 * What a field shows, which for a password is dots.
 * @param {Element} element
 */
export function shownValue(element) {
  const field = /** @type {Field} */ (element);
  if (element.localName === "select") {
    return [.../** @type {HTMLSelectElement} */ (element).selectedOptions].map((option) => option.label).join(", ");
  }
  return field.type === "password" ? "•".repeat(field.value.length) : field.value;
}

/** @param {Element} element */
export function isChecked(element) {
  return element.matches(":checked, [aria-checked=true]");
}
