// Dragging tabs and workspaces. A drop only runs a command.

/** @typedef {{kind: "tab" | "workspace", id: string}} Dragged */

const mediaType = (/** @type {string} */ kind) => `application/x-cmux-${kind}`;

/** Returns the props of something that can be dragged, also into another of the session's windows. */
export function draggable(/** @type {Dragged["kind"]} */ kind, /** @type {string} */ id) {
  return {
    draggable: "true",
    ondragstart: (/** @type {DragEvent} */ event) => event.dataTransfer?.setData(mediaType(kind), id),
  };
}

/**
 * Returns the props of a place to drop on. While something hovers, its data-drop names the zone.
 * @param {(kind: Dragged["kind"], x: number, y: number) => string | undefined} zoneAt Takes shares of its size.
 * @param {(dragged: Dragged, zone: string) => unknown} drop
 */
export function dropTarget(zoneAt, drop) {
  const locate = (/** @type {DragEvent} */ event) => {
    const element = /** @type {HTMLElement} */ (event.currentTarget);
    const kind = /** @type {const} */ (["tab", "workspace"]).find((k) =>
      event.dataTransfer?.types.includes(mediaType(k)),
    );
    const box = element.getBoundingClientRect();
    const zone = kind && zoneAt(kind, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
    delete element.dataset.drop;
    if (!kind || !zone) return undefined;
    event.preventDefault();
    event.stopPropagation();
    return { element, kind, zone };
  };
  return {
    ondragover: (/** @type {DragEvent} */ event) => {
      const at = locate(event);
      if (at) at.element.dataset.drop = at.zone;
    },
    ondragleave: locate,
    ondrop: (/** @type {DragEvent} */ event) => {
      const at = locate(event);
      return at && drop({ kind: at.kind, id: event.dataTransfer?.getData(mediaType(at.kind)) ?? "" }, at.zone);
    },
  };
}

/** Returns the index that a dragged item must get to land before or after the item at index. */
export function indexAfterDrop(
  /** @type {{id: string}[]} */ list,
  /** @type {string} */ id,
  /** @type {number} */ index,
  /** @type {string} */ zone,
) {
  return list.slice(0, zone === "after" ? index + 1 : index).filter((item) => item.id !== id).length;
}
