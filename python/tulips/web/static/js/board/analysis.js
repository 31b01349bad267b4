// The engine's best moves in the displayed position, as discs on the field and as lines.

/** @import { Candidate } from "./types.js" */
import { createHtml, getControl, getElement, onClick } from "../shared/dom.js";
import { formatCompact, formatLead, formatSide, formatWinChance } from "../shared/format.js";
import { createDisc, createLineMarks } from "../shared/marks.js";
import { selectJudgement } from "../shared/review.js";
import { getFrame, getSideAfter, groupFights, isSameMove, view } from "../shared/state.js";
import { createStore } from "../shared/store.js";
import { subscribe } from "./server.js";
import { board } from "./state.js";
import { playVariation } from "./variations.js";

const CANDIDATE_COUNT = 5;
const MAX_LINE_LENGTH = 8;
/** A candidate within both of these margins of the best is drawn as good. */
const GOOD_WIN_CHANCE_MARGIN = 0.05;
const GOOD_LEAD_MARGIN = 10;

const analysis = createStore({
  /** The position to which `candidates` belong. */
  notation: "",
  candidates: /** @type {Candidate[]} */ ([]),
  nodeCount: 0,
  /** Whether the search has ended by itself, with a proof or at its depth limit. */
  isDone: false,
  hoveredIndex: -1,
});

let search = { notation: "", cancel: () => {} };

/** Start or cancel the search for the displayed position. A retry hides the engine's moves. */
function syncAnalysis() {
  const { outcome, notation: displayedNotation, side } = getFrame();
  const isVisible = board.mode === "analyse" && view.selection?.tab !== "retry" && !outcome;
  const notation = isVisible ? displayedNotation : "";
  const requested = board.isEngineOn ? notation : "";
  getElement("engine-toggle").textContent = requested ? "Stop" : "Start";
  getElement("engine-toggle").classList.toggle("primary", !requested);
  getElement("engine").classList.toggle("running", Boolean(requested));
  getElement("engine-legend").textContent =
    `${formatSide(side)}: win chance, lead in gold, and line`;
  for (const id of ["fork", "engine-toggle"]) getControl(id).disabled = Boolean(outcome);
  if (notation !== analysis.notation) analysis.set({ notation, candidates: [], nodeCount: 0 });
  if (requested === search.notation) return;
  search.cancel();
  const parameters = { notation, top: CANDIDATE_COUNT };
  const cancel = requested ? subscribe("analyse", parameters, analysis.set) : () => {};
  search = { notation: requested, cancel };
}

function toggleEngine() {
  const isEngineOn = !search.notation;
  if (view.selection?.tab === "retry" && !view.selection.isSolved) {
    selectJudgement(view.selection.judgement, "better");
  } else if (view.selection?.isSolved) {
    view.set({ selection: null });
  }
  board.set({ isEngineOn });
}

/** Create a row once. Reports change only its text, so that no click is lost. @param {number} index */
function createCandidateRow(index) {
  const buttons = Array.from({ length: MAX_LINE_LENGTH }, (_, groupIndex) => {
    function onclick() {
      const { line } = analysis.candidates[index];
      playVariation(line.slice(0, groupIndex ? groupFights(line)[groupIndex].end + 1 : 1));
    }
    return createHtml("button", { onclick, tabIndex: groupIndex ? -1 : 0 });
  });
  const cells = [
    createHtml("b", {}),
    createHtml("b", { className: "lead" }),
    createHtml("span", {}, ...buttons),
  ];
  const row = createHtml("div", { className: "candidate" }, ...cells);
  row.addEventListener("pointerenter", () => analysis.set({ hoveredIndex: index }));
  row.addEventListener("pointerleave", () => analysis.set({ hoveredIndex: -1 }));
  return row;
}

/** @param {Candidate} candidate */
function formatCandidate({ winChance, isProven, lead }) {
  return [formatWinChance(winChance, isProven), formatLead(lead)];
}

function renderCandidateRows() {
  const { candidates, isDone, nodeCount } = analysis;
  const progressText = isDone ? "done" : `${formatCompact(nodeCount)} nodes`;
  getElement("node-count").textContent = candidates.length ? progressText : "";
  [...getElement("candidates").children].forEach((row, index) => {
    const candidate = candidates[index];
    row.toggleAttribute("hidden", !candidate);
    if (!candidate) return;
    const [winChance, lead] = formatCandidate(candidate);
    const title = candidate.isProven ? "Proven" : `${formatCompact(candidate.visits)} visits`;
    Object.assign(row.children[0], { textContent: winChance, title });
    row.children[1].textContent = lead;
    const groups = groupFights(candidate.line);
    row.querySelectorAll("button").forEach((button, groupIndex) => {
      button.hidden = groupIndex >= groups.length;
      if (button.hidden) return;
      const { move, start, end } = groups[groupIndex];
      button.className = getSideAfter(getFrame().side, start);
      button.textContent = `${move}${end > start ? ` ×${end - start + 1}` : ""}`;
    });
  });
}

/** Create the hovered candidate's line, or else a disc for each unless a mistake is selected. */
function createCandidateMarks() {
  const { candidates, hoveredIndex } = analysis;
  const hovered =
    candidates[hoveredIndex] ?? candidates.find(({ move }) => isSameMove(move, view.cursor));
  getElement("selection-marks").classList.toggle("concealed", Boolean(hovered));
  if (hovered) return createLineMarks(hovered.line.slice(0, MAX_LINE_LENGTH), getFrame().side);
  if (view.selection) return [];
  const [best] = candidates;
  return candidates.map((candidate, index) => {
    const isGood =
      best.winChance - candidate.winChance < GOOD_WIN_CHANCE_MARGIN &&
      best.lead - candidate.lead < GOOD_LEAD_MARGIN;
    const className = index ? (isGood ? "close" : "distant") : "top";
    return createDisc(candidate.move, formatCandidate(candidate), className);
  });
}

export function mountAnalysis() {
  const renderMarks = () =>
    getElement("candidate-marks").replaceChildren(...createCandidateMarks());
  const rows = Array.from({ length: CANDIDATE_COUNT }, (_, index) => createCandidateRow(index));
  getElement("candidates").append(...rows);
  analysis.watch(["candidates"], renderCandidateRows);
  analysis.watch(["candidates", "hoveredIndex"], renderMarks);
  view.watch(["frames", "ply", "selection"], syncAnalysis);
  view.watch(["cursor", "selection"], renderMarks);
  board.watch(["reconnectCount"], () => Object.assign(search, { notation: "" }));
  board.watch(["mode", "isEngineOn", "reconnectCount"], syncAnalysis);
  onClick("engine-toggle", toggleEngine);
}
