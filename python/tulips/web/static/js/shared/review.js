// The review: its summary, its list of mistakes and finds, and the selected one on the field.

/** @import { Attempt, Judgement, Move, Selection, Span } from "./types.js" */
import {
  createHtml,
  getControl,
  getElement,
  mountButtonGroup,
  onClick,
  scrollToItem,
} from "./dom.js";
import {
  capitalize,
  formatEvaluation,
  formatPly,
  formatSide,
  formatTile,
  GRADE_SYMBOLS,
  getFlowerLetter,
} from "./format.js";
import { createCross, createLineMarks, createOutline, createTileIcon } from "./marks.js";
import { createTileSpan, renderSpans } from "./spans.js";
import { SIDES, view } from "./state.js";

/** The side whose moves are listed, or "" for both. */
let sideFilter = "";
/** The JSON of the rendered list, which is rebuilt only on a change so that no click is lost. */
let renderedJson = "";

/** Show the position before the move of `judgement`. @param {Judgement} judgement @param {string} tab */
export function selectJudgement(judgement, tab) {
  const selection = { judgement, tab };
  view.set({ frames: view.game.frames, ply: judgement.ply - 1, selection, cursor: null });
  getElement("stage").scrollIntoView({ block: "nearest" });
}

/** Keep the moves of the selected side, and the turning point. @param {Judgement[]} judgements */
const filterBySide = (judgements = []) =>
  judgements.filter(
    ({ side, ply }) => !sideFilter || side === sideFilter || ply === view.review?.turningPoint,
  );

/** Select the mistake `offset` rows from the selected one, in the same tab. @param {number} offset */
function selectAdjacentMistake(offset) {
  const mistakes = filterBySide(view.review?.mistakes);
  const index = mistakes.findIndex(({ ply }) => ply === view.selection?.judgement.ply);
  const mistake = mistakes.at(index < 0 ? 0 : (index + offset) % mistakes.length);
  if (mistake) selectJudgement(mistake, view.selection?.tab === "retry" ? "retry" : "better");
}

/** @param {Judgement} judgement */
function createListItem(judgement) {
  const { ply, side, move, grade, isGood, betterMove, title, repeatCount } = judgement;
  const details = [
    `${formatPly(ply)}${move ? `: ${formatTile(move)}` : ""}`,
    repeatCount > 1 && `${repeatCount} times`,
  ];
  const answer = betterMove && !isGood ? ` · better ${formatTile(betterMove)}` : "";
  const isTurningPoint = ply === view.review?.turningPoint;
  const onclick = () => selectJudgement(judgement, isGood ? "played" : "better");
  return createHtml(
    "button",
    { className: "judgement", value: `${ply}`, onclick },
    createTileIcon(getFlowerLetter(side)),
    createHtml("span", {}, isTurningPoint ? createHtml("b", {}, "Turning point: ") : "", title),
    createHtml("b", { className: `grade ${grade}` }, isGood ? "Well found" : capitalize(grade)),
    createHtml(
      "small",
      {},
      details.filter(Boolean).join(" · "),
      createHtml("span", { className: "answer" }, answer),
    ),
  );
}

function renderReview() {
  const { review } = view;
  getElement("review").hidden = !review;
  if (!review) return;
  const isDone = review.progress === 1;
  const [mistakes, finds] = [review.mistakes, review.finds].map(filterBySide);
  Object.assign(getElement("review-progress"), { value: review.progress, hidden: isDone });
  getControl("next-mistake").disabled = !mistakes.length;
  for (const side of SIDES) {
    const accuracy = review.accuracy[side];
    const text = typeof accuracy === "number" ? ` ${Math.round(accuracy)}%` : "";
    getElement(`${side}-accuracy`).replaceChildren(formatSide(side), createHtml("b", {}, text));
  }
  const json = JSON.stringify([mistakes, finds, review.summary, review.turningPoint, isDone]);
  if (json === renderedJson) return;
  renderedJson = json;
  renderSpans("summary", review.summary);
  const placeholder = createHtml(
    "p",
    { className: "muted" },
    isDone ? "No mistakes found." : "Reviewing…",
  );
  getElement("judgements").replaceChildren(
    ...(mistakes.length ? mistakes.map(createListItem) : [placeholder]),
    ...finds.map(createListItem),
  );
  markSelectedItem();
}

