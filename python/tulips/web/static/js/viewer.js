// The entry point of the page that `tulips view` writes.

/** @import { Game, Move, Review } from "./shared/types.js" */
import { checkBrowser, getElement, getLocalStorage } from "./shared/dom.js";
import { mountPanels } from "./shared/panels.js";
import { describeStatus } from "./shared/players.js";
import { createAttempt } from "./shared/review.js";
import { isSameMove, view } from "./shared/state.js";

const STARS_STORAGE_KEY = "tulips.showStars";

/** This page has no engine, so a retry accepts only the review's own move. @param {Move} move */
function retryMove(move) {
  const { selection } = view;
  if (selection?.tab !== "retry") return;
  const { betterMove, explanation } = selection.judgement;
  const isSolved = isSameMove(move, betterMove);
  const reason = isSolved ? explanation : [{ text: "The review chose another move." }];
  view.set({
    selection: { ...selection, isSolved, attempt: createAttempt(move, isSolved, reason) },
  });
}

checkBrowser();
/** @type {{ game: Game, review: Review | null }} */
const { game, review } = JSON.parse(getElement("data").textContent);
const showStars = getLocalStorage()?.getItem(STARS_STORAGE_KEY) === "true";
view.set({ game, review, showStars, frames: game.frames });
mountPanels(retryMove);
view.watch(["ply"], () => getElement("status").replaceChildren(describeStatus()));
view.watch(["showStars"], () => getLocalStorage()?.setItem(STARS_STORAGE_KEY, `${view.showStars}`));
document.body.dataset.mode = "view";
