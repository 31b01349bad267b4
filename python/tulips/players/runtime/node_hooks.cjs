"use strict";
// Hooks that run inside a Node bot. tulips_hooks.py describes their purpose and variables.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");

const { TULIPS_SNAPSHOT, TULIPS_ORIGIN, TULIPS_TRACE_FILE, TULIPS_TRACE_ALL } = process.env;
// Node reports the real paths of modules.
const snapshotDirectory = TULIPS_SNAPSHOT && fs.realpathSync(TULIPS_SNAPSHOT);
const reported = new Set();

function rebase(file, from, to) {
  if (!from || !(file + path.sep).startsWith(path.join(from, path.sep))) return file;
  return path.join(to, file.slice(from.length));
}

const getOriginalPath = (file) => rebase(file, snapshotDirectory, TULIPS_ORIGIN);
const getSnapshotPath = (file) => rebase(file, TULIPS_ORIGIN, snapshotDirectory);
const preferSnapshot = (file) =>
  fs.existsSync(getSnapshotPath(file)) ? getSnapshotPath(file) : file;

function report(kind, file) {
  if (!TULIPS_TRACE_FILE || file === TULIPS_TRACE_FILE) return;
  if (typeof file !== "string" && !(file instanceof URL)) return;
  const record = `${kind} ${path.resolve(file instanceof URL ? fileURLToPath(file) : file)}\0`;
  if (reported.has(record)) return;
  reported.add(record);
  try {
    fs.appendFileSync(TULIPS_TRACE_FILE, record);
  } catch {}
}

function wrap(object, name, wrapper) {
  const original = object[name];
  object[name] = function (...values) {
    return wrapper(original.bind(this), ...values);
  };
}

function installCommonJsHooks() {
  const modules = new Set();
  wrap(Module, "_resolveFilename", (resolve, request, parent, ...rest) => {
    const isRelative = /^\.\.?([/\\]|$)/.test(request) && parent?.filename;
    const target = isRelative ? path.resolve(path.dirname(parent.filename), request) : request;
    const inSnapshot = path.isAbsolute(target) && Module._findPath(getSnapshotPath(target), [""]);
    const file = getOriginalPath(inSnapshot || resolve(request, parent, ...rest));
    if (path.isAbsolute(file) && path.dirname(file) !== __dirname) {
      modules.add(file);
      report(file.endsWith(".node") ? "read" : "module", file);
    }
    return file;
  });
  wrap(fs, "readFileSync", (read, file, ...rest) =>
    read(modules.has(file) ? preferSnapshot(file) : file, ...rest),
  );
}

function installFileHooks() {
  const kinds = { readFile: "read", writeFile: "write", appendFile: "write", open: null };
  for (const [name, kind] of Object.entries(kinds)) {
    const wrapper = (call, file, ...rest) => {
      const isWrite = typeof rest[0] === "string" && /[wa+]/.test(rest[0]);
      report(kind ?? (isWrite ? "write" : "read"), file);
      return call(file, ...rest);
    };
    wrap(fs, name, wrapper);
    wrap(fs, `${name}Sync`, wrapper);
    wrap(fs.promises, name, wrapper);
  }
  Module.syncBuiltinESMExports();
}

// The `resolve` and `load` hooks for ES modules.
exports.resolve = (specifier, context, next) => {
  const url = /^(\.\.?\/|file:)/.test(specifier) && new URL(specifier, context.parentURL);
  const file = url && url.protocol === "file:" && getOriginalPath(fileURLToPath(url));
  if (!file || preferSnapshot(file) === file) return next(specifier, context);
  return { url: pathToFileURL(file).href, shortCircuit: true };
};
exports.load = async (url, context, next) => {
  if (!url.startsWith("file:")) return next(url, context);
  report("module", fileURLToPath(url));
  const file = preferSnapshot(fileURLToPath(url));
  if (file === fileURLToPath(url)) return next(url, context);
  // `next` gives no source for a CommonJS module, and Node would then read the original.
  const { format } = await next(pathToFileURL(file).href, context);
  return { format, source: fs.readFileSync(file) };
};

// Those hooks need a worker thread, so a bot that cannot use ES modules runs without them.
function mayUseEsModules() {
  if (!snapshotDirectory || TULIPS_TRACE_ALL) return true;
  return fs.readdirSync(snapshotDirectory, { recursive: true }).some((name) => {
    if (/\.mjs$|package\.json$/.test(name)) return true;
    return (
      /\.c?js$/.test(name) && fs.readFileSync(path.join(snapshotDirectory, name)).includes("import")
    );
  });
}

installCommonJsHooks();
if (TULIPS_TRACE_ALL) installFileHooks();
if (require("node:worker_threads").isMainThread && mayUseEsModules()) {
  Module.register?.(pathToFileURL(__filename));
}
