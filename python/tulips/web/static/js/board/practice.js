// What games, retries, puzzles and lessons share: hints, judged moves and delayed replies.

/** @import { Attempt, Frame, Judgement, Move, Side } from "../shared/types.js" */
import { getElement } from "../shared/dom.js";
import { capitalize } from "../shared/format.js";
import { createOutline } from "../shared/marks.js";
import { createAttempt } from "../shared/review.js";
import { createTileSpan } from "../shared/spans.js";
import { getFrame, getParticipants, isSameMove, SIDES, view } from "../shared/state.js";
import { request } from "./server.js";
import { listMoves } from "./variations.js";

/** Return how long `frame` stays visible before the reply to it. @param {Frame} frame */
export const getReplyDelayMs = (frame) => (frame.turn?.earned ? 800 : 300);

/** Return the displayed position with its history, as request parameters. */
function getPositionParameters() {
  const moves = listMoves(view.frames.slice(1, view.ply + 1));
  return { notation: view.frames[0].notation, moves, human_side: getParticipants().humanSide };
}

/** Show a position in which the person plays `side`. @param {Frame[]} frames @param {Side} side @param {boolean} showStars */
export function startExercise(frames, side, showStars) {
  const displayNames = SIDES.map((other) => (other === side ? "You" : "Opponent"));
  const exercise = { players: SIDES, displayNames, humanSide: side, showStars };
  view.set({ exercise, frames, ply: frames.length - 1, selection: null, cursor: null });
}

/** Show `frames` at the next ply, and after a delay at their end. @param {Frame[]} frames */
export async function showMoveAndReply(frames) {
  const ply = view.ply + 1;
  view.set({ frames, ply, pendingMove: null });
  if (ply === frames.length - 1) return;
  await new Promise((resolve) => setTimeout(resolve, getReplyDelayMs(frames[ply])));
  if (view.frames === frames && view.ply === ply) view.set({ ply: frames.length - 1 });
}

/**
 * Outline `moves` and `tiles` until the position changes, and move the cursor to the first move.
 * @param {Move[]} moves
 * @param {Move[]} tiles
 * @param {MouseEvent} event If it came from a key, the field gets the focus.
 */
export function showSuggestion(moves, tiles, event) {
  getElement("hint-marks").replaceChildren(
    ...tiles.map((tile) => createOutline(tile, "involved")),
    ...moves.map((move) => createOutline(move, "suggested")),
  );
  view.set({ cursor: moves[0] });
  if (event.detail === 0) getElement("field").focus();
}

/** Return the engine's move for the displayed position, or null if that changes meanwhile. */
export async function requestHint() {
  const frame = getFrame();
  /** @type {Judgement & { move: Move }} */
  const hint = await request("get_hint", getPositionParameters());
  return getFrame() === frame ? hint : null;
}

/**
 * Judge `move`. `frames` is the displayed line with the move and its reply, or null if rejected.
 * Return null if the displayed position changes meanwhile.
 * @param {Move} move
 * @param {Move | null} solution A move that is accepted in any case.
 * @param {boolean} isSolved Whether the person is playing on, so that every move is played.
 * @returns {Promise<{ attempt: Attempt, frames: Frame[] | null } | null>}
 */
export async function attemptMove(move, solution, isSolved) {
  const prefix = view.frames.slice(0, view.ply + 1);
  const always_play = isSolved || isSameMove(move, solution);
  /** @type {{ judgement: Judgement, frames: Frame[] }} */
  const { judgement, frames } = await request("judge_attempt", {
    ...getPositionParameters(),
    move,
    always_play,
  });
  if (getFrame() !== prefix.at(-1)) return null;
  const { isGood, grade, explanation, feedback } = judgement;
  if (!frames.length) return { attempt: createAttempt(move, false, feedback), frames: null };
  const gradeSpans = [{ text: `${capitalize(grade)}: ` }, createTileSpan(move), { text: ". " }];
  const attempt = isSolved
    ? { move, isGood, spans: [...gradeSpans, ...explanation] }
    : createAttempt(move, true, isGood ? explanation : []);
  const isRunning = !frames.at(-1)?.outcome;
  if (!isSolved && isRunning) attempt.spans.push({ text: " You can play on against the engine." });
  return { attempt, frames: [...prefix, ...frames] };
}
