// The rules dialog. On a first visit it offers the tutorial.

/** @import { Move } from "../shared/types.js" */
import { getElement, onClick } from "../shared/dom.js";
import {
  createCaption,
  createHarvestMarks,
  createOutline,
  createTiles,
  TILE_SIZE,
} from "../shared/marks.js";
import { view } from "../shared/state.js";
import { getDialog } from "./dialogs.js";
import { startShortGame } from "./new-game.js";
import { board } from "./state.js";

/** Parse "ROW COLUMN TEXT". @param {string} source @returns {[Move, string]} */
function parseAnnotation(source) {
  const [row, col, text] = source.split(" ");
  return [[Number(row), Number(col)], text];
}

/** Draw the diagram that the data attributes of `diagram` describe. @param {SVGSVGElement} diagram */
function renderDiagram(diagram) {
  const { field = "", costs, harvest, move } = diagram.dataset;
  const rows = field.split("/");
  diagram.setAttribute("viewBox", `0 0 ${rows.length * TILE_SIZE} ${rows.length * TILE_SIZE}`);
  diagram.append(...createTiles(rows));
  for (const [[row, col], text] of costs?.split(",").map(parseAnnotation) ?? []) {
    const caption = createCaption([row + 0.72, col], text, "earned", rows.length);
    diagram.append(createOutline([row, col], "last-move"), caption);
  }
  if (move) diagram.append(createOutline(parseAnnotation(move)[0], "last-move"));
  if (harvest) {
    const [centre, earned] = parseAnnotation(harvest);
    const tiles = rows.flatMap((letters, row) =>
      [...letters.matchAll(/T/g)].map(({ index }) => /** @type {Move} */ ([row, index])),
    );
    diagram.append(...createHarvestMarks(centre, tiles, Number(earned), rows.length));
  }
}

/** @param {boolean} isFirstVisit */
function openRules(isFirstVisit) {
  const offersShortGame = isFirstVisit && Boolean(view.game.seed);
  const playText = offersShortGame ? "Play a whole game" : "Play";
  getElement("shortcuts").hidden = isFirstVisit;
  getElement("rules-short-game").hidden = !offersShortGame;
  getElement("rules-close").textContent = isFirstVisit ? playText : "Close";
  getDialog("rules").showModal();
  getDialog("rules").scrollTop = 0;
}

export function mountRules() {
  for (const diagram of getElement("rules").querySelectorAll("svg")) renderDiagram(diagram);
  onClick("show-rules", () => openRules(false));
  onClick("rules-tutorial", () => {
    getDialog("rules").close();
    board.set({ mode: "tutorial" });
  });
  onClick("rules-short-game", async () => {
    await startShortGame();
    getDialog("rules").close();
  });
  if (board.session.isFirstVisit && board.mode === "play") openRules(true);
}
