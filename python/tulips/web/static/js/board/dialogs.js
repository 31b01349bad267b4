import { getElement } from "../shared/dom.js";

/** @param {string} id */
export function getDialog(id) {
  return /** @type {HTMLDialogElement} */ (getElement(id));
}

/** Run `action` and close the dialog `id`, or show the error in it. @param {string} id @param {() => Promise<void>} action */
export async function submitDialog(id, action) {
  const dialog = getDialog(id);
  try {
    await action();
    dialog.close();
  } catch (error) {
    dialog.querySelector(".error")?.replaceChildren(/** @type {Error} */ (error).message);
    if (!dialog.open) dialog.showModal();
  }
}

export function mountDialogs() {
  document.addEventListener("submit", (event) => event.preventDefault());
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close-button")?.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.querySelector(".error")?.replaceChildren());
  }
}
