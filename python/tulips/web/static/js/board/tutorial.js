// The tutorial. `tutorial.py` defines the lessons and checks each move.

/** @import { Move } from "../shared/types.js" */
/** @import { LessonState } from "./types.js" */
import { createHtml, getElement, onClick } from "../shared/dom.js";
import { createCross } from "../shared/marks.js";
import { view } from "../shared/state.js";
import { openNewGameDialog } from "./new-game.js";
import { showMoveAndReply, showSuggestion, startExercise } from "./practice.js";
import { request } from "./server.js";
import { board, refreshProgress } from "./state.js";

let lessonIndex = 0;
/** The person's accepted moves in this lesson. @type {Move[]} */
let acceptedMoves = [];
/** @type {Move[]} */
let solutions = [];

const isLastLesson = () => lessonIndex === board.config.lessons.length - 1;

/** Return the lesson's state after `moves`, or null if the view changes meanwhile. @param {Move[]} moves */
async function requestLessonState(moves) {
  const { frames } = view;
  /** @type {LessonState} */
  const state = await request("play_lesson", { lesson_index: lessonIndex, moves });
  return board.mode === "tutorial" && view.frames === frames ? state : null;
}

/** @param {LessonState} state */
function renderLesson(state) {
  solutions = state.solutions;
  const isComplete = !solutions.length;
  getElement("lesson-title").textContent = board.config.lessons[lessonIndex].title;
  getElement("lesson-text").textContent = state.text;
  getElement("lesson-feedback").textContent = state.failureText;
  getElement("tutorial").classList.toggle("solved", isComplete);
  getElement("lesson-solution").hidden = isComplete;
  const textContent = isLastLesson() ? "Play a game" : "Next lesson";
  Object.assign(getElement("next-lesson"), { textContent, hidden: !isComplete });
  renderLessonList();
}

function renderLessonList() {
  const buttons = board.config.lessons.map(({ key, title }, index) => {
    const isComplete = board.progress.completedLessons.includes(key);
    const ariaPressed = String(index === lessonIndex);
    const properties = { title, ariaLabel: title, ariaPressed, onclick: () => startLesson(index) };
    return createHtml("button", properties, `${index + 1}${isComplete ? " ✓" : ""}`);
  });
  getElement("lessons").replaceChildren(...buttons);
}

/** @param {number} index */
async function startLesson(index) {
  lessonIndex = index;
  acceptedMoves = [];
  solutions = [];
  /** @type {LessonState} */
  const state = await request("play_lesson", { lesson_index: index, moves: [] });
  if (board.mode !== "tutorial" || lessonIndex !== index) return;
  startExercise(state.frames, "tulips", true);
  renderLesson(state);
}

/** @param {Move} move */
export async function playLessonMove(move) {
  const state = solutions.length && (await requestLessonState([...acceptedMoves, move]));
  if (!state) return;
  if (state.failureText) {
    getElement("hint-marks").replaceChildren(createCross(move));
    return renderLesson(state);
  }
  acceptedMoves.push(move);
  const { key } = board.config.lessons[lessonIndex];
  await showMoveAndReply(state.frames);
  if (view.frames === state.frames) renderLesson(state);
  if (state.solutions.length || board.progress.completedLessons.includes(key)) return;
  await request("record_lesson", { lesson: key });
  await refreshProgress();
}

function startFirstIncompleteLesson() {
  const { completedLessons } = board.progress;
  const index = board.config.lessons.findIndex(({ key }) => !completedLessons.includes(key));
  return startLesson(Math.max(index, 0));
}

export function mountTutorial() {
  board.watch(["mode"], () => board.mode === "tutorial" && startFirstIncompleteLesson());
  board.watch(["progress"], renderLessonList);
  onClick("lesson-solution", (event) => showSuggestion(solutions, [], event));
  onClick("next-lesson", () =>
    isLastLesson() ? openNewGameDialog(false) : startLesson(lessonIndex + 1),
  );
}
