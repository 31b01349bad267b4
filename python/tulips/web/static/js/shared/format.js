// Numbers, tiles and results as text.

/** @import { Frame, Grade, Move, Outcome, Side } from "./types.js" */
import { getParticipants, SIDES } from "./state.js";

/** @type {Record<string, string>} */
export const TILE_NAMES = { S: "soil", G: "grass", R: "rocks", T: "tulip", D: "daisy" };

/** The annotation symbols of chess. Only praised moves show "!". @type {Record<Grade, string>} */
export const GRADE_SYMBOLS = {
  best: "!",
  good: "!",
  inaccuracy: "?!",
  mistake: "?",
  blunder: "??",
};

const INTEGER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const COMPACT_FORMAT = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {number} value */
export const formatInteger = (value) => INTEGER_FORMAT.format(value);

/** Format `value` in at most four characters, such as "196K". @param {number} value */
export const formatCompact = (value) => COMPACT_FORMAT.format(value);

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Move} move */
export const formatTile = (move) => `(${move.join(", ")})`;

/** @param {Side} side */
export const getFlowerLetter = (side) => side[0].toUpperCase();

/** @param {number} count @param {string} noun */
export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} lead In gold. */
export function formatLead(lead) {
  const magnitude = Math.round(Math.abs(lead));
  return magnitude ? `${lead < 0 ? "−" : "+"}${formatCompact(magnitude)}` : "0";
}

/** Format `winChance`. Only a proven result reads 0% or 100%. @param {number} winChance */
export function formatWinChance(winChance, isProven = winChance === 0 || winChance === 1) {
  const percent = Math.round(100 * winChance);
  return `${isProven ? percent : Math.min(Math.max(percent, 1), 99)}%`;
}

/** @param {number} winChance @param {number} lead */
export const formatEvaluation = (winChance, lead) =>
  `${formatWinChance(winChance)} · ${formatLead(lead)} gold`;

/** Return "Ply 7" between bots, as the commands do, and "Move 7" for a person. @param {number} ply */
export const formatPly = (ply) => `${getParticipants().humanSide ? "Move" : "Ply"} ${ply}`;

/** Return "You", "Opponent", "Tulips" or "Daisies". @param {Side} side */
export function formatSide(side) {
  const { humanSide } = getParticipants();
  if (!humanSide) return capitalize(side);
  return side === humanSide ? "You" : "Opponent";
}

/** Describe how a game ended in `frame`. @param {Outcome} outcome @param {Frame} frame */
export function describeOutcome({ winner, termination, text }, { gold }) {
  const { humanSide } = getParticipants();
  if (!humanSide) return capitalize(text);
  const seat = SIDES.indexOf(humanSide);
  const loser = winner === humanSide ? "Your opponent" : "You";
  switch (termination) {
    case "LAST_TURN":
      return `Final gold: you ${formatInteger(gold[seat])}, opponent ${formatInteger(gold[1 - seat])}`;
    case "NO_AFFORDABLE_TILE":
      return `${loser} could not pay for any tile`;
    case "RESIGNED":
      return `${loser} resigned`;
    default:
      return capitalize(text);
  }
}
