// The entry point of the page of `tulips board`.

/** @import { Move } from "./shared/types.js" */
import { mountAnalysis } from "./board/analysis.js";
import { mountDialogs } from "./board/dialogs.js";
import { mountEditor, paintTile } from "./board/editor.js";
import { mountFiles } from "./board/files.js";
import { mountGames } from "./board/games.js";
import { mountLinks, openCurrentUrl } from "./board/links.js";
import { mountModes } from "./board/modes.js";
import { mountNewGame } from "./board/new-game.js";
import { isPlaying, mountPlay } from "./board/play.js";
import { mountPuzzles, playPuzzleMove } from "./board/puzzles.js";
import { mountRetry, retryMove } from "./board/retry.js";
import { mountRules } from "./board/rules.js";
import { connectToServer, request, setAlertText, showAlert } from "./board/server.js";
import { mountSettings } from "./board/settings.js";
import { board, refreshProgress, restoreSession, sendCommand } from "./board/state.js";
import { mountTutorial, playLessonMove } from "./board/tutorial.js";
import { playVariation } from "./board/variations.js";
import { checkBrowser } from "./shared/dom.js";
import { formatInteger, getFlowerLetter } from "./shared/format.js";
import { mountPanels } from "./shared/panels.js";
import { getFrame, isSameMove, previewMove, view } from "./shared/state.js";

/** The move on an own flower that awaits a second selection, and its position. */
let unconfirmed = { frame: getFrame(), move: /** @type {Move | null} */ (null) };

/** Return whether `move` is affordable, and confirmed if it is on an own flower. @param {Move} move */
function checkMove(move) {
  const frame = getFrame();
  const { letter, cost, isAffordable } = previewMove(move);
  const isConfirmed = unconfirmed.frame === frame && isSameMove(move, unconfirmed.move);
  if (!isAffordable) {
    showAlert(`That tile costs ${formatInteger(cost)}, and there is not enough gold.`);
  } else if (isPlaying() && letter === getFlowerLetter(frame.side) && !isConfirmed) {
    unconfirmed = { frame, move };
    view.set({ cursor: move });
    showAlert(
      `That is your own flower. Select it again to pay ${formatInteger(cost)} gold and change nothing.`,
    );
  } else {
    if (unconfirmed.frame === frame) setAlertText("");
    return true;
  }
  return false;
}

/** @param {Move} move */
async function selectTile(move) {
  if (board.mode === "edit") return void paintTile(move);
  if (getFrame().outcome || (isPlaying() && board.session.awaitsOpponent) || !checkMove(move))
    return;
  if (board.mode === "tutorial") return playLessonMove(move);
  view.set({ pendingMove: move });
  if (board.mode === "puzzles") return playPuzzleMove(move);
  if (view.selection?.tab === "retry") return retryMove(view.selection, move);
  if (isPlaying()) return sendCommand("plant", { move });
  board.set({ mode: "analyse" });
  return playVariation([move]);
}

function mountBoard() {
  // Selections are queued, so that each applies to the position that the previous one produced.
  let queue = Promise.resolve();
  mountPanels((move) => {
    queue = queue
      .then(() => selectTile(move))
      .catch(showAlert)
      .finally(() => view.set({ pendingMove: null }));
  });
  mountModes();
  mountSettings();
  mountDialogs();
  mountEditor();
  mountPlay();
  mountAnalysis();
  mountRetry();
  mountTutorial();
  mountPuzzles();
  mountGames();
  mountNewGame();
  mountFiles();
  mountLinks();
  mountRules();
}

async function startBoard() {
  board.set({ config: await request("get_config") });
  await Promise.all([refreshProgress(), openCurrentUrl().catch(showAlert)]);
  mountBoard();
  if (board.progress.warning) showAlert(board.progress.warning);
}

checkBrowser();
window.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showAlert(event.reason);
});
connectToServer(() => (document.body.dataset.mode ? restoreSession() : startBoard()));
