// The review of a game that is over or is being analysed, and retries of its mistakes.

/** @import { Game, Move, Review, Selection } from "../shared/types.js" */
import { createHtml, getElement } from "../shared/dom.js";
import { createAttempt } from "../shared/review.js";
import { isGameOver, isSameMove, seek, view } from "../shared/state.js";
import { attemptMove, showMoveAndReply } from "./practice.js";
import { subscribe } from "./server.js";
import { board, markAssisted } from "./state.js";
import { addVariation, playVariation } from "./variations.js";

/** @type {Review} */
const EMPTY_REVIEW = {
  mistakes: [],
  finds: [],
  summary: [],
  winChances: [],
  leads: [],
  grades: [],
  accuracy: {},
  turningPoint: null,
  progress: 0,
};

/** @type {Game | null} */
let reviewedGame = null;
let cancelReview = () => {};

/** Start or cancel the review. A running game has one only in the analysis. */
function syncReview() {
  const { game } = view;
  const isAnalysing = board.mode === "analyse";
  if (isAnalysing) markAssisted();
  const requested = game.frames.length > 1 && (isGameOver() || isAnalysing) ? game : null;
  if (requested === reviewedGame) return;
  cancelReview();
  reviewedGame = requested;
  view.set({ review: requested && EMPTY_REVIEW });
  if (!requested) return;
  cancelReview = subscribe("review", {}, (/** @type {Review} */ review) => view.set({ review }));
}

/** Judge `move` in a retry. Once one is accepted, the engine replies to every move. @param {Selection} selection @param {Move} move */
export async function retryMove(selection, move) {
  const { judgement, isSolved = false } = selection;
  if (!isSolved && isSameMove(move, judgement.move)) {
    const attempt = createAttempt(move, false, [{ text: "That move was played in the game." }]);
    return view.set({ selection: { ...selection, attempt } });
  }
  const result = await attemptMove(move, judgement.betterMove, isSolved);
  if (!result || view.selection !== selection) return;
  const { attempt, frames } = result;
  view.set({ selection: { ...selection, attempt, isSolved: Boolean(frames) } });
  if (!frames) return;
  addVariation(frames);
  await showMoveAndReply(frames);
}

async function exploreLine() {
  if (!view.selection) return;
  const { judgement, tab } = view.selection;
  seek(judgement.ply - 1, view.game.frames);
  await playVariation(tab === "played" ? judgement.playedLine : judgement.betterLine);
  seek(judgement.ply);
  board.set({ mode: "analyse" });
}

export function mountRetry() {
  board.watch(["reconnectCount"], () => {
    if (view.review?.progress !== 1) reviewedGame = null;
  });
  board.watch(["session", "mode", "reconnectCount"], syncReview);
  const title = "Open this line as a variation, to step through it";
  const button = createHtml("button", { id: "explore", title, onclick: exploreLine }, "Explore");
  getElement("selection-tabs").lastElementChild?.before(button);
}
