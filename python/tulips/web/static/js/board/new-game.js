// The dialog for a new game: its opponent, side, length, field and starting gold.

import { createHtml, getControl, getElement, onClick } from "../shared/dom.js";
import { formatCount, formatInteger } from "../shared/format.js";
import { getFrame, getSideAfter, SIDES, view } from "../shared/state.js";
import { getDialog, submitDialog } from "./dialogs.js";
import { board, sendCommand } from "./state.js";
import { getBranch } from "./variations.js";

const SHORT_GAME_TURNS = 30;
const MIN_FIELD_SIZE = 8;
const MAX_FIELD_SIZE = 16;

const form = /** @type {HTMLFormElement} */ (getElement("new-form"));
/** Whether the game starts from the displayed position. */
let isFork = false;

/** @param {string} name */
const getRadios = (name) => /** @type {RadioNodeList} */ (form.elements.namedItem(name));

function renderDetails() {
  const selected = [getRadios("opponent").value, getRadios("gold").value];
  for (const detail of form.querySelectorAll("[data-for]")) {
    const isHidden = !selected.includes(detail.getAttribute("data-for") ?? "");
    detail.toggleAttribute("hidden", isHidden);
    for (const input of detail.querySelectorAll("input")) input.disabled = isHidden;
  }
  getControl("side-choice").disabled = selected.includes("person");
  const level = getControl("level").valueAsNumber;
  const levelElo = formatInteger(board.config.levelElos[level - 1]);
  getElement("level-text").textContent = `Level ${level} · Elo ${levelElo}`;
}

function renderSuggestion() {
  const { rating, ratedGameCount, suggestedElo } = board.progress;
  const basis =
    rating === null
      ? "which a beginner can beat"
      : `to match your rating from ${formatCount(ratedGameCount, "game")}`;
  getElement("suggestion").textContent =
    `The computer at Elo ${formatInteger(suggestedElo)}, ${basis}.`;
}

/** Return the name of the person's opponent in the open game, if there is one. */
function getOpponentName() {
  const { humanSide, players } = view.game;
  return humanSide && players[SIDES.indexOf(getSideAfter(humanSide, 1))];
}

/** @param {boolean} fromPosition Whether to start from the displayed position. */
export function openNewGameDialog(fromPosition) {
  isFork = fromPosition;
  const [, kind, strength] = getOpponentName()?.match(/^bot:(level|elo)=(\d+)$/) ?? [];
  if (kind) getControl(kind).value = strength;
  getRadios("side").value = isFork ? getFrame().side : (view.game.humanSide ?? "tulips");
  const { frames } = view.game;
  if (frames.length > 1) getRadios("length").value = `${frames[0].turnsLeft}`;
  getElement("new-title").textContent = isFork ? "Play from here" : "New game";
  Object.assign(getControl("start-choice"), { hidden: isFork, disabled: isFork });
  renderDetails();
  getDialog("new-dialog").showModal();
}

function readOpponent() {
  const kind = getRadios("opponent").value;
  if (kind === "person") return null;
  if (kind === "command") return board.config.opponent;
  if (kind === "suggested") return `bot:elo=${board.progress.suggestedElo}`;
  return `bot:${kind}=${getControl(kind).valueAsNumber}`;
}

function readGold() {
  const kind = getRadios("gold").value;
  if (kind === "custom") return SIDES.map((side) => getControl(`${side}-gold`).valueAsNumber);
  return kind === "fair" ? kind : null;
}

function startGame() {
  const seats = { opponent: readOpponent(), side: getRadios("side").value };
  if (isFork) return sendCommand("fork", { ...seats, ...getBranch(view.frames, view.ply) });
  return sendCommand("start", {
    ...seats,
    turns: Number(getRadios("length").value),
    seed: getControl("seed").value.trim() || null,
    width: Number(getControl("width").value) || null,
    height: Number(getControl("height").value) || null,
    gold: readGold(),
  });
}

/** Restart the open game as a short one. */
export function startShortGame() {
  const { humanSide: side, seed } = view.game;
  return sendCommand("start", { opponent: getOpponentName(), side, seed, turns: SHORT_GAME_TURNS });
}

export function mountNewGame() {
  const { opponent, levelElos, topElo } = board.config;
  getElement("command-choice").hidden = !opponent;
  getElement("command-name").textContent = opponent;
  if (opponent) getRadios("opponent").value = "command";
  getControl("level").max = `${levelElos.length}`;
  getControl("elo").max = `${topElo}`;
  getElement("elo-text").textContent = `from 0, random play, to ${formatInteger(topElo)}`;
  for (let size = MIN_FIELD_SIZE; size <= MAX_FIELD_SIZE; size++) {
    for (const id of ["width", "height"])
      getElement(id).append(createHtml("option", {}, `${size}`));
  }
  board.watch(["progress"], renderSuggestion);
  form.addEventListener("input", renderDetails);
  form.addEventListener("submit", () => submitDialog("new-dialog", startGame));
  onClick("new-game", () => openNewGameDialog(false));
  onClick("next-game", () => openNewGameDialog(false));
  onClick("fork", () => openNewGameDialog(true));
}
