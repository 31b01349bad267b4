// The players with their gold, and the details of the displayed turn.

/** @import { Span, Turn } from "./types.js" */
import { getControl, getElement, mountCopyButton } from "./dom.js";
import { capitalize, describeOutcome, formatInteger, formatSide } from "./format.js";
import { createTileSpan, renderSpans } from "./spans.js";
import { getFrame, getParticipants, isGameOver, SIDES, view } from "./state.js";

function renderPlayers() {
  const { gold, side: sideToMove, outcome } = getFrame();
  const { players, displayNames } = getParticipants();
  SIDES.forEach((side, seat) => {
    const [, nameElement, goldElement] = getElement(side).children;
    Object.assign(nameElement, { textContent: displayNames[seat], title: players[seat] });
    goldElement.textContent = formatInteger(gold[seat]);
    getElement(side).classList.toggle("to-move", side === sideToMove && !outcome);
  });
}

/** @param {Turn | null} turn @returns {Span[]} */
function describeTurn(turn) {
  if (!turn) return [{ text: "The starting position." }];
  const { players, displayNames, humanSide } = getParticipants();
  const { termination, cause } = view.game.outcome;
  const seat = SIDES.indexOf(turn.side);
  const subject = formatSide(turn.side);
  const verbSuffix = humanSide && turn.side !== humanSide ? "s" : "";
  // A built-in opponent's response time is of no interest to the person who plays it.
  const isTimed = turn.ms >= 0.05 && players[seat] === displayNames[seat];
  const bound = !turn.move && termination === "NO_ANSWER" ? "over " : "";
  const time = isTimed ? ` (${bound}${turn.ms.toFixed(1)} ms)` : "";
  if (!turn.move) return [{ text: `${subject} forfeit${verbSuffix}: ${cause}${time}` }];
  const cost = turn.cost ? ` for ${formatInteger(turn.cost)}` : "";
  const harvest = turn.earned
    ? ` and harvest${verbSuffix} ${turn.harvestedTiles?.length} flowers for ${formatInteger(turn.earned)}`
    : "";
  const verb = `${subject} plant${verbSuffix} `;
  return [{ text: verb }, createTileSpan(turn.move), { text: `${cost}${harvest}${time}` }];
}

function renderTurn() {
  const { turn } = getFrame();
  renderSpans("turn-text", describeTurn(turn));
  // These stay visible throughout a game that has any, so that the layout does not shift.
  for (const id of /** @type {const} */ (["comment", "stderr"])) {
    getElement(id).textContent = turn?.[id] ?? "";
    getElement(id).hidden = !view.game.frames.some((frame) => frame.turn?.[id]);
  }
  // An error message is usually at the end.
  if (turn?.stderr) getElement("stderr").scrollTop = getElement("stderr").scrollHeight;
  getControl("copy-input").disabled = !turn;
  getElement("copy-fallback").hidden = true;
}

function renderGrade() {
  const isGameFrame = getFrame() === view.game.frames[view.ply];
  const grade = (isGameFrame && view.review?.grades[view.ply - 1]) || "";
  const properties = {
    className: `grade ${grade}`,
    textContent: capitalize(grade),
    hidden: !grade,
  };
  Object.assign(getElement("turn-grade"), properties);
}

/** Describe whose move it is, or how the game ended. @param {string} [moverText] */
export function describeStatus(moverText) {
  const frame = getFrame();
  const isFinalFrame = isGameOver() && frame === view.game.frames.at(-1);
  const outcome = isFinalFrame ? view.game.outcome : frame.outcome;
  if (outcome) return describeOutcome(outcome, frame);
  const isHumanTurn = frame.side === getParticipants().humanSide;
  const mover = moverText ?? (isHumanTurn ? "Your move" : `${formatSide(frame.side)} to move`);
  return `${mover} · ${frame.turnsLeft === 1 ? "last turn" : `${frame.turnsLeft} turns left`}`;
}

export function mountPlayers() {
  view.watch(["game", "frames", "ply", "exercise"], renderPlayers);
  view.watch(["game", "frames", "ply"], renderTurn);
  view.watch(["review", "frames", "ply"], renderGrade);
  mountCopyButton("copy-input", () => getFrame().turn?.input ?? "");
  mountCopyButton("copy-notation", () => getFrame().notation);
}
