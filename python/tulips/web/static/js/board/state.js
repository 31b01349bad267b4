// The board's own state, and the commands that change the game.

/** @import { Config, Progress, Session, Update } from "./types.js" */
import { isGameOver, view } from "../shared/state.js";
import { createStore } from "../shared/store.js";
import { request, showAlert } from "./server.js";

export const board = createStore({
  /** "play", "tutorial", "puzzles", "analyse", "edit" or "games". */
  mode: "play",
  config: /** @type {Config} */ ({}),
  session: /** @type {Session} */ ({ link: {} }),
  progress: /** @type {Progress} */ ({}),
  isEngineOn: false,
  /** Streams end with their socket, and restart when this changes. */
  reconnectCount: 0,
});

export function isAtGameEnd() {
  return view.frames === view.game.frames && view.ply === view.frames.length - 1;
}

/** Send a command, and show the game that it returns. @param {string} method @param {object} parameters */
export async function sendCommand(method, parameters = {}) {
  /** @type {Update | null} */
  const update = await request(method, parameters);
  if (update) applyUpdate(update, method === "answer");
}

/** @param {Update} update @param {boolean} isOpponentMove */
function applyUpdate(update, isOpponentMove) {
  const frames = [...view.game.frames.slice(0, update.firstPly), ...update.frames];
  const game = { ...update, frames };
  const gameEnd = { frames, ply: frames.length - 1, selection: null, pendingMove: null };
  if (update.firstPly === 0) {
    view.set({ game, review: null, variations: [], exercise: null, ...gameEnd });
    board.set({ session: update, mode: update.humanSides.length ? "play" : "analyse" });
  } else {
    // The opponent's move does not change the view of a person who looks at another position.
    const keepsView = isOpponentMove && !isAtGameEnd();
    const line = view.frames === view.game.frames ? frames : view.frames;
    view.set({ game, review: null, ...(keepsView ? { frames: line } : gameEnd) });
    board.set({ session: update });
  }
  if (update.warning) showAlert(update.warning);
}

/** Open the game again on a new socket. The view stays unless the saved game differs. */
export async function restoreSession() {
  /** @type {Update} */
  const update = await request("open", board.session.link);
  const { frames, outcome } = view.game;
  const isUnchanged =
    update.frames.at(-1)?.notation === frames.at(-1)?.notation &&
    update.outcome.termination === outcome.termination;
  if (isUnchanged) board.set({ session: update });
  else applyUpdate(update, false);
  board.set({ reconnectCount: board.reconnectCount + 1 });
}

/** Record that the person has had the engine's help, if their game is running. */
export async function markAssisted() {
  const { session } = board;
  if (isGameOver() || !session.humanSides.length || session.flags.includes("assisted")) return;
  session.flags.push("assisted");
  await request("mark_assisted");
}

export async function refreshProgress() {
  board.set({ progress: await request("get_progress") });
}
