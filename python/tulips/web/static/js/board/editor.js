// The position editor. The server validates each draft.

/** @import { Frame, Move } from "../shared/types.js" */
import { getControl, getElement, mountButtonGroup, onClick } from "../shared/dom.js";
import { getTileAt } from "../shared/pointer.js";
import { getFrame, seek, view } from "../shared/state.js";
import { request } from "./server.js";
import { board, sendCommand } from "./state.js";

let brush = "T";
/** The notation of the position that the editor started from, or "" if it is not in the game. */
let initialNotation = "";
let isValidating = false;
/** The drafts before each edit. A whole brush stroke is one edit. @type {Frame[]} */
let undoStack = [];
let isInStroke = false;

/** @param {string} name */
const readNumber = (name) => getControl(`edit-${name}`).valueAsNumber;

/** Return the draft's frame from the server, or show why it is invalid and return null. */
async function requestDraftFrame() {
  const { rows, gold, side, turnsLeft } = getFrame();
  const costs = [..."SGRT"].map((letter) => getFrame().costs[letter]);
  const parameters = { rows, gold, side, turns_left: turnsLeft, costs };
  /** @type {Frame | Error} */
  const result = await request("validate_position", parameters).catch((error) => error);
  getElement("edit-error").textContent = result instanceof Error ? result.message : "";
  return result instanceof Error ? null : result;
}

/** Validate the latest draft, with one request at a time. */
async function validateDraft() {
  const draft = getFrame();
  isValidating = true;
  const frame = await requestDraftFrame();
  isValidating = false;
  if (board.mode !== "edit") return;
  if (getFrame() !== draft) return validateDraft();
  if (frame) seek(0, [frame]);
}

/** @param {Partial<Frame>} changes */
function setDraft(changes) {
  seek(0, [{ ...getFrame(), harvests: [], turn: null, outcome: null, ...changes }]);
  getControl("edit-undo").disabled = !undoStack.length;
  if (!isValidating) validateDraft();
}

/** @param {Partial<Frame>} changes */
function applyEdit(changes) {
  if (!isInStroke) undoStack.push(getFrame());
  setDraft(changes);
}

function undoEdit() {
  setDraft(undoStack.pop() ?? {});
  fillForm();
}

/** Paint `move` with the brush, and return whether that changed it. @param {Move} move */
export function paintTile([row, col]) {
  const { rows } = getFrame();
  if (rows[row][col] === brush) return false;
  applyEdit({ rows: rows.with(row, [...rows[row]].with(col, brush).join("")) });
  return true;
}

function readForm() {
  if (!(/** @type {HTMLFormElement} */ (getElement("editor")).checkValidity())) return;
  const width = readNumber("width");
  const rows = Array.from({ length: readNumber("height") }, (_, row) =>
    (getFrame().rows[row] ?? "").padEnd(width, "S").slice(0, width),
  );
  const side = getControl("edit-side").value === "tulips" ? "tulips" : "daisies";
  const turnsLeft = readNumber("turns");
  applyEdit({ rows, side, turnsLeft, gold: [readNumber("tulips"), readNumber("daisies")] });
}

function fillForm() {
  const { rows, gold, side, turnsLeft } = getFrame();
  const values = { side, turns: turnsLeft, tulips: gold[0], daisies: gold[1] };
  const size = { height: rows.length, width: rows[0].length };
  for (const [name, value] of Object.entries({ ...values, ...size })) {
    getControl(`edit-${name}`).value = String(value);
  }
}

function startEditing() {
  initialNotation = view.exercise ? "" : getFrame().notation;
  undoStack = [];
  view.set({ exercise: null });
  setDraft({ turnsLeft: getFrame().turnsLeft || 1 });
  fillForm();
}

/** Analyse the draft if it is valid. An unchanged position keeps its game open. */
export async function finishEditing() {
  const position = (await requestDraftFrame())?.notation;
  if (!position) return;
  if (position !== initialNotation) await sendCommand("open", { position });
  board.set({ mode: "analyse", isEngineOn: true });
}

export function mountEditor() {
  const setPressedBrush = mountButtonGroup("brushes", (letter) => {
    brush = letter;
    setPressedBrush(brush);
  });
  setPressedBrush(brush);
  board.watch(["mode"], () => board.mode === "edit" && startEditing());
  for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
    getElement("field").addEventListener(type, (event) => {
      const move = board.mode === "edit" && event.buttons & 1 && getTileAt(event);
      if (move && paintTile(move)) isInStroke = true;
    });
  }
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, () => {
      isInStroke = false;
    });
  }
  getElement("editor").addEventListener("input", readForm);
  getElement("editor").addEventListener("submit", finishEditing);
  onClick("edit-undo", undoEdit);
  onClick("edit-clear", () =>
    applyEdit({ rows: getFrame().rows.map((row) => "S".repeat(row.length)) }),
  );
}
