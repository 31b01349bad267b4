// The displayed state, from which every panel renders itself.

/** @import { Frame, Game, Move, Participants, Review, Selection, Side } from "./types.js" */
import { createStore } from "./store.js";

/** @type {Side[]} */
export const SIDES = ["tulips", "daisies"];

export const view = createStore({
  game: /** @type {Game} */ ({ frames: /** @type {Frame[]} */ ([]) }),
  /** Each variation is a whole line from ply 0, and shares its first frames with `game`. */
  variations: /** @type {Frame[][]} */ ([]),
  /** The displayed line: the game's frames, a variation, or an exercise or edited position. */
  frames: /** @type {Frame[]} */ ([]),
  ply: 0,
  /** Replaces the participants of `game` during a lesson or a puzzle. */
  exercise: /** @type {(Participants & { showStars: boolean }) | null} */ (null),
  review: /** @type {Review | null} */ (null),
  selection: /** @type {Selection | null} */ (null),
  /** The tile under the mouse, the finger or the keyboard's cursor. */
  cursor: /** @type {Move | null} */ (null),
  /** A move that is drawn before the server has confirmed it. */
  pendingMove: /** @type {Move | null} */ (null),
  showStars: false,
});

export function getFrame() {
  return view.frames[view.ply];
}

/** @returns {Participants} */
export function getParticipants() {
  return view.exercise ?? view.game;
}

export function isGameOver() {
  return view.game.outcome.termination !== "UNFINISHED";
}

/** Return whether the displayed line starts from another position than the game. */
export function isDetached() {
  return view.frames[0] !== view.game.frames[0];
}

/** @param {number} ply @param {Frame[]} frames */
export function seek(ply, frames = view.frames) {
  view.set({ frames, ply: Math.min(Math.max(ply, 0), frames.length - 1), selection: null });
}

/** Return the last ply that `frames` shares with the game. @param {Frame[]} frames */
export function getBranchPly(frames) {
  return frames.findLastIndex((frame, ply) => frame === view.game.frames[ply]);
}

/** Return the side to move `plyCount` plies after `side`. @param {Side} side @param {number} plyCount */
export function getSideAfter(side, plyCount) {
  return SIDES[(SIDES.indexOf(side) + plyCount) % 2];
}

/** @param {Move | null | undefined} first @param {Move | null | undefined} second */
export function isSameMove(first, second) {
  return first?.[0] === second?.[0] && first?.[1] === second?.[1];
}

/** Return the cost and the harvest of `move` in the displayed position. @param {Move} move */
export function previewMove(move) {
  const { rows, costs, affordableLetters, harvests, side } = getFrame();
  const letter = rows[move[0]][move[1]];
  const harvest = harvests.find((other) => other.side === side && isSameMove(other.move, move));
  return { letter, cost: costs[letter], isAffordable: affordableLetters.includes(letter), harvest };
}

/**
 * Merge consecutive moves on one tile, which are a fight. `start` and `end` index `line`.
 * @param {Move[]} line
 */
export function groupFights(line) {
  /** @type {{ move: Move, start: number, end: number }[]} */
  const groups = [];
  line.forEach((move, index) => {
    const last = groups.at(-1);
    if (last && isSameMove(last.move, move)) last.end = index;
    else groups.push({ move, start: index, end: index });
  });
  return groups;
}
