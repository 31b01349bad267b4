// Opening pasted text and dropped files, and downloading replays.

import { createHtml, getControl, getElement, onClick } from "../shared/dom.js";
import { isTyping } from "../shared/keyboard.js";
import { view } from "../shared/state.js";
import { getDialog, submitDialog } from "./dialogs.js";
import { parseLink, showLink } from "./links.js";
import { request } from "./server.js";
import { board, sendCommand } from "./state.js";
import { getBranch } from "./variations.js";

/** @param {File} file @returns {Promise<string>} */
function readBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} is not a readable file.`));
    reader.readAsDataURL(file);
  });
}

/** Send the bytes of `file`, which the server decodes as the commands do. @param {File} file */
async function importFile(file) {
  const { maxFileBytes } = board.config;
  if (file.size > maxFileBytes) {
    throw new Error(`${file.name} is too large: the limit is ${maxFileBytes >> 20} MB.`);
  }
  const side = getControl("pasted-side").value || null;
  await sendCommand("import", { data: await readBase64(file), name: file.name, side });
  board.set({ isEngineOn: "position" in board.session.link });
}

/** @param {() => Promise<void>} action */
function submitOpenDialog(action) {
  return submitDialog("open-dialog", async () => {
    await action();
    /** @type {HTMLFormElement} */ (getElement("open-form")).reset();
  });
}

function openPastedText() {
  const text = getControl("pasted-text").value;
  const link = parseLink(text);
  return submitOpenDialog(() =>
    link ? showLink(link, []) : importFile(new File([text], "the text")),
  );
}

/** @param {FileList | null | undefined} files */
function openFirstFile(files) {
  const file = files?.[0];
  return file && submitOpenDialog(() => importFile(file));
}

async function downloadReplay() {
  /** @type {string} */
  const replay = await request("export", getBranch(view.frames));
  const href = URL.createObjectURL(new Blob([replay], { type: "application/json" }));
  const { game, file } = board.session.link;
  createHtml("a", { href, download: file ?? `tulips-${game ?? "game"}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function mountFiles() {
  onClick("save", downloadReplay);
  onClick("open", () => getDialog("open-dialog").showModal());
  onClick("choose-file", () => getElement("file").click());
  getElement("open-form").addEventListener("submit", openPastedText);
  getElement("file").addEventListener("change", async () => {
    await openFirstFile(getControl("file").files);
    getControl("file").value = "";
  });
  document.addEventListener("paste", (event) => {
    // The rules cover the page on a first visit, when a person may well have a link to paste.
    if (isTyping(event) && !getDialog("rules").open) return;
    getDialog("rules").close();
    if (openFirstFile(event.clipboardData?.files)) return;
    getControl("pasted-text").value = event.clipboardData?.getData("text") ?? "";
    if (getControl("pasted-text").value) openPastedText();
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    getDialog("rules").close();
    openFirstFile(event.dataTransfer.files);
  });
}
