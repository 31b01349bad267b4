// The cursor on the field, and the selection of a tile by mouse, touch or keyboard.

/** @import { Move } from "./types.js" */
import { getElement, getSvgPoint } from "./dom.js";
import { formatInteger, TILE_NAMES } from "./format.js";
import {
  createCaption,
  createGhost,
  createHarvestMarks,
  createOutline,
  TILE_SIZE,
} from "./marks.js";
import { getFrame, isSameMove, previewMove, view } from "./state.js";

/** @type {Record<string, Move>} */
const ARROW_OFFSETS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Return `move` if it is on the field, or else null. @param {Move | null} move */
function validateTile(move) {
  return move && getFrame().rows[move[0]]?.[move[1]] ? move : null;
}

/** @param {MouseEvent} event */
export function getTileAt(event) {
  const { x, y } = getSvgPoint(getElement("field"), event);
  return validateTile([Math.floor(y / TILE_SIZE), Math.floor(x / TILE_SIZE)]);
}

/** @param {Move} move */
function describeTile(move) {
  const { letter, cost, isAffordable, harvest } = previewMove(move);
  const name = `Row ${move[0]}, column ${move[1]}: ${TILE_NAMES[letter]}`;
  if (getFrame().outcome) return name;
  const price = cost
    ? `costs ${formatInteger(cost)}${isAffordable ? "" : ", not affordable"}`
    : "free";
  const gain = harvest
    ? `. Harvests ${harvest.tiles.length} for ${formatInteger(harvest.earned)}`
    : "";
  return `${name}, ${price}${gain}`;
}

/** @param {Move} move */
function createCursorMarks(move) {
  const { cost, isAffordable, harvest } = previewMove(move);
  const { side, rows, outcome } = getFrame();
  const [row, col] = move;
  const columnCount = rows[0].length;
  if (outcome) return [createOutline(move, "cursor")];
  const costText = `−${formatInteger(cost)}`;
  return [
    createOutline(move, isAffordable ? "cursor" : "cursor unaffordable"),
    ...(isAffordable ? [createGhost(move, side)] : []),
    ...(harvest
      ? createHarvestMarks([row - 0.1, col], harvest.tiles, harvest.earned, columnCount)
      : []),
    ...(cost
      ? [createCaption([row + (harvest ? 0.36 : 0.28), col], costText, "cost", columnCount)]
      : []),
  ];
}

function renderCursor() {
  const move = validateTile(view.cursor);
  getElement("tile-description").textContent = move && describeTile(move);
  getElement("cursor-marks").replaceChildren(...(move ? createCursorMarks(move) : []));
  const activeIndices = move ? [move[0], getFrame().rows.length + move[1]] : [];
  [...getElement("coordinates").children].forEach((label, index) => {
    label.classList.toggle("active", activeIndices.includes(index));
  });
}

/** @param {(move: Move) => void} onSelect */
function mountMouseAndTouch(onSelect) {
  const field = getElement("field");
  let isTouch = false;
  /** After a click, the cursor stays hidden until the mouse leaves this tile. */
  let mouseTile = /** @type {Move | null} */ (null);
  /** @param {PointerEvent} event @param {Move | null} move */
  function updateHover(event, move) {
    if (event.pointerType === "touch" || isSameMove(move, mouseTile)) return;
    mouseTile = move;
    view.set({ cursor: move });
  }
  field.addEventListener("pointermove", (event) => updateHover(event, getTileAt(event)));
  field.addEventListener("pointerleave", (event) => updateHover(event, null));
  field.addEventListener("pointerdown", (event) => {
    isTouch = event.pointerType === "touch";
  });
  // A focused field would take the arrow keys, which otherwise step through the game.
  field.addEventListener("mousedown", (event) => {
    event.preventDefault();
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  });
  field.addEventListener("click", (event) => {
    const move = getTileAt(event);
    // Touch has no hover, so the first tap moves the cursor and the second selects.
    const isSelected = move && (!isTouch || isSameMove(move, view.cursor));
    view.set({ cursor: isSelected ? null : move });
    if (isSelected) onSelect(move);
  });
}

/** @returns {Move} */
function getKeyboardCursor() {
  const { turn, rows } = getFrame();
  return validateTile(view.cursor) ?? turn?.move ?? [rows.length >> 1, rows[0].length >> 1];
}

/** @param {(move: Move) => void} onSelect */
function mountKeyboardCursor(onSelect) {
  const field = getElement("field");
  field.addEventListener("focus", () => view.set({ cursor: getKeyboardCursor() }));
  field.addEventListener("blur", () => view.set({ cursor: null }));
  field.addEventListener("keydown", (event) => {
    const [row, col] = getKeyboardCursor();
    const offset = ARROW_OFFSETS[event.key];
    if (offset)
      view.set({ cursor: validateTile([row + offset[0], col + offset[1]]) ?? [row, col] });
    else if (event.key === "Enter" || event.key === " ") onSelect([row, col]);
    else if (event.key === "Escape") field.blur();
    else return;
    event.preventDefault();
  });
}

/** @param {(move: Move) => void} onSelect */
export function mountPointer(onSelect) {
  view.watch(["cursor", "frames", "ply"], renderCursor);
  mountMouseAndTouch(onSelect);
  mountKeyboardCursor(onSelect);
}
