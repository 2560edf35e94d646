// Builds the library. npm runs this before it packs, and when it installs from git.
"use strict";

const { spawnSync } = require("node:child_process");
const os = require("node:os");
const { folder } = require("./platform.js");

// Standard output is npm's own: `npm pack` prints the file's name there.
const make = spawnSync("make", ["-s", `-j${os.cpus().length || 1}`, `BUILD=${folder}`, "all"], {
  stdio: ["ignore", process.stderr, process.stderr],
});
if (make.status !== 0) {
  console.error(
    `sqlite-behalf: the library did not build${make.error ? ` (${make.error.message})` : ""}; ` +
      "it needs make, a C compiler and SQLite's headers (build-essential and libsqlite3-dev)",
  );
  process.exitCode = 1;
}
