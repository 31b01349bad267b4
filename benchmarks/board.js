// Runs in the board's page before its own script, and measures the latency of each click.

/** @type {Record<string, number[]>} */
const timings = {};
let lastClickTime = 0;

/**
 * Record, under `name`, the time from each click to the first frame that shows a change in `id`.
 * @param {string} name
 * @param {string} id
 */
function observeLatency(name, id) {
  let recordedClickTime = 0;
  timings[name] = [];
  const element = /** @type {Element} */ (document.getElementById(id));
  new MutationObserver(() => {
    if (recordedClickTime === lastClickTime || !element.hasChildNodes()) return;
    const startTime = lastClickTime;
    recordedClickTime = startTime;
    // A task that is queued from an animation frame runs after that frame is painted.
    const recordLatency = () => timings[name].push(performance.now() - startTime);
    requestAnimationFrame(() => setTimeout(recordLatency));
  }).observe(element, { childList: true });
}

addEventListener("pointerup", ({ timeStamp }) => (lastClickTime = timeStamp), true);
addEventListener("DOMContentLoaded", () => {
  observeLatency("flower", "turn-marks");
  observeLatency("position", "ply");
  observeLatency("analysis", "node-count");
});
Object.assign(window, { timings });
