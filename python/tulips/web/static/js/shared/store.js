/**
 * Create observable state. A watcher runs immediately, and after each `set` that changes its keys.
 * @template {object} State
 * @param {State} state
 */
export function createStore(state) {
  /** @type {{ keys: (keyof State)[], callback: () => void }[]} */
  const watchers = [];
  return Object.assign(state, {
    /** @param {Partial<State>} changes */
    set(changes) {
      const previous = { ...state };
      Object.assign(state, changes);
      const hasChanged = (/** @type {keyof State} */ key) => previous[key] !== state[key];
      for (const { callback } of watchers.filter(({ keys }) => keys.some(hasChanged))) callback();
    },
    /** @param {(keyof State)[]} keys @param {() => void} callback */
    watch(keys, callback) {
      watchers.push({ keys, callback });
      callback();
    },
  });
}
