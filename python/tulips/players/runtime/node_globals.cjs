"use strict";
// The globals that CodinGame gives a JavaScript bot.
const fs = require("node:fs");

const chunk = Buffer.alloc(4096);
let buffer = "";

// The referee's input is ASCII. The end of the input ends the bot's infinite loop.
globalThis.readline = () => {
  while (!buffer.includes("\n")) {
    const size = fs.readSync(0, chunk);
    if (size === 0) process.exit();
    buffer += chunk.toString("latin1", 0, size);
  }
  const line = buffer.slice(0, buffer.indexOf("\n"));
  buffer = buffer.slice(line.length + 1);
  return line;
};
globalThis.print = console.log;
globalThis.printErr = console.error;
