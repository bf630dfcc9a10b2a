// Building and updating elements. Strings only ever become text nodes.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Props */

/** @type {WeakMap<Node, Props>} */
const propsOf = new WeakMap();

/**
 * Makes an element. Props are attributes, or handlers such as onclick.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Props} [props]
 * @param {(Child | Child[])[]} children
 */
export function h(tag, props = {}, ...children) {
  const element = document.createElement(tag);
  setProps(element, props);
  element.append(...nodes(children));
  return element;
}

function nodes(/** @type {(Child | Child[])[]} */ children) {
  return children
    .flat()
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}

function setProps(/** @type {HTMLElement} */ element, /** @type {Props} */ props) {
  const old = propsOf.get(element) ?? {};
  propsOf.set(element, props);
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (value === old[name] && name !== "checked") continue; // a refused change must flip back
    if (name.startsWith("on") || name === "value" || name === "checked") Object.assign(element, { [name]: value });
    else if (name === "style") element.style.cssText = String(value ?? "");
    else if (value === undefined || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/**
 * Makes parent's children look like these, keeping the elements that it has,
 * so that focus, hover and drags survive. A handler may thus run on another
 * element than the one that it was made for: use event.currentTarget.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function render(parent, ...children) {
  const wanted = nodes(children);
  wanted.forEach((node, i) => {
    const old = parent.childNodes[i];
    const props = propsOf.get(node);
    if (!old) parent.append(node);
    else if (old === node) return;
    else if (props && old instanceof HTMLElement && old.nodeName === node.nodeName) {
      setProps(old, props);
      render(old, [...node.childNodes]);
    } else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

export function byId(/** @type {string} */ id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Moves the focus among a container's items with the arrow keys, Home and End. */
export function arrowKeys(/** @type {string} */ selector, previous = "ArrowUp", next = "ArrowDown") {
  return (/** @type {KeyboardEvent} */ event) => {
    const container = /** @type {HTMLElement} */ (event.currentTarget);
    const items = /** @type {HTMLElement[]} */ ([...container.querySelectorAll(selector)]);
    const at = items.findIndex((item) => item.contains(document.activeElement));
    const to = { [previous]: Math.max(at, 0) - 1, [next]: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    items.at(to % items.length)?.focus();
  };
}

/** Lets Enter and Space click an element that is not a button. */
export function clickOnEnter(/** @type {KeyboardEvent} */ event) {
  if (event.target !== event.currentTarget || (event.key !== "Enter" && event.key !== " ")) return;
  event.preventDefault();
  /** @type {HTMLElement} */ (event.currentTarget).click();
}

/** Calls move for each step of the drag that a pointerdown starts, and end after it. */
export function drag(
  /** @type {PointerEvent} */ down,
  /** @type {(event: PointerEvent) => void} */ move,
  /** @type {(event: PointerEvent) => void} */ end = () => {},
  element = /** @type {HTMLElement} */ (down.currentTarget),
) {
  const over = new AbortController();
  element.setPointerCapture(down.pointerId);
  element.addEventListener("pointermove", move, { signal: over.signal });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    const finish = (/** @type {PointerEvent} */ event) => {
      over.abort();
      end(event);
    };
    // On the window, since the element may be removed meanwhile.
    addEventListener(type, (event) => event.pointerId === down.pointerId && finish(event), { signal: over.signal });
  }
}

export function clamp(/** @type {number} */ value, /** @type {number} */ least, /** @type {number} */ most) {
  return Math.max(least, Math.min(most, value));
}

export function count(/** @type {number} */ n, /** @type {string} */ noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Says how long ago a time was, such as "5 minutes ago". */
export function ago(/** @type {string} */ time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${count(minutes, "minute")} ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 24 ? count(hours, "hour") : count(Math.floor(hours / 24), "day")} ago`;
}
