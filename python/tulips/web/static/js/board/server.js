// The WebSocket client of `connection.py`. It reconnects when the socket closes.

import { getElement, getLocalStorage } from "../shared/dom.js";
import { capitalize } from "../shared/format.js";

const KEY_STORAGE_KEY = "tulips.key";
const ALERT_DURATION_MS = 6000;
const MIN_RECONNECT_DELAY_MS = 250;
const MAX_RECONNECT_DELAY_MS = 4000;
const DISCONNECTED_MESSAGE =
  "The connection is lost. Reconnecting… If the board has stopped, run tulips board: your games are saved.";
const UNAUTHORIZED_MESSAGE =
  "This browser has no key for this board. Open the address that tulips board printed, then paste your link on that page.";

/** @typedef {{ item?: unknown, result?: unknown, error?: string }} Response */
/** @type {Map<number, (response: Response) => void>} */
const listeners = new Map();
/** @type {WebSocket | null} */
let openSocket = null;
let lastRequestId = 0;
let alertTimer = 0;

/** Show `error` temporarily, unless the notice of a lost connection is visible. @param {unknown} error */
export function showAlert(error) {
  if (!openSocket) return;
  setAlertText(error instanceof Error ? error.message : String(error));
  alertTimer = setTimeout(() => setAlertText(""), ALERT_DURATION_MS);
}

/** @param {string} text */
export function setAlertText(text) {
  clearTimeout(alertTimer);
  Object.assign(getElement("alert"), { textContent: text, hidden: !text });
}

/** Return the board's key. It moves from the URL to the storage of this origin, if there is any. */
function loadKey() {
  const urlKey = new URLSearchParams(location.search).get("key");
  const storage = getLocalStorage();
  if (urlKey && storage) {
    storage.setItem(KEY_STORAGE_KEY, urlKey);
    history.replaceState(history.state, "", `/${location.hash}`);
  }
  return urlKey ?? storage?.getItem(KEY_STORAGE_KEY) ?? "";
}

/** Keep a socket open. `onOpen` runs after each connection. @param {() => void} onOpen */
export function connectToServer(onOpen) {
  let hasConnected = false;
  let delayMs = MIN_RECONNECT_DELAY_MS;
  function createSocket() {
    const socket = new WebSocket(`ws://${location.host}/socket?key=${loadKey()}`);
    socket.addEventListener("open", () => {
      openSocket = socket;
      delayMs = MIN_RECONNECT_DELAY_MS;
      setAlertText("");
      hasConnected = true;
      onOpen();
    });
    socket.addEventListener("message", ({ data }) => {
      const { id, ...response } = JSON.parse(data);
      listeners.get(id)?.(response);
      if (!response.item) listeners.delete(id);
    });
    socket.addEventListener("close", ({ reason }) => {
      openSocket = null;
      for (const listener of listeners.values()) listener({ error: DISCONNECTED_MESSAGE });
      listeners.clear();
      setAlertText(reason || (hasConnected ? DISCONNECTED_MESSAGE : UNAUTHORIZED_MESSAGE));
      // The server gives a reason only when it refuses this tab.
      if (!reason) setTimeout(createSocket, delayMs);
      delayMs = Math.min(2 * delayMs, MAX_RECONNECT_DELAY_MS);
    });
  }
  createSocket();
}

/** @param {string} method @param {object} parameters @param {(response: Response) => void} listener */
function sendRequest(method, parameters, listener) {
  const id = ++lastRequestId;
  if (openSocket) listeners.set(id, listener);
  else listener({ error: DISCONNECTED_MESSAGE });
  openSocket?.send(JSON.stringify({ id, do: method, with: parameters }));
  return id;
}

/** @template Result @param {string} method @param {object} parameters @returns {Promise<Result>} */
export function request(method, parameters = {}) {
  return new Promise((resolve, reject) => {
    sendRequest(method, parameters, ({ result, error }) => {
      if (error === undefined) resolve(/** @type {Result} */ (result));
      else reject(new Error(capitalize(error)));
    });
  });
}

/**
 * Send a request that streams items. Return a function that cancels it.
 * @template Item
 * @param {string} method
 * @param {object} parameters
 * @param {(item: Item) => void} onItem
 */
export function subscribe(method, parameters, onItem) {
  const id = sendRequest(method, parameters, ({ item, error }) => {
    if (item) onItem(/** @type {Item} */ (item));
    if (error) showAlert(capitalize(error));
  });
  return () => {
    if (listeners.delete(id)) openSocket?.send(JSON.stringify({ id, do: "cancel" }));
  };
}
