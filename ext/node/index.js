"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { platform, library } = require("./platform.js");

/** @returns {string} */
function getLoadablePath() {
  const file = path.join(__dirname, "..", "..", library);
  if (!fs.existsSync(file)) {
    throw new Error(
      `sqlite-behalf: this package has no library for ${platform} (${file}); ` +
        "install it from git on this machine, with npm's scripts allowed",
    );
  }
  return file;
}

/** @param {{ loadExtension(path: string): unknown }} db */
function load(db) {
  if (typeof db?.loadExtension !== "function") {
    throw new TypeError(
      "sqlite-behalf: load() was given something with no loadExtension method; give an open database",
    );
  }
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
