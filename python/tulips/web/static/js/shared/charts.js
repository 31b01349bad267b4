// Charts by ply: each side's gold, and the win chance with the lead. Dragging over one seeks.

import { createSvg, getElement, getSvgPoint } from "./dom.js";
import { formatCompact, formatLead, formatSide, formatWinChance } from "./format.js";
import { getBranchPly, SIDES, seek, view } from "./state.js";

// The plot area in the charts' user units.
const LEFT = 34;
const RIGHT = 306;
const TOP = 7;

const getLastPly = () => Math.max(1, view.game.frames.length - 1);
/** A resignation is judged as the ply after the last, so `ply` is clamped. @param {number} ply */
const getX = (ply) => LEFT + (RIGHT - LEFT) * Math.min(ply / getLastPly(), 1);

/** Return the chart `id`'s y coordinate as a function of a fraction of its height. @param {string} id */
function createYScale(id) {
  const bottom = Number(getElement(id).getAttribute("viewBox")?.split(" ")[3]) - TOP;
  return (/** @type {number} */ fraction) => bottom - (bottom - TOP) * fraction;
}

/**
 * Scale `gold` to 1 at `maxGold`: linearly up to about `linearRange`, and logarithmically above.
 * @param {number} gold
 * @param {number} maxGold
 * @param {number} linearRange
 */
const compressGold = (gold, maxGold, linearRange) =>
  Math.asinh(gold / linearRange) / Math.asinh(maxGold / linearRange);

/** @param {number} y @param {string} text */
function createTick(y, text) {
  const line = createSvg("line", { x1: LEFT, x2: RIGHT, y1: y, y2: y, class: "grid" });
  return [line, createSvg("text", { x: LEFT - 5, y }, text)];
}

/** @param {(number | null)[]} values By ply. @param {(value: number) => number} getY */
function listPoints(values, getY) {
  return values.flatMap((value, ply) => (value === null ? [] : [[getX(ply), getY(value)]]));
}

/** @param {number[][]} points @param {string} className */
const createLine = (points, className) =>
  createSvg("polyline", { points: points.join(" "), class: className });

/** @param {(fraction: number) => number} scaleY @param {string} className */
const createVerticalLine = (scaleY, className, x = 0) =>
  createSvg("line", { x1: x, x2: x, y1: scaleY(0), y2: scaleY(1), class: className });

function renderGoldChart() {
  const scaleY = createYScale("gold-chart");
  const series = [0, 1].map((seat) => view.game.frames.map(({ gold }) => gold[seat]));
  const maxGold = Math.max(150, ...series.flat());
  const getY = (/** @type {number} */ gold) => scaleY(compressGold(gold, maxGold, 50));
  const ticks = [0, 10 ** Math.floor(Math.log10(maxGold))];
  getElement("gold-chart").replaceChildren(
    ...ticks.flatMap((gold) => createTick(getY(gold), formatCompact(gold))),
    ...series.map((values, seat) => createLine(listPoints(values, getY), SIDES[seat])),
    createVerticalLine(scaleY, "ply-cursor"),
  );
}

/** Return the win chances and leads of the person, or of the tulips in a game between bots. */
function getEvaluations() {
  const side = view.game.humanSide ?? "tulips";
  const { winChances = [], leads = [] } = view.review ?? {};
  if (side === "tulips") return { side, winChances, leads };
  return {
    side,
    winChances: winChances.map((chance) => (chance === null ? null : 1 - chance)),
    leads: leads.map((lead) => lead && -lead),
  };
}

function renderEvaluationChart() {
  getElement("evaluation").hidden = !view.review;
  if (!view.review) return;
  const { mistakes, turningPoint } = view.review;
  const { side, winChances, leads } = getEvaluations();
  const scaleY = createYScale("evaluation-chart");
  const maxLead = Math.max(50, ...leads.map((lead) => Math.abs(lead ?? 0)));
  const getLeadY = (/** @type {number} */ lead) =>
    scaleY((1 + compressGold(lead, maxLead, 10)) / 2);
  const points = listPoints(winChances, scaleY);
  const baseline = [points.at(-1), points[0]].flatMap((point) =>
    point ? [[point[0], scaleY(0.5)]] : [],
  );
  const markers = mistakes.toReversed().flatMap(({ ply, grade }) => {
    const chance = winChances[Math.min(ply, winChances.length - 1)];
    if (typeof chance !== "number") return [];
    const isTurningPoint = ply === turningPoint;
    const className = `${grade} ${isTurningPoint ? "turning-point" : ""}`;
    const attributes = { cx: getX(ply), cy: scaleY(chance), r: isTurningPoint ? 5 : 2.6 };
    return [createSvg("circle", { ...attributes, class: className })];
  });
  getElement("evaluation").className = side;
  getElement("evaluation-side").textContent = formatSide(side);
  getElement("evaluation-chart").replaceChildren(
    ...[0, 0.5, 1].flatMap((chance) => createTick(scaleY(chance), `${100 * chance}%`)),
    ...[-maxLead, 0, maxLead].map((lead) =>
      createSvg("text", { x: RIGHT + 4, y: getLeadY(lead), class: "lead" }, formatLead(lead)),
    ),
    createSvg("polygon", { points: [...points, ...baseline].join(" ") }),
    createLine(points, "win-chance"),
    createLine(listPoints(leads, getLeadY), "lead"),
    ...(turningPoint ? [createVerticalLine(scaleY, "turning-line", getX(turningPoint))] : []),
    ...markers,
    createVerticalLine(scaleY, "ply-cursor"),
  );
}

function renderCursors() {
  const ply = Math.max(0, Math.min(view.ply, getBranchPly(view.frames)));
  for (const cursor of document.querySelectorAll(".ply-cursor")) {
    cursor.setAttribute("transform", `translate(${getX(ply)} 0)`);
  }
  const { winChances, leads } = getEvaluations();
  const [chance, lead] = ply === view.ply ? [winChances[ply], leads[ply]] : [];
  getElement("current-chance").textContent =
    typeof chance === "number" ? formatWinChance(chance) : "";
  getElement("current-lead").textContent = typeof lead === "number" ? formatLead(lead) : "";
}

export function mountCharts() {
  view.watch(["game"], renderGoldChart);
  view.watch(["review"], renderEvaluationChart);
  view.watch(["game", "review", "frames", "ply"], renderCursors);
  for (const chart of [getElement("gold-chart"), getElement("evaluation-chart")]) {
    const seekToPointer = (/** @type {PointerEvent} */ event) => {
      const fraction = (getSvgPoint(chart, event).x - LEFT) / (RIGHT - LEFT);
      if (event.buttons & 1) seek(Math.round(fraction * getLastPly()), view.game.frames);
    };
    chart.addEventListener("pointerdown", seekToPointer);
    chart.addEventListener("pointermove", seekToPointer);
  }
}
