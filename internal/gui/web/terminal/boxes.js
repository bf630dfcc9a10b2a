// Draws line, block and Powerline characters to the exact size of a cell. A
// font's own glyphs leave gaps between rows.

/** The arms of U+2500 to U+257F: left, right, up, down; 1 is light, 2 heavy and 3 double. */
const arms = `
  1100 2200 0011 0022 1100 2200 0011 0022 1100 2200 0011 0022 0101 0201 0102 0202
  1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112
  0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201
  1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211
  1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 1100 2200 0011 0022
  3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133
  0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010
  0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021`
  .trim()
  .split(/\s+/)
  .map((digits) => [...digits].map(Number));

/** The quarters of U+2596 to U+259F: top left, top right, bottom left, bottom right. */
const quarters = "0010 0001 1000 1011 1001 1110 1101 0100 0110 0111".split(" ");

/** @typedef {{x: number, y: number, width: number, height: number, line: number}} Cell In device pixels. */
/** @typedef {CanvasRenderingContext2D} Context */

/** Draws a character in the context's fill colour, and reports whether it is one of ours. */
export function drawBox(
  /** @type {Context} */ context,
  /** @type {number} */ code,
  /** @type {Cell} */ cell,
  /** @type {string} */ background,
) {
  if (code >= 0x256d && code <= 0x2570) drawCorner(context, arms[code - 0x2500], cell);
  else if (code >= 0x2571 && code <= 0x2573) drawDiagonals(context, code - 0x2570, cell);
  else if (code >= 0x2500 && code < 0x2580) drawLines(context, code, cell, background);
  else if (code >= 0x2580 && code < 0x25a0) drawBlock(context, code, cell);
  else if (code >= 0xe0b0 && code <= 0xe0b3) drawArrow(context, code - 0xe0b0, cell);
  else return false;
  return true;
}

/** @type {(context: Context, code: number, cell: Cell, background: string) => void} */
function drawLines(context, code, { x, y, width, height, line }, background) {
  const weights = arms[code - 0x2500];
  const start = (/** @type {number} */ size, /** @type {number} */ thickness) => Math.floor((size - thickness) / 2);
  /** Draws an arm from its edge through the middle, far enough to cover a crossing line. */
  const arm = (/** @type {number} */ side, /** @type {number} */ thickness, /** @type {number} */ crossing) => {
    const [along, across] = side < 2 ? [width, height] : [height, width];
    const [from, to] = side % 2 ? [start(along, crossing), along] : [0, start(along, crossing) + crossing];
    if (side < 2) context.fillRect(x + from, y + start(across, thickness), to - from, thickness);
    else context.fillRect(x + start(across, thickness), y + from, thickness, to - from);
  };
  weights.forEach((weight, side) => {
    const crossing = Math.max(1, ...(side < 2 ? weights.slice(2) : weights.slice(0, 2)));
    if (weight) arm(side, weight * line, crossing * line);
  });

  const ink = context.fillStyle;
  context.fillStyle = background;
  weights.forEach((weight, side) => {
    if (weight === 3) arm(side, line, line);
  });
  const dashes = code >= 0x2504 && code <= 0x250b ? 3 + +(code >= 0x2508) : code >= 0x254c && code <= 0x254f ? 2 : 0;
  for (let i = 1; i <= dashes; i++) {
    if (weights[0]) context.fillRect(x + Math.round((width * i) / dashes) - line, y, line, height);
    else context.fillRect(x, y + Math.round((height * i) / dashes) - 2 * line, width, 2 * line);
  }
  context.fillStyle = ink;
}

/** @type {(context: Context, line: number, trace: () => void) => void} */
function stroke(context, line, trace) {
  context.strokeStyle = context.fillStyle;
  context.lineWidth = line;
  context.beginPath();
  trace();
  context.stroke();
}

/** @type {(context: Context, weights: number[], cell: Cell) => void} */
function drawCorner(context, [left, , up], { x, y, width, height, line }) {
  const middleX = x + Math.floor((width - line) / 2) + line / 2;
  const middleY = y + Math.floor((height - line) / 2) + line / 2;
  const edgeX = left ? x : x + width;
  stroke(context, line, () => {
    context.moveTo(middleX, up ? y : y + height);
    context.arcTo(middleX, middleY, edgeX, middleY, Math.abs(edgeX - middleX));
  });
}

/** @type {(context: Context, bits: number, cell: Cell) => void} */
function drawDiagonals(context, bits, { x, y, width, height, line }) {
  stroke(context, line, () => {
    for (const [bit, from, to] of [
      [1, x + width, x],
      [2, x, x + width],
    ]) {
      if (!(bits & bit)) continue;
      context.moveTo(from, y);
      context.lineTo(to, y + height);
    }
  });
}

/** @type {(context: Context, code: number, cell: Cell) => void} */
function drawBlock(context, code, { x, y, width, height }) {
  /** @type {(left: number, top: number, right: number, bottom: number) => void} In eighths. */
  const fill = (left, top, right, bottom) => {
    const [x0, x1] = [left, right].map((n) => Math.round((width * n) / 8));
    const [y0, y1] = [top, bottom].map((n) => Math.round((height * n) / 8));
    context.fillRect(x + x0, y + y0, x1 - x0, y1 - y0);
  };
  if (code === 0x2580) fill(0, 0, 8, 4);
  else if (code <= 0x2588) fill(0, 0x2588 - code, 8, 8);
  else if (code <= 0x258f) fill(0, 0, 0x2590 - code, 8);
  else if (code === 0x2590) fill(4, 0, 8, 8);
  else if (code <= 0x2593) {
    context.globalAlpha = (code - 0x2590) / 4;
    fill(0, 0, 8, 8);
    context.globalAlpha = 1;
  } else if (code === 0x2594) fill(0, 0, 8, 1);
  else if (code === 0x2595) fill(7, 0, 8, 8);
  else {
    [...quarters[code - 0x2596]].forEach((filled, i) => {
      const [left, top] = [(i % 2) * 4, (i >> 1) * 4];
      if (filled === "1") fill(left, top, left + 4, top + 4);
    });
  }
}

/** @type {(context: Context, variant: number, cell: Cell) => void} */
function drawArrow(context, variant, { x, y, width, height, line }) {
  const [base, tip] = variant < 2 ? [x, x + width] : [x + width, x];
  const trace = () => {
    context.moveTo(base, y);
    context.lineTo(tip, y + height / 2);
    context.lineTo(base, y + height);
  };
  if (variant % 2) return stroke(context, line, trace);
  context.beginPath();
  trace();
  context.fill();
}
