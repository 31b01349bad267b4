// Sentences in which a tile is highlighted on the field, and a ply is a link.

/** @import { Move, Span } from "./types.js" */
import { createHtml, getElement } from "./dom.js";
import { formatTile } from "./format.js";
import { createOutline } from "./marks.js";
import { seek, view } from "./state.js";

/** @param {Move[]} tiles */
export function highlightTiles(tiles) {
  const outlines = tiles.map((tile) => createOutline(tile, "highlighted"));
  getElement("highlight-marks").replaceChildren(...outlines);
}

/** @param {Move} move @returns {Span} */
export function createTileSpan(move) {
  return { text: formatTile(move), tiles: [move] };
}

/** @param {Span} span */
function renderSpan({ text, tiles, ply }) {
  if (ply) {
    const onclick = () => seek(ply, view.game.frames);
    return createHtml("button", { type: "button", className: "link", onclick }, text);
  }
  if (!tiles?.length) return text;
  const element = createHtml("span", { className: "tile-reference", tabIndex: 0 }, text);
  element.onpointerenter = element.onfocus = () => highlightTiles(tiles);
  element.onmouseleave = element.onblur = () => highlightTiles([]);
  return element;
}

/** Replace the content of the element `id`. @param {string} id @param {Span[]} spans */
export function renderSpans(id, spans) {
  getElement(id).replaceChildren(...spans.map(renderSpan));
}
