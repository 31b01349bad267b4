// The URL's fragment names the displayed position, as in `#game=NAME&ply=14&from=12&moves=3.4_5.6`.
// Its history entry holds the other variations, so that they survive a reload.
// A copied link contains the game itself, in the format that `links.py` reads.

/** @import { Move } from "../shared/types.js" */
/** @import { Branch } from "./variations.js" */
import { createHtml, getElement, mountCopyButton } from "../shared/dom.js";
import { getSideAfter, isDetached, SIDES, seek, view } from "../shared/state.js";
import { board, isAtGameEnd, sendCommand } from "./state.js";
import { getBranch, listMoves, playVariation } from "./variations.js";

/** The parameters that select the view. All others identify the game. */
const VIEW_PARAMETERS = ["ply", "from", "moves", "mode"];
const LINKABLE_MODES = ["games", "tutorial", "puzzles"];
// Browsers throttle history writes, which dragging the slider makes in quick succession.
const MAX_RECENT_WRITES = 20;
const WRITE_WINDOW_MS = 8000;
const DEFERRED_WRITE_MS = 300;

let isOpening = false;
let recentWriteCount = 0;
let writeTimer = 0;

const readFragment = () => new URLSearchParams(location.hash.slice(1));

/** Return the parameters of `text`, or null if it is not a link to a game. @param {string} text */
export function parseLink(text) {
  const fragment = text.trim().match(/^[<"'`]*https?:\/\/[^#\s]*#([^\s>"`]+)[>"`]*$/)?.[1];
  const link = new URLSearchParams(fragment);
  return ["position", "game", "file"].some((name) => link.has(name)) ? link : null;
}

/** @param {URLSearchParams} link */
function getGameParameters(link) {
  return Object.fromEntries([...link].filter(([name]) => !VIEW_PARAMETERS.includes(name)));
}

/** @param {URLSearchParams} link */
function isOpenGame(link) {
  const isEqual = JSON.stringify(getGameParameters(link)) === JSON.stringify(board.session.link);
  return view.frames.length > 0 && isEqual;
}

/** Add the displayed ply and variation to `link`. @param {URLSearchParams} link */
function addViewParameters(link) {
  const { ply, moves } = getBranch(view.frames);
  link.set("ply", `${view.ply}`);
  if (!moves.length) return;
  link.set("from", `${ply}`);
  link.set("moves", moves.map((move) => move.join(".")).join("_"));
}

/** Return a link that contains the game and the displayed position, and no key. */
function createPortableLink() {
  const { frames, players, seed, outcome } = view.game;
  const digits = listMoves(frames).flatMap((move) => move.map((index) => index.toString(16)));
  const link = new URLSearchParams({ position: frames[0].notation, line: digits.join("") });
  if (seed) link.set("seed", seed);
  SIDES.forEach((side, seat) => {
    link.set(side, players[seat]);
  });
  if (outcome.winner && !["LAST_TURN", "NO_AFFORDABLE_TILE"].includes(outcome.termination)) {
    link.set("loser", getSideAfter(outcome.winner, 1));
    link.set("termination", outcome.termination);
  }
  addViewParameters(link);
  return `${location.origin}/#${link}`;
}

/** @param {boolean} isNewEntry Whether the browser's Back button returns to the current URL. */
function writeHistory(isNewEntry) {
  if (isOpening || board.mode === "edit") return;
  const link = new URLSearchParams(board.session.link);
  // Without a ply, the URL follows a running game.
  if (!isDetached() && !(board.mode === "play" && isAtGameEnd())) addViewParameters(link);
  if (board.mode !== "play") link.set("mode", board.mode);
  const branches = view.variations.map((variation) => getBranch(variation));
  const replaceEntry = () => history.replaceState(branches, "", `#${link}`);
  clearTimeout(writeTimer);
  if (isNewEntry) {
    history.pushState(branches, "", `#${link}`);
  } else if (recentWriteCount >= MAX_RECENT_WRITES) {
    writeTimer = setTimeout(replaceEntry, DEFERRED_WRITE_MS);
  } else {
    replaceEntry();
    recentWriteCount++;
    setTimeout(() => recentWriteCount--, WRITE_WINDOW_MS);
  }
}

/** @param {Branch} branch */
function showBranch({ ply, moves }) {
  seek(ply, view.game.frames);
  return playVariation(moves);
}

/** @param {URLSearchParams} link @param {Branch[]} branches Other variations of its game. */
export async function showLink(link, branches) {
  if (!isOpenGame(link)) {
    await sendCommand("open", getGameParameters(link));
    for (const branch of branches) await showBranch(branch);
  }
  const mode = link.get("mode") ?? (board.config.replayDirectory && !link.size ? "games" : "play");
  const canPlay = board.session.humanSides.length > 0 && mode !== "analyse";
  board.set({
    mode: canPlay ? "play" : "analyse",
    isEngineOn: link.has("position") && !link.get("line"),
  });
  const moves = (link.get("moves")?.split("_") ?? []).map((move) => move.split(".").map(Number));
  await showBranch({ ply: Number(link.get("from")) || 0, moves: /** @type {Move[]} */ (moves) });
  const ply = Number.parseInt(link.get("ply") ?? "", 10);
  seek(Number.isNaN(ply) ? Infinity : ply);
  if (LINKABLE_MODES.includes(mode)) board.set({ mode });
}

/** Show what the URL names. If it names no game, the server selects one. */
export async function openCurrentUrl() {
  clearTimeout(writeTimer);
  isOpening = true;
  try {
    await showLink(readFragment(), history.state ?? []);
  } catch (error) {
    if (!view.frames.length) await showLink(new URLSearchParams(), []);
    throw error;
  } finally {
    isOpening = false;
    writeHistory(false);
  }
}

export function mountLinks() {
  // The microtask runs after both stores have changed, so that a URL never mixes two games.
  const scheduleWrite = () => queueMicrotask(() => writeHistory(!isOpenGame(readFragment())));
  view.watch(["frames", "ply", "variations"], scheduleWrite);
  board.watch(["session", "mode"], scheduleWrite);
  window.addEventListener("hashchange", openCurrentUrl);
  const title = "A link that contains this game, at this position";
  getElement("copy-buttons").append(createHtml("button", { id: "copy-link", title }, "link"));
  mountCopyButton("copy-link", createPortableLink);
}
