// The move list: the game in two columns, with each variation below the move that it replaces.
// Rows are cached, because rebuilding the list of a whole game would delay the response to a click.

/** @import { Frame } from "./types.js" */
import { createHtml, getElement, scrollToItem } from "./dom.js";
import {
  describeOutcome,
  formatCompact,
  formatInteger,
  formatPly,
  GRADE_SYMBOLS,
} from "./format.js";
import { getBranchPly, getFrame, isGameOver, seek, view } from "./state.js";

/** Keyed by a game row's last frame, or by a variation. @type {WeakMap<Frame | Frame[], HTMLElement>} */
const rowCache = new WeakMap();

/** @param {Frame[]} frames @param {number} ply @param {() => void} onclick */
function createMoveButton(frames, ply, onclick) {
  const { turn } = frames[ply];
  const button = createHtml(
    "button",
    { className: `move ${turn?.side}`, value: `${ply}`, tabIndex: -1, onclick },
    createHtml("span", {}, turn?.move?.join(", ") ?? "forfeit"),
  );
  if (turn?.earned) {
    const title = formatInteger(turn.earned);
    button.append(createHtml("b", { title }, `+${formatCompact(turn.earned)}`));
  }
  return button;
}

/** @param {number[]} plies */
function createGameRow(plies) {
  const buttons = plies.map((ply) =>
    createMoveButton(view.game.frames, ply, () => seek(ply, view.game.frames)),
  );
  const number = createHtml("span", { className: "ply" }, `${plies[0]}`);
  return createHtml("div", { className: "pair" }, number, ...buttons);
}

/** @param {Frame[]} frames */
function createVariationRow(frames) {
  const firstPly = getBranchPly(frames) + 1;
  function removeVariation() {
    if (view.frames === frames) seek(firstPly - 1, view.game.frames);
    view.set({ variations: view.variations.filter((variation) => variation !== frames) });
  }
  const ariaLabel = `Variation at ${formatPly(firstPly)}`;
  const onclick = () => seek(firstPly, frames);
  const plies = [...frames.keys()].slice(firstPly);
  return createHtml(
    "div",
    { className: "variation" },
    createHtml("button", { className: "ply", ariaLabel, onclick }, `${firstPly}`),
    ...plies.map((ply) => createMoveButton(frames, ply, () => seek(ply, frames))),
    createHtml(
      "button",
      { className: "remove", ariaLabel: "Remove this variation", onclick: removeVariation },
      "×",
    ),
  );
}

/** @param {Frame | Frame[]} key @param {() => HTMLElement} createRow */
function getCachedRow(key, createRow) {
  const row = rowCache.get(key) ?? createRow();
  rowCache.set(key, row);
  return row;
}

/** @param {Frame[]} variation */
const getVariationRow = (variation) => getCachedRow(variation, () => createVariationRow(variation));

function listRows() {
  const { frames } = view.game;
  const rows = [];
  let remaining = view.variations;
  for (let ply = 1; ply < frames.length; ply++) {
    const isDaisies = frames[ply].turn?.side === "daisies";
    if (!isDaisies && ply < frames.length - 1) continue;
    const plies = isDaisies && ply > 1 ? [ply - 1, ply] : [ply];
    rows.push(getCachedRow(frames[ply], () => createGameRow(plies)));
    rows.push(...remaining.filter((line) => getBranchPly(line) < ply).map(getVariationRow));
    remaining = remaining.filter((line) => getBranchPly(line) >= ply);
  }
  return [...rows, ...remaining.map(getVariationRow)];
}

function renderList() {
  const list = getElement("moves");
  const rows = new Set(listRows());
  for (const row of list.querySelectorAll("div")) if (!rows.has(row)) row.remove();
  [...rows].forEach((row, index) => {
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
}

function renderSeedAndResult() {
  const { outcome, frames, seed } = view.game;
  getElement("game-seed").textContent = seed && `seed ${seed}`;
  const textContent = describeOutcome(outcome, frames[frames.length - 1]);
  Object.assign(getElement("result"), { textContent, hidden: !isGameOver() });
}

/** Annotate only the moves that the review lists. */
function renderAnnotations() {
  const { mistakes = [], finds = [] } = view.review ?? {};
  const grades = new Map([...mistakes, ...finds].map(({ ply, grade }) => [`${ply}`, grade]));
  for (const label of getElement("moves").querySelectorAll(".pair .move span")) {
    const grade = grades.get(label.parentElement?.getAttribute("value") ?? "");
    if (label.className === (grade ?? "")) continue;
    label.className = grade ?? "";
    label.setAttribute("data-symbol", grade ? GRADE_SYMBOLS[grade] : "");
  }
}

function markCurrentMove() {
  const list = getElement("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const isGameFrame = getFrame() === view.game.frames[view.ply];
  const container = isGameFrame ? list : rowCache.get(view.frames);
  const button = container?.querySelector(
    `${isGameFrame ? ".pair " : ""}.move[value="${view.ply}"]`,
  );
  button?.setAttribute("aria-current", "true");
  if (button instanceof HTMLElement) scrollToItem(list, button);
  else if (!view.ply) list.scrollTop = 0;
}

export function mountMoves() {
  view.watch(["game"], () => {
    renderSeedAndResult();
    // An undo can change the branch ply of a variation.
    for (const variation of view.variations) rowCache.delete(variation);
  });
  view.watch(["game", "variations"], renderList);
  view.watch(["review"], renderAnnotations);
  view.watch(["game", "variations", "frames", "ply"], markCurrentMove);
  new ResizeObserver(markCurrentMove).observe(getElement("moves"));
}
