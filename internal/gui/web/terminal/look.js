// The font, cell size and colours that all terminals share.

import { state } from "../state.js";

const systemFonts = 'ui-monospace, "SF Mono", Menlo, "JetBrains Mono", "Cascadia Mono", "DejaVu Sans Mono", monospace';
const lineHeight = 1.35;
const leastContrast = 3.3;

/**
 * Sizes are whole device pixels, which keeps text sharp and lines joined.
 * @typedef {ReturnType<typeof measure>} Look
 */

/** @type {{settings: unknown, look: Look} | undefined} */
let cached;

/** Returns the same object until the settings or the screen's density change. */
export function currentLook() {
  if (cached?.settings !== state.settings || cached.look.scale !== devicePixelRatio) {
    cached = { settings: state.settings, look: measure() };
  }
  return cached.look;
}

function measure() {
  const { values, palette } = state.settings;
  const scale = devicePixelRatio;
  const size = values["gui.fontSize"] * scale;
  const own = String(values["gui.fontFamily"]).split(",");
  const names = own.map((name) => name.replace(/["'\\]/g, "").trim()).filter(Boolean);
  const family = [...names.map((name) => `"${name}"`), systemFonts].join(", ");
  const context = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  /** Indexed by 1 for bold plus 2 for italic. Spacing makes each advance exactly one cell. */
  const faces = ["", "bold", "italic", "italic bold"].map((style) => {
    context.font = `${style} ${size}px ${family}`;
    return { font: context.font, metrics: context.measureText("M") };
  });
  const { width: advance, fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = faces[0].metrics;
  const width = Math.round(advance);
  const height = Math.ceil(Math.max(size * lineHeight, ascent + descent));
  return {
    scale,
    family,
    width,
    height,
    baseline: Math.round((height + ascent - descent) / 2),
    line: Math.max(1, Math.round(size / 14)),
    faces: faces.map(({ font, metrics }) => ({ font, spacing: `${width - metrics.width}px` })),
    palette,
    indexed: [...palette.ansi, ...extendedColors()],
    legible: legibleInks(palette),
  };
}

/** Returns WCAG's contrast ratio of two "#rrggbb" colours. */
function contrast(/** @type {string[]} */ ...pair) {
  const [a, b] = pair.map((hex) =>
    [0.2126, 0.7152, 0.0722].reduce(
      (sum, weight, i) => sum + weight * (Number.parseInt(hex.slice(1 + 2 * i, 3 + 2 * i), 16) / 255) ** 2.2,
      0.05,
    ),
  );
  return Math.max(a / b, b / a);
}

/**
 * Programs pair the theme's colours without knowing them, such as black on
 * green. For each paper, this maps the inks that cannot be read to better ones.
 */
function legibleInks(/** @type {import("../types.js").Palette} */ { ansi, foreground, background }) {
  const colors = [...ansi, foreground, background];
  return new Map(
    colors.map((paper) => {
      const better = contrast(foreground, paper) > contrast(background, paper) ? foreground : background;
      const faded = colors.filter((ink) => ink !== paper && contrast(ink, paper) < leastContrast);
      return [paper, new Map(faded.map((ink) => [ink, better]))];
    }),
  );
}

/** Returns xterm's colours 16 to 255: a 6x6x6 cube, then 24 greys. */
function extendedColors() {
  const level = (/** @type {number} */ n) => (Math.floor(n) % 6 ? 55 + 40 * (Math.floor(n) % 6) : 0);
  const cube = Array.from({ length: 216 }, (_, i) => `rgb(${level(i / 36)} ${level(i / 6)} ${level(i)})`);
  return [...cube, ...Array.from({ length: 24 }, (_, i) => `rgb(${`${8 + 10 * i} `.repeat(3)})`)];
}

/** Resolves a colour of a run. */
export function color(
  /** @type {Look} */ look,
  /** @type {number | undefined} */ value,
  /** @type {string} */ otherwise,
) {
  if (!value) return otherwise;
  return value <= 256 ? look.indexed[value - 1] : `#${value.toString(16).slice(1)}`;
}
