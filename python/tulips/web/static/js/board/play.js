// A person's game: the opponent's moves, hints, undo, resignation and the result.

import { createHtml, getControl, getElement, onClick } from "../shared/dom.js";
import { capitalize, formatCount, formatInteger, TILE_NAMES } from "../shared/format.js";
import { createTileIcon } from "../shared/marks.js";
import { describeStatus } from "../shared/players.js";
import { renderSpans } from "../shared/spans.js";
import { getFrame, isGameOver, seek, view } from "../shared/state.js";
import { getReplyDelayMs, requestHint, showSuggestion } from "./practice.js";
import { board, isAtGameEnd, markAssisted, refreshProgress, sendCommand } from "./state.js";

let replyTimer = 0;

export function isPlaying() {
  return board.mode === "play" && !isGameOver() && isAtGameEnd();
}

function scheduleOpponentMove() {
  clearTimeout(replyTimer);
  if (!board.session.awaitsOpponent) return;
  const { frames } = view.game;
  replyTimer = setTimeout(() => sendCommand("answer"), getReplyDelayMs(frames[frames.length - 1]));
}

function createStatus() {
  const { humanSide, outcome } = view.game;
  if (board.mode !== "play" || !humanSide || !isAtGameEnd()) return [describeStatus()];
  if (!isGameOver()) return [describeStatus(board.session.awaitsOpponent ? "Thinking" : undefined)];
  const headline =
    outcome.winner === humanSide ? "You win!" : outcome.winner ? "You lose" : "A draw";
  return [createHtml("b", {}, headline), describeStatus()];
}

function renderControls() {
  const { humanSides, awaitsOpponent } = board.session;
  const hasMoved = view.game.frames.some(({ turn }) => turn && humanSides.includes(turn.side));
  getElement("status").replaceChildren(...createStatus());
  Object.assign(getControl("hint"), { hidden: isGameOver(), disabled: awaitsOpponent });
  Object.assign(getControl("undo"), {
    hidden: !humanSides.length,
    disabled: !hasMoved && !isGameOver(),
  });
  getElement("resign").hidden = isGameOver();
  getElement("next-game").hidden = !isGameOver();
}

function clearHint() {
  getElement("hint-marks").replaceChildren();
  getElement("hint-panel").hidden = true;
}

/** @param {MouseEvent} event */
async function showHint(event) {
  seek(Infinity, view.game.frames);
  getElement("hint-panel").hidden = false;

  renderSpans("hint-text", [{ text: "Searching…" }]);
  const [hint] = await Promise.all([requestHint(), markAssisted()]);
  if (!hint || board.mode !== "play") return;

  renderSpans("hint-text", hint.explanation);
  showSuggestion([hint.move], hint.tiles, event);
}

function renderRating() {
  const { rating, ratedGameCount, suggestedElo } = board.progress;
  const { humanSide, outcome } = view.game;
  const { flags } = board.session;
  const isLoss = outcome.winner && outcome.winner !== humanSide;
  const sentences = [
    flags.includes("custom") && "A game from a custom start is not rated.",
    flags.includes("assisted") && !isLoss && "A win with hints, undo or analysis is not rated.",
    rating !== null &&
      `Your rating is ${formatInteger(rating)}, from ${formatCount(ratedGameCount, "game")}.`,
    `Suggested next opponent: Elo ${formatInteger(suggestedElo)}.`,
  ];
  const textContent = sentences.filter(Boolean).join(" ");
  Object.assign(getElement("rating"), { textContent, hidden: !isGameOver() || !humanSide });
}

function renderCosts() {
  const { costs } = getFrame();
  const items = Object.entries(TILE_NAMES).map(([letter, name]) => {
    const cost = costs[letter] ? formatInteger(costs[letter]) : "free";
    return createHtml("span", { title: capitalize(name) }, createTileIcon(letter), cost);
  });
  getElement("costs").replaceChildren(...items);
  getElement("reference").hidden = isGameOver();
}

export function mountPlay() {
  board.watch(["session"], scheduleOpponentMove);
  board.watch(["session"], () => isGameOver() && refreshProgress());
  board.watch(["session", "mode"], renderControls);
  board.watch(["session", "progress"], renderRating);
  board.watch(["mode"], clearHint);
  view.watch(["frames", "ply"], renderControls);
  view.watch(["frames", "ply"], clearHint);
  view.watch(["game"], renderCosts);
  onClick("hint", showHint);
  onClick("undo", () => sendCommand("undo"));
  onClick("resign", () => sendCommand("resign"));
}
