// Paints a screen on a canvas, touching only the rows that differ from last time.

import { drawBox } from "./boxes.js";
import { color } from "./look.js";

/** @import {Run, Screen, Span} from "../types.js" */
/** @import {Look} from "./look.js" */

const [bold, faint, italic, , inverse, hidden, strike, overline] = [1, 2, 4, 8, 16, 32, 64, 128];
const [doubleLine, curlyLine, dottedLine, dashedLine] = [2, 3, 4, 5];
const [underlineCursor, barCursor] = [2, 3];
const notAscii = /[^ -~]/;
const hasLetters = /[!-~]/;
const asciiOrOther = /[ -~]+|./gsu;

/**
 * What lies over a row's own text.
 * @typedef {{selection?: Span, link?: Span, cursor?: {x: number, shape: number, focused: boolean}, find?: string}} Marks
 */

/** Returns each piece of a run's text with its width in cells. A piece of ASCII is drawn in one call. */
function pieces(/** @type {Run} */ run) {
  if (run.s === 2 || !notAscii.test(run.t)) return [{ text: run.t, cols: run.n }];
  return (run.t.match(asciiOrOther) ?? []).map((text) => ({ text, cols: run.s ? 2 : text < "\x7f" ? text.length : 1 }));
}

/** Returns the text of each cell of a row; the second half of a wide character is "". */
function cells(/** @type {Run[]} */ runs) {
  return runs.flatMap((run) => {
    if (run.s === 2) return [run.t, ...Array(run.n - 1).fill("")];
    return [...run.t].flatMap((character) => (run.s ? [character, ""] : character));
  });
}

export class Painter {
  /** @type {{runs: Run[], marks: string}[]} What each row of the canvas holds. */
  #painted = [];
  #layout = "";
  #reverse = false;

