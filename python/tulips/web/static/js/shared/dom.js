// DOM helpers. Text enters a page only as text nodes and attribute values, never as markup.

/** @param {string} id */
export function getElement(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Return an element that has `value` and `disabled` properties. @param {string} id */
export function getControl(id) {
  return /** @type {HTMLInputElement} */ (getElement(id));
}

/** @param {string} id @param {(event: MouseEvent) => unknown} listener */
export function onClick(id, listener) {
  getElement(id).addEventListener("click", listener);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function createHtml(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function createSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Return the position of `event` in the user units of `svg`. @param {Element} svg @param {MouseEvent} event */
export function getSvgPoint(svg, event) {
  const screenMatrix = /** @type {SVGSVGElement} */ (svg).getScreenCTM();
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(screenMatrix?.inverse());
}

/**
 * Call `onSelect` with the value of a clicked button in `id`. Return a setter of the pressed one.
 * @param {string} id
 * @param {(value: string) => void} onSelect
 */
export function mountButtonGroup(id, onSelect) {
  const buttons = [...getElement(id).querySelectorAll("button")];
  for (const button of buttons) button.addEventListener("click", () => onSelect(button.value));
  return (/** @type {string} */ value) => {
    for (const button of buttons) button.ariaPressed = String(button.value === value);
  };
}

/** Scroll `list`, but not the page, until `item` is visible. @param {HTMLElement} list @param {HTMLElement} item */
export function scrollToItem(list, item) {
  // Reading offsets forces a layout, which the next animation frame needs anyway.
  requestAnimationFrame(() => {
    if (!item.isConnected) return;
    const margin = Math.min(item.offsetHeight, (list.clientHeight - item.offsetHeight) / 2);
    const minScroll = item.offsetTop + item.offsetHeight + margin - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, minScroll), item.offsetTop - margin);
  });
}

/** @param {string} id @param {() => string} getText */
export function mountCopyButton(id, getText) {
  const button = getElement(id);
  const label = button.textContent;
  onClick(id, async () => {
    try {
      await navigator.clipboard.writeText(getText());
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren(label), 1200);
    } catch {
      // The browser denied access to the clipboard, so select the text for manual copying.
      Object.assign(getControl("copy-fallback"), { hidden: false, value: getText() }).select();
    }
  });
}

/** Return `localStorage`, or null where the browser denies it, as in a sandboxed frame. */
export function getLocalStorage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** Remove the notice for unsupported browsers, or throw if this browser is one. */
export function checkBrowser() {
  if (!CSS.supports("color", "light-dark(red, blue)")) throw new Error("Unsupported browser");
  getElement("unsupported").remove();
}
