// Variations: moves that are played from a position without changing the game.

/** @import { Frame, Move } from "../shared/types.js" */
import { getBranchPly, getFrame, isSameMove, seek, view } from "../shared/state.js";
import { request } from "./server.js";

/** A variation, as a ply of the game and the moves from it. @typedef {{ ply: number, moves: Move[] }} Branch */

/** @param {Frame[]} frames */
export function listMoves(frames) {
  return frames.flatMap(({ turn }) => (turn?.move ? [turn.move] : []));
}

/** Step forward if an existing line has `move` here, and return whether one has. @param {Move} move */
function followExistingMove(move) {
  const { ply } = view;
  const line = [view.frames, view.game.frames, ...view.variations].find(
    (frames) => frames[ply] === getFrame() && isSameMove(frames[ply + 1]?.turn?.move, move),
  );
  if (line) seek(ply + 1, line);
  return Boolean(line);
}

/** Add `frames` to the variations, in place of any that it extends or repeats. @param {Frame[]} frames */
export function addVariation(frames) {
  const isPrefix = (/** @type {Frame[]} */ line) =>
    line.every((frame, ply) => frame.notation === frames[ply]?.notation);
  view.set({ variations: [...view.variations.filter((line) => !isPrefix(line)), frames] });
}

/** Play `moves` from the displayed position, as a variation where they are new. @param {Move[]} moves */
export async function playVariation(moves) {
  const firstNewIndex = moves.findIndex((move) => !followExistingMove(move));
  if (firstNewIndex < 0) return;
  const prefix = view.frames.slice(0, view.ply + 1);
  const parameters = { notation: getFrame().notation, moves: moves.slice(firstNewIndex) };
  /** @type {Frame[]} */
  const newFrames = await request("play_variation", parameters);
  const isSameGame = view.frames[0] === prefix[0];
  if (!isSameGame) return;
  const frames = [...prefix, ...newFrames];
  addVariation(frames);
  view.set({ frames, ply: frames.length - 1, selection: null, pendingMove: null });
}

/** Return `frames` up to `lastPly` as a branch. @param {Frame[]} frames @param {number} lastPly @returns {Branch} */
export function getBranch(frames, lastPly = frames.length - 1) {
  const ply = Math.min(getBranchPly(frames), lastPly);
  return { ply, moves: listMoves(frames.slice(ply + 1, lastPly + 1)) };
}