  constructor(/** @type {HTMLCanvasElement} */ canvas, /** @type {Look} */ look) {
    this.canvas = canvas;
    this.look = look;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  /** Makes the next paint a whole one. */
  forget() {
    this.#layout = "";
  }

  /** Sizes the canvas, in device pixels. */
  resize(/** @type {Look} */ look, /** @type {number} */ width, /** @type {number} */ height) {
    if (look === this.look && width === this.canvas.width && height === this.canvas.height) return false;
    this.look = look;
    Object.assign(this.canvas, { width, height });
    Object.assign(this.canvas.style, { width: `${width / look.scale}px`, height: `${height / look.scale}px` });
    this.forget();
    this.context.fillStyle = look.palette.background;
    this.context.fillRect(0, 0, width, height);
    return true;
  }

  /** Paints the screen with its first row top pixels down. */
  paint(
    /** @type {Screen} */ screen,
    /** @type {Map<number, Run[]>} */ rows,
    /** @type {{top: number, focused: boolean, find: string}} */ { top, focused, find },
  ) {
    this.#reverse = Boolean(screen.reverse);
    const layout = `${top} ${screen.rows.length} ${screen.reverse}`;
    if (layout !== this.#layout) {
      [this.#layout, this.#painted] = [layout, []];
      this.context.fillStyle = this.#colors({ t: "", n: 0 })[1];
      this.context.fillRect(0, 0, this.canvas.width, this.canvas.height);
    }
    screen.rows.forEach((id, y) => {
      /** @type {Marks} */
      const marks = {
        selection: screen.selection?.find((span) => span[0] === y),
        link: screen.link?.find((span) => span[0] === y),
        cursor: screen.cursor?.y === y ? { ...screen.cursor, focused } : undefined,
        find,
      };
      const [old, now] = [this.#painted[y], { runs: rows.get(id) ?? [], marks: JSON.stringify(marks) }];
      if (old?.runs !== now.runs || old.marks !== now.marks)
        this.#paintRow(now.runs, top + y * this.look.height, marks);
      this.#painted[y] = now;
    });
  }

  #colors(/** @type {Run} */ run) {
    const { foreground, background } = this.look.palette;
    const [ink, paper] = this.#reverse ? [background, foreground] : [foreground, background];
    const pair = [color(this.look, run.f, ink), color(this.look, run.b, paper)];
    return (run.a ?? 0) & inverse ? pair.reverse() : pair;
  }

  #paintRow(/** @type {Run[]} */ runs, /** @type {number} */ y, /** @type {Marks} */ marks) {
    const { context, look } = this;
    const { width, height, palette } = look;
    const fill = (/** @type {string} */ style, /** @type {number} */ from, /** @type {number} */ to) => {
      context.fillStyle = style;
      context.fillRect(from * width, y, (to - from) * width, height);
    };
    this.#clipped(0, y, this.canvas.width, () => {
      const paper = this.#colors({ t: "", n: 0 })[1];
      fill(paper, 0, this.canvas.width / width);
      let x = 0;
      for (const run of runs) {
        const [, background] = this.#colors(run);
        if (background !== paper) fill(background, x, x + run.n);
        x += run.n;
      }
      if (marks.find) for (const [from, to] of matches(runs, marks.find)) fill(`${palette.attention}40`, from, to);
      if (marks.selection) {
        fill(marks.find ? `${palette.attention}70` : palette.selection, marks.selection[1], marks.selection[2]);
      }
      this.#paintText(runs, y);
      if (marks.link) {
        context.fillStyle = palette.accent;
        this.#underline(1, marks.link[1] * width, y, (marks.link[2] - marks.link[1]) * width);
      }
      if (marks.cursor) this.#paintCursor(runs, y, marks.cursor);
    });
  }

  /** @type {(x: number, y: number, width: number, paint: () => void) => void} */
  #clipped(x, y, width, paint) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, width, this.look.height);
    this.context.clip();
    paint();
    this.context.restore();
  }

  /** @type {(runs: Run[], y: number, override?: string[]) => void} */
  #paintText(runs, y, override) {
    const { context, look } = this;
    const { width, height, line, baseline } = look;
    let x = 0;
    let lastFace;
    for (const run of runs) {
      const [left, attrs] = [x, run.a ?? 0];
      x += run.n * width;
      if (attrs & hidden || (run.t === " " && !attrs && !run.u)) continue;
      const [asked, paper] = override ?? this.#colors(run);
      // Lines and blocks are pictures, whose colours are meant as they are.
      const fullInk = (hasLetters.test(run.t) && look.legible.get(paper)?.get(asked)) || asked;
      const ink = attrs & faint ? `color-mix(in srgb, ${fullInk} 60%, ${paper})` : fullInk;
      const face = look.faces[(attrs & bold) | ((attrs & italic) >> 1)];
      if (face !== lastFace) [context.font, context.letterSpacing, lastFace] = [face.font, face.spacing, face];
      context.fillStyle = ink;
      let at = left;
      for (const { text, cols } of pieces(run)) {
        const room = cols * width;
        if (run.s !== 2 && text < "\x7f") context.fillText(text, at, y + baseline);
        else if (!drawBox(context, text.charCodeAt(0), { x: at, y, width: room, height, line }, paper)) {
          // A glyph from another font is centred in its cells, and squeezed only if it is far too wide.
          context.textAlign = "center";
          context.fillText(text, at + room / 2, y + baseline, room + width * 0.3);
          context.textAlign = "left";
        }
        at += room;
      }
      if (attrs & strike) context.fillRect(left, y + Math.round(height / 2), x - left, line);
      if (attrs & overline) context.fillRect(left, y, x - left, line);
      if (run.u) {
        context.fillStyle = color(look, run.c, ink);
        this.#underline(run.u, left, y, x - left);
      }
    }
  }

  /** @type {(shape: number, x: number, y: number, width: number) => void} */
  #underline(shape, x, y, width) {
    const { line, baseline, height, width: cell } = this.look;
    const top = y + Math.min(baseline + 2 * line, height - 2 * line);
    if (shape < curlyLine) {
      for (const offset of shape === doubleLine ? [-line, line] : [0])
        this.context.fillRect(x, top + offset, width, line);
      return;
    }
    for (let at = x; at < x + width; at += line) {
      const gap = (shape === dottedLine && (at / line) % 2 >= 1) || (shape === dashedLine && at % cell > cell * 0.6);
      const wave = shape === curlyLine ? Math.sin((at / cell) * 2 * Math.PI) * line : 0;
      if (!gap) this.context.fillRect(at, top + wave, line, line);
    }
  }

  /** @type {(runs: Run[], y: number, cursor: NonNullable<Marks["cursor"]>) => void} */
  #paintCursor(runs, y, { x, shape, focused }) {
    const { context } = this;
    const { width: cell, height, line, palette } = this.look;
    const [left, width] = [x * cell, cells(runs)[x + 1] === "" ? 2 * cell : cell];
    context.fillStyle = palette.accent;
    if (!focused) {
      Object.assign(context, { strokeStyle: palette.foreground, lineWidth: line, globalAlpha: 0.45 });
      context.strokeRect(left + line / 2, y + line / 2, width - line, height - line);
    } else if (shape === barCursor) context.fillRect(left, y, 2 * line, height);
    else if (shape === underlineCursor) context.fillRect(left, y + height - 2 * line, width, 2 * line);
    else {
      context.fillRect(left, y, width, height);
      this.#clipped(left, y, width, () => this.#paintText(runs, y, [palette.background, palette.accent]));
    }
  }
}

/** Yields the columns of each occurrence in a row, ignoring case as the server's search does. */
function* matches(/** @type {Run[]} */ runs, /** @type {string} */ query) {
  const texts = cells(runs).map((text) => (query === query.toLowerCase() ? text.toLowerCase() : text));
  const columns = [...texts.flatMap((text, x) => Array(text.length).fill(x)), texts.length];
  const row = texts.join("");
  for (let at = row.indexOf(query); at >= 0; at = row.indexOf(query, at + query.length)) {
    yield [columns[at], columns[at + query.length]];
  }
}
