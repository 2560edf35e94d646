"use strict";

const SUFFIXES = /** @type {Record<string, string>} */ ({ darwin: "dylib", win32: "dll" });

/** This machine's kind, such as linux-x64. */
const platform = `${process.platform}-${process.arch}`;

/** Where the library for it is built and shipped, from the top of the package. */
const folder = `build/node/${platform}`;
const library = `${folder}/behalf.${SUFFIXES[process.platform] ?? "so"}`;

module.exports = { platform, folder, library };
