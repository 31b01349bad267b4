// Keyboard shortcuts, on any keyboard layout.

/** Return whether `event` belongs to a form control or a dialog. @param {Event} event */
export function isTyping(event) {
  const selector = "input:not([type=range]), textarea, select, dialog[open], dialog[open] *";
  return event.target instanceof Element && event.target.matches(selector);
}

/**
 * Return the name of the pressed key, as `aria-keyshortcuts` writes it.
 * Where the layout gives no ASCII character, the name is that of the same key on a US keyboard.
 * @param {KeyboardEvent} event
 */
function getKeyName({ key, code, shiftKey }) {
  if (key === " ") return "Space";
  if (/^[!-~]+$/.test(key) && !["Dead", "Process", "Unidentified"].includes(key)) return key;
  return code === "Slash" && shiftKey ? "?" : code.replace(/^Key/, "");
}

/** Make a key click the visible, enabled element that lists it in `aria-keyshortcuts`. */
export function mountShortcuts() {
  document.addEventListener("keydown", (event) => {
    // Windows reports AltGr, which some layouts need for "?", as Control and Alt.
    const isAltGraph = event.getModifierState("AltGraph");
    if (event.defaultPrevented || isTyping(event) || (event.altKey && !isAltGraph)) return;
    const hasControl = (event.ctrlKey || event.metaKey) && !isAltGraph;
    const name = `${hasControl ? "Control+" : ""}${getKeyName(event)}`;
    if (name === "Space" && event.target instanceof HTMLButtonElement) return;
    const selector = `[aria-keyshortcuts~="${CSS.escape(name)}" i]:not(:disabled)`;
    const target = [...document.querySelectorAll(selector)].find(
      (element) => element.getClientRects().length,
    );
    if (!target) return;
    event.preventDefault();
    if (target instanceof SVGElement) target.focus();
    else target.dispatchEvent(new MouseEvent("click", { shiftKey: event.shiftKey }));
  });
}
