// SVG elements that are drawn on a field.

/** @import { Harvest, Move, Side } from "./types.js" */
import { createSvg } from "./dom.js";
import { formatCompact, formatInteger, getFlowerLetter, TILE_NAMES } from "./format.js";
import { getFrame, getSideAfter, groupFights, isSameMove } from "./state.js";

/** The side length of a tile in art.svg. */
export const TILE_SIZE = 40;

/** @param {Move} move */
const getCorner = ([row, col]) => ({ x: col * TILE_SIZE, y: row * TILE_SIZE });

/** @param {Move} move */
const formatCentre = ([row, col]) => `${(col + 0.5) * TILE_SIZE} ${(row + 0.5) * TILE_SIZE}`;

/** Create a group with its origin at the centre of `move`. @param {Move} move @param {string} className @param {Node[]} children */
function createGroup(move, className, ...children) {
  const transform = `translate(${formatCentre(move)})`;
  return createSvg("g", { class: className, transform }, ...children);
}

/** @param {string[]} rows */
export function createTiles(rows) {
  return rows.flatMap((letters, row) =>
    [...letters].map((letter, col) =>
      createSvg("use", { ...getCorner([row, col]), href: `#tile-${letter}`, class: "tile" }),
    ),
  );
}

/** Create a tile as a separate image. @param {string} letter */
export function createTileIcon(letter) {
  const attributes = { viewBox: "0 0 40 40", role: "img", "aria-label": TILE_NAMES[letter] };
  return createSvg("svg", attributes, createSvg("use", { href: `#tile-${letter}` }));
}

/** Create an opaque tile with the flower of `side`. @param {Move} move @param {Side} side */
export function createFlower(move, side) {
  return createSvg("use", { ...getCorner(move), href: `#tile-${getFlowerLetter(side)}` });
}

/**
 * Create a small flower for one that is not on the field. An occupied tile shows it as a badge.
 * @param {Move} move
 * @param {Side} side
 */
export function createGhost(move, side) {
  const href = `#flower-${getFlowerLetter(side)}`;
  if ("SG".includes(getFrame().rows[move[0]][move[1]])) {
    return createGroup(
      move,
      "ghost",
      createSvg("use", { href, transform: "translate(-12 -12) scale(0.6)" }),
    );
  }
  const flower = createSvg("use", { href, transform: "translate(2 -18) scale(0.4)" });
  return createGroup(move, "badge", createSvg("circle", { cx: 10, cy: -10, r: 9.5 }), flower);
}

/** @param {Move} move @param {string} className */
export function createOutline(move, className) {
  const { x, y } = getCorner(move);
  return createSvg("rect", { x: x + 2, y: y + 2, width: 36, height: 36, rx: 7, class: className });
}

/** @param {Move} move */
export function createCross(move) {
  return createGroup(move, "cross", createSvg("path", { d: "M-9-9L9 9M9-9L-9 9" }));
}

/** Create a disc with a win chance above a lead. @param {Move} move @param {string[]} lines @param {string} className */
export function createDisc(move, [winChance, lead], className) {
  return createGroup(
    move,
    `disc ${className}`,
    createSvg("circle", { r: 18 }),
    createSvg("text", { y: -5, "font-size": 11.5 }, winChance),
    createSvg("text", { y: 7, "font-size": 9.5 }, lead),
  );
}

/** Create a rounded label at `point`, in tiles. @param {Move} point @param {string} text @param {string} className */
function createLabel(point, text, className) {
  const width = Math.max(15, 7 + 7.2 * text.length);
  const background = createSvg("rect", { x: -width / 2, y: -7.5, width, height: 15, rx: 6 });
  return createGroup(point, `label ${className}`, background, createSvg("text", {}, text));
}

/** Create large text that stays within `columnCount` tiles. @param {Move} point @param {string} text @param {string} className @param {number} columnCount */
export function createCaption([row, col], text, className, columnCount) {
  const margin = Math.max(0, text.length * 0.17 - 0.5);
  const clampedCol = Math.min(Math.max(col, margin), columnCount - 1 - margin);
  return createGroup([row, clampedCol], `caption ${className}`, createSvg("text", {}, text));
}

/** @param {Move} move @param {Move[]} tiles @param {number} earned @param {number} columnCount */
export function createHarvestMarks(move, tiles, earned, columnCount) {
  const caption = createCaption(move, `+${formatInteger(earned)}`, "earned", columnCount);
  return [...tiles.map((tile) => createOutline(tile, "harvested")), caption];
}

/** Create rays along the arms, and gold labels: above the centre for tulips, below for daisies. @param {Harvest[]} harvests */
export function createStarMarks(harvests) {
  const rays = harvests.map(({ side, move, tiles }) => {
    const d = tiles.map((tile) => `M${formatCentre(move)}L${formatCentre(tile)}`).join("");
    return createSvg("path", { d, class: `rays ${side}` });
  });
  const labels = harvests.map(({ side, move: [row, col], earned }) =>
    createLabel([row + (side === "tulips" ? -0.2 : 0.2), col], `+${formatCompact(earned)}`, side),
  );
  return [...rays, ...labels];
}

/**
 * Number the moves of `line`. A fight has one label, in the colour of its last move.
 * A tile to which the line returns keeps its first label.
 * @param {Move[]} line
 * @param {Side} firstSide
 */
export function createLineMarks(line, firstSide) {
  return groupFights(line).flatMap(({ move, start, end }) => {
    if (line.slice(0, start).some((earlierMove) => isSameMove(earlierMove, move))) return [];
    const side = getSideAfter(firstSide, end);
    const text = start === end ? `${start + 1}` : `${start + 1}–${end + 1}`;
    const colOffset = start === end ? -0.27 : 0;
    return [
      createGhost(move, side),
      createLabel([move[0] + 0.29, move[1] + colOffset], text, side),
    ];
  });
}
