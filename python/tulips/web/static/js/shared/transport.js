// Stepping and automatic playback through the displayed line.

import { getControl, getElement, onClick } from "./dom.js";
import { seek, view } from "./state.js";

const getLastPly = () => view.frames.length - 1;
let playbackTimer = 0;

function pausePlayback() {
  clearTimeout(playbackTimer);
  playbackTimer = 0;
  getElement("autoplay").ariaPressed = "false";
}

/** Seek to `ply`, which pauses playback, and then schedule the next ply. @param {number} ply */
function playFrom(ply) {
  seek(ply);
  if (ply >= getLastPly()) return;
  playbackTimer = setTimeout(() => playFrom(ply + 1), 1000 / Number(getControl("speed").value));
  getElement("autoplay").ariaPressed = "true";
}

export function mountTransport() {
  const slider = getControl("ply-slider");
  onClick("first", () => seek(0));
  onClick("back", ({ shiftKey }) => seek(view.ply - (shiftKey ? 10 : 1)));
  onClick("forward", ({ shiftKey }) => seek(view.ply + (shiftKey ? 10 : 1)));
  onClick("last", () => seek(getLastPly()));
  onClick("autoplay", () => {
    if (playbackTimer) pausePlayback();
    else playFrom(view.ply < getLastPly() ? view.ply + 1 : 0);
  });
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  view.watch(["frames", "ply"], () => {
    pausePlayback();
    Object.assign(slider, { max: getLastPly(), value: view.ply });
    getElement("ply").textContent = `${view.ply} / ${getLastPly()}`;
  });
}
