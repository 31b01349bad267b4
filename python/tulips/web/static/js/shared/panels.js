/** @import { Move } from "./types.js" */
import { mountCharts } from "./charts.js";
import { mountField } from "./field.js";
import { mountShortcuts } from "./keyboard.js";
import { mountLayout } from "./layout.js";
import { mountMoves } from "./moves.js";
import { mountPlayers } from "./players.js";
import { mountPointer } from "./pointer.js";
import { mountReview } from "./review.js";
import { mountTransport } from "./transport.js";

/**
 * Mount the panels that the viewer and the board share. `view` must already hold a game.
 * @param {(move: Move) => void} onSelectTile
 */
export function mountPanels(onSelectTile) {
  mountField();
  mountPointer(onSelectTile);
  mountTransport();
  mountPlayers();
  mountMoves();
  mountCharts();
  mountReview();
  mountLayout();
  mountShortcuts();
}