function markSelectedItem() {
  const list = getElement("judgements");
  list.classList.toggle("retrying", view.selection?.tab === "retry");
  for (const button of list.querySelectorAll("button")) {
    const isSelected = Number(button.value) === view.selection?.judgement.ply;
    button.ariaCurrent = String(isSelected);
    if (isSelected) scrollToItem(list, button);
  }
}

/** @param {Selection} selection */
function createSelectionMarks({ judgement, tab, attempt, isSolved }) {
  const { ply, side, move, isGood, betterMove, betterLine, playedLine } = judgement;
  if (view.ply !== ply - 1) return [];
  const outline = move ? [createOutline(move, isGood ? "accepted" : "rejected")] : [];
  const cross = move ? [createCross(move)] : [];
  if (tab === "retry" && !isSolved) {
    return [...outline, ...cross, ...(attempt ? [createOutline(attempt.move, "rejected")] : [])];
  }
  const tiles = judgement.tiles.map((tile) => createOutline(tile, "involved"));
  if (tab === "played") return [...tiles, ...outline, ...createLineMarks(playedLine, side)];
  const better = betterMove ? [createOutline(betterMove, "suggested")] : [];
  return [...tiles, ...outline, ...cross, ...better, ...createLineMarks(betterLine, side)];
}

/** @param {Selection} selection @returns {Span[]} */
function describeSelection({ judgement, tab, attempt }) {
  if (tab !== "retry") return judgement.explanation;
  const owner = judgement.side === view.game.humanSide ? "" : ` for the ${judgement.side}`;
  return attempt?.spans ?? [{ text: `Find a better move${owner}, and plant it on the field.` }];
}

/** @param {Selection} selection */
function renderSelection(selection) {
  const { judgement, tab, isSolved } = selection;
  const { grade, isGood, winChance, lead, bestWinChance, bestLead } = judgement;
  getElement("selection").classList.toggle("solved", Boolean(isSolved || isGood));
  getElement("selection").classList.toggle("find", isGood);
  getElement("selection-evaluation").hidden = tab === "retry";
  Object.assign(getElement("played-evaluation"), {
    className: grade,
    textContent: `${GRADE_SYMBOLS[grade]} ${formatEvaluation(winChance, lead)}`,
  });
  getElement("best-evaluation").textContent = formatEvaluation(bestWinChance, bestLead);
  renderSpans("selection-text", describeSelection(selection));
}

/** Return the feedback on `move` in a retry or a puzzle. @param {Move} move @param {boolean} isGood @param {Span[]} reason @returns {Attempt} */
export function createAttempt(move, isGood, reason) {
  const spans = isGood
    ? [{ text: "Yes, " }, createTileSpan(move), { text: " is right. " }, ...reason]
    : [{ text: "Not " }, createTileSpan(move), { text: ". " }, ...reason, { text: " Try again." }];
  return { move, isGood, spans };
}

export function mountReview() {
  const setPressedSide = mountButtonGroup("review-sides", setSideFilter);
  /** @param {string} side */
  function setSideFilter(side) {
    sideFilter = side;
    setPressedSide(side);
    renderReview();
  }
  const setPressedTab = mountButtonGroup("selection-tabs", (tab) => {
    if (view.selection) selectJudgement(view.selection.judgement, tab);
  });
  onClick("next-mistake", ({ shiftKey }) => selectAdjacentMistake(shiftKey ? -1 : 1));
  const onclick = () => selectAdjacentMistake(1);
  getElement("selection-tabs").append(
    createHtml("button", { title: "Next mistake (M)", onclick }, "Next"),
  );
  view.watch(["game"], () => setSideFilter(view.game.humanSide ?? ""));
  view.watch(["review"], renderReview);
  view.watch(["selection", "ply"], () => {
    const { selection } = view;
    getElement("selection").hidden = !selection;
    getElement("selection-marks").replaceChildren(
      ...(selection ? createSelectionMarks(selection) : []),
    );
    if (selection) renderSelection(selection);
    setPressedTab(selection?.tab ?? "");
  });
  view.watch(["selection"], markSelectedItem);
}
