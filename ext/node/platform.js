"use strict";

const SUFFIXES = /** @type {Record<string, string>} */ ({ darwin: "dylib", win32: "dll" });

/** @param {string} os */
const fileNameOn = (os) => `behalf.${SUFFIXES[os] ?? "so"}`;

/** This machine's kind, such as linux-x64. */
const platform = `${process.platform}-${process.arch}`;
const fileName = fileNameOn(process.platform);

/** Where the library for it is built and shipped, from the top of the package. */
const folder = `build/node/${platform}`;
const library = `${folder}/${fileName}`;

/**
 * The name of the package that holds one platform's library.
 * @param {{ os: string, cpu: string, libc?: string }} machine
 */
function packageFor({ os, cpu, libc }) {
  return `sqlite-behalf-${os}-${cpu}${libc === "musl" ? "-musl" : ""}`;
}

/** @type {string | undefined} */
let libc;

/** Older package managers ignore a package's `libc` and install both, so we must choose. */
function readLibc() {
  const report = /** @type {any} */ (process.report);
  const { excludeNetwork } = report;
  report.excludeNetwork = true; // Otherwise the report looks up the name of each socket's peer.
  const { header } = report.getReport();
  report.excludeNetwork = excludeNetwork;
  return header.glibcVersionRuntime ? "glibc" : "musl";
}

function packageForThisMachine() {
  if (process.platform === "linux") libc ??= readLibc();
  return packageFor({ os: process.platform, cpu: process.arch, libc });
}

module.exports = {
  fileName,
  fileNameOn,
  folder,
  library,
  packageFor,
  packageForThisMachine,
  platform,
};
