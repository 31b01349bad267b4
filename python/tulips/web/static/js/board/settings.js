// Settings, which the server stores so that they survive a restart on another port.

import { onClick } from "../shared/dom.js";
import { view } from "../shared/state.js";
import { request } from "./server.js";
import { board } from "./state.js";

/** @param {string} name @param {string | boolean} value */
const saveSetting = (name, value) => request("record_setting", { name, value });

function toggleTheme() {
  const { dataset } = document.documentElement;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
  return saveSetting("theme", dataset.theme);
}

export function mountSettings() {
  const { showStars = false, theme } = board.progress.settings;
  if (theme) document.documentElement.dataset.theme = theme;
  view.set({ showStars });
  onClick("theme", toggleTheme);
  onClick("stars", () => saveSetting("showStars", view.showStars));
}
