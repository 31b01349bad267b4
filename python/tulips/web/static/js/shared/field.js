// The field's tiles, its last turn, and the available harvests.

import { createSvg, getElement, onClick } from "./dom.js";
import {
  createFlower,
  createGhost,
  createHarvestMarks,
  createOutline,
  createStarMarks,
  createTiles,
  TILE_SIZE,
} from "./marks.js";
import { highlightTiles } from "./spans.js";
import { getFrame, view } from "./state.js";

const LABEL_MARGIN = 20;

/** @type {string[]} */
let renderedRows = [];

/** @param {string[]} rows */
function rebuildField(rows) {
  const [width, height] = [rows[0].length, rows.length].map(
    (count) => count * TILE_SIZE + LABEL_MARGIN,
  );
  const viewBox = `${-LABEL_MARGIN} ${-LABEL_MARGIN} ${width + 2} ${height + 2}`;
  getElement("field").setAttribute("viewBox", viewBox);
  // The backdrop fills the seams that antialiasing leaves between tiles.
  getElement("backdrop").setAttribute("width", `${width - LABEL_MARGIN}`);
  getElement("backdrop").setAttribute("height", `${height - LABEL_MARGIN}`);
  // This keeps the labels at about the same size on screen for any field size.
  getElement("coordinates").setAttribute("font-size", `${5 + Math.max(width, height) / 90}`);
  getElement("coordinates").replaceChildren(
    ...rows.map((_, row) => createSvg("text", { x: -11, y: (row + 0.5) * TILE_SIZE }, `${row}`)),
    ...[...rows[0]].map((_, col) =>
      createSvg("text", { x: (col + 0.5) * TILE_SIZE, y: -10 }, `${col}`),
    ),
  );
  getElement("tiles").replaceChildren(...createTiles(rows));
}

function renderTiles() {
  const { rows } = getFrame();
  if (rows.length !== renderedRows.length || rows[0].length !== renderedRows[0].length) {
    rebuildField(rows);
  } else {
    const previousLetters = renderedRows.join("");
    [...rows.join("")].forEach((letter, index) => {
      if (letter === previousLetters[index]) return;
      getElement("tiles").children[index].setAttribute("href", `#tile-${letter}`);
    });
  }
  renderedRows = rows;
  highlightTiles([]);
}

function createTurnMarks() {
  const { turn, rows, side } = getFrame();
  const { pendingMove, selection } = view;
  if (pendingMove)
    return [createFlower(pendingMove, side), createOutline(pendingMove, "last-move")];
  if (!turn?.move || (selection && !selection.isSolved)) return [];
  const { move, harvestedTiles = [], earned } = turn;
  if (!earned) return [createOutline(move, "last-move")];
  return [
    ...harvestedTiles.map((tile) => createGhost(tile, turn.side)),
    createOutline(move, "last-move"),
    ...createHarvestMarks(move, harvestedTiles, earned, rows[0].length),
  ];
}

function renderStars() {
  const isShown = view.showStars || view.exercise?.showStars;
  getElement("stars").ariaPressed = String(view.showStars);
  getElement("star-marks").replaceChildren(...createStarMarks(isShown ? getFrame().harvests : []));
}

export function mountField() {
  view.watch(["frames", "ply"], renderTiles);
  view.watch(["frames", "ply", "selection", "pendingMove"], () =>
    getElement("turn-marks").replaceChildren(...createTurnMarks()),
  );
  view.watch(["frames", "ply", "showStars", "exercise"], renderStars);
  onClick("stars", () => view.set({ showStars: !view.showStars }));
}
