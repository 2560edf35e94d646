"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { follow } = require("./drivers.js");
const { fileName, library, packageForThisMachine, platform } = require("./platform.js");
const { acting, inSession, moving, unscoped } = require("./scope.js");

/**
 * A package from git or from `npm pack` holds the library that was built for it. The package from
 * `make dist` holds none, and depends on one for each platform.
 * @returns {string}
 */
function getLoadablePath() {
  const file = path.join(__dirname, "..", "..", library);
  if (fs.existsSync(file)) return file;
  const name = packageForThisMachine();
  try {
    return require.resolve(`${name}/${fileName}`);
  } catch (cause) {
    throw new Error(
      `sqlite-behalf: this package has no library for ${platform} (${file}); ` +
        `install it from git on this machine, with npm's scripts allowed, or install ${name} beside it`,
      { cause },
    );
  }
}

/** @param {{ loadExtension(path: string): unknown }} db */
function load(db) {
  if (typeof db?.loadExtension !== "function") {
    throw new TypeError(
      "sqlite-behalf: load() was given something with no loadExtension method; give an open database",
    );
  }
  db.loadExtension(getLoadablePath());
  follow(db);
}

module.exports = { acting, getLoadablePath, inSession, load, moving, unscoped };
