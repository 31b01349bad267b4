// Puzzles. `progress.py` selects each one, and the engine judges the moves.

/** @import { Move } from "../shared/types.js" */
/** @import { Puzzle } from "./types.js" */
import { getElement, onClick } from "../shared/dom.js";
import { formatInteger } from "../shared/format.js";
import { createCross } from "../shared/marks.js";
import { createTileSpan, renderSpans } from "../shared/spans.js";
import { attemptMove, showMoveAndReply, showSuggestion, startExercise } from "./practice.js";
import { request } from "./server.js";
import { board, refreshProgress } from "./state.js";

/** `isRecorded` is set by the first attempt, which alone decides the result. @type {(Puzzle & { isRecorded: boolean, isSolved: boolean }) | null} */
let puzzle = null;

function renderPuzzle() {
  if (!puzzle) return;
  const { isOwn, isRecorded, isSolved, theme, difficulty } = puzzle;
  getElement("puzzle-title").textContent = isOwn ? "A position from your games" : "Puzzle";
  // The theme would reveal much of the solution.
  getElement("puzzle-details").textContent =
    `${isRecorded ? `${theme} · ` : ""}Elo ${formatInteger(difficulty)}`;
  getElement("puzzles").classList.toggle("solved", isSolved);
  getElement("puzzle-solution").hidden = isSolved;
  getElement("next-puzzle").hidden = !isRecorded;
}

function renderPuzzleRating() {
  const { puzzleRating, puzzleCount, solvedCount } = board.progress;
  getElement("puzzle-rating").textContent =
    puzzleRating === null
      ? "The difficulty follows your results. Only the first try counts."
      : `Your puzzle rating is ${formatInteger(puzzleRating)}. You solved ${solvedCount} of ${puzzleCount} at the first try.`;
}

async function startNextPuzzle() {
  puzzle = null;
  /** @type {Puzzle} */
  const selected = await request("select_puzzle");
  if (board.mode !== "puzzles") return;
  const { side } = selected.frame;
  puzzle = { ...selected, isRecorded: false, isSolved: false };
  startExercise([selected.frame], side, false);
  renderSpans("puzzle-text", [{ text: `You are the ${side}. Find the best move, and plant it.` }]);
  renderPuzzle();
}

/** @param {boolean} solved */
async function recordResult(solved) {
  if (!puzzle || puzzle.isRecorded) return renderPuzzle();
  const { frame, difficulty } = puzzle;
  puzzle.isRecorded = true;
  await request("record_puzzle", { notation: frame.notation, difficulty, solved }).finally(
    renderPuzzle,
  );
  await refreshProgress();
}

/** @param {Move} move */
export async function playPuzzleMove(move) {
  const result = puzzle && (await attemptMove(move, puzzle.bestMove, puzzle.isSolved));
  if (!puzzle || !result) return;
  const { attempt, frames } = result;
  puzzle.isSolved = Boolean(frames);
  renderSpans("puzzle-text", attempt.spans);
  if (!frames) getElement("hint-marks").replaceChildren(createCross(move));
  await Promise.all([recordResult(attempt.isGood), frames && showMoveAndReply(frames)]);
}

/** @param {MouseEvent} event */
function showSolution(event) {
  if (!puzzle) return;
  const { bestMove } = puzzle;
  renderSpans("puzzle-text", [
    { text: "The best move is " },
    createTileSpan(bestMove),
    { text: ". Plant it to see why." },
  ]);
  showSuggestion([bestMove], [], event);
  return recordResult(false);
}

export function mountPuzzles() {
  board.watch(["mode"], () => board.mode === "puzzles" && startNextPuzzle());
  board.watch(["progress"], renderPuzzleRating);
  onClick("puzzle-solution", showSolution);
  onClick("next-puzzle", startNextPuzzle);
}
