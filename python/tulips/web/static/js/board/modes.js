// Switching between the board's modes.

/** @import { Frame } from "../shared/types.js" */
import { mountButtonGroup, onClick } from "../shared/dom.js";
import { getFrame, isDetached, seek, view } from "../shared/state.js";
import { finishEditing } from "./editor.js";
import { openNewGameDialog } from "./new-game.js";
import { board } from "./state.js";

/** These modes display positions of their own, and the game stays open behind them. */
const DETACHED_MODES = ["edit", "tutorial", "puzzles"];

/** The position to return to. `variation` is null for the game's own line. */
let savedPosition = { ply: 0, variation: /** @type {Frame[] | null} */ (null) };

/** @param {string} mode */
async function enterMode(mode) {
  if (board.mode === "edit" && (mode === "analyse" || mode === "play")) {
    await finishEditing();
    if (board.mode === "edit") return;
  }
  if (mode === "play" && !board.session.humanSides.length) {
    return openNewGameDialog(board.mode === "analyse" && !getFrame().outcome);
  }
  board.set({ mode, isEngineOn: mode === "analyse" });
  if (mode === "play") seek(Infinity, view.game.frames);
}

function saveOrRestorePosition() {
  if (!isDetached()) {
    savedPosition = {
      ply: view.ply,
      variation: view.frames === view.game.frames ? null : view.frames,
    };
  } else if (!DETACHED_MODES.includes(board.mode)) {
    view.set({ exercise: null });
    seek(savedPosition.ply, savedPosition.variation ?? view.game.frames);
  }
}

export function mountModes() {
  const setPressedMode = mountButtonGroup("modes", enterMode);
  board.watch(["mode"], () => {
    saveOrRestorePosition();
    document.body.dataset.mode = board.mode;
    setPressedMode(board.mode);
    view.set({ cursor: null });
  });
  onClick("edit-cancel", () => {
    const mode = board.session.humanSides.length ? "play" : "analyse";
    board.set({ mode });
  });
}
