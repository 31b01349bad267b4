// The choice between the layouts of `layout.css`.

import { getElement } from "./dom.js";
import { getFrame, isDetached, view } from "./state.js";

/** The inputs of the last choice. Measuring forces a layout, so it runs only when they change. */
let layoutKey = "";
let gameSize = "";

/** With a review, move one column of panels below the field if that makes the field larger. */
function selectLayout() {
  const { rows } = getFrame();
  const isReviewed = Boolean(view.review) && !isDetached();
  const { classList } = getElement("game");
  const key = `${[isReviewed, rows.length, rows[0].length, gameSize]}`;
  if (key === layoutKey) return;
  layoutKey = key;
  classList.toggle("reviewed", isReviewed);
  const [widthBeside, widthAbove] = [false, true].map((isWide) => {
    classList.toggle("wide", isWide);
    return getElement("tiles").getBoundingClientRect().width;
  });
  classList.toggle("wide", widthAbove > widthBeside);
}

export function mountLayout() {
  view.watch(["review", "frames"], selectLayout);
  new ResizeObserver(([{ contentRect }]) => {
    gameSize = `${contentRect.width} ${contentRect.height}`;
    requestAnimationFrame(selectLayout);
  }).observe(getElement("game"));
}
