// usage: node ext/node/pack.js DIST PLATFORM...
// Writes DIST/npm: a package for the library in each DIST/PLATFORM, and the main package, which
// names those as optional dependencies. npm installs only the one that fits the machine.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { fileNameOn, packageFor } = require("./platform.js");

/** @type {Record<string, { os: string, cpu: string, libc?: string }>} By name in DIST_PLATFORMS. */
const MACHINES = {
  "linux-x86_64": { os: "linux", cpu: "x64", libc: "glibc" },
  "linux-arm64": { os: "linux", cpu: "arm64", libc: "glibc" },
  "linux-musl": { os: "linux", cpu: "x64", libc: "musl" },
  "linux-musl-arm64": { os: "linux", cpu: "arm64", libc: "musl" },
  "windows-x86_64": { os: "win32", cpu: "x64" },
  "macos-arm64": { os: "darwin", cpu: "arm64" },
  "macos-x86_64": { os: "darwin", cpu: "x64" },
};

const root = path.join(__dirname, "..", "..");
const [dist, ...built] = process.argv.slice(2);
// Any other platform gets only an archive, from ext/dist/package.py.
const platforms = built.filter((platform) => Object.hasOwn(MACHINES, platform));

const staging = fs.mkdtempSync(path.join(os.tmpdir(), "behalf-npm-"));
process.on("exit", () => fs.rmSync(staging, { recursive: true }));

/**
 * @param {{ name: string, [field: string]: unknown }} manifest
 * @param {string} from
 * @param {string[]} files
 */
function stage(manifest, from, files) {
  const folder = path.join(staging, manifest.name);
  for (const file of files)
    fs.cpSync(path.join(from, file), path.join(folder, file), { recursive: true });
  fs.copyFileSync(path.join(root, "LICENSE"), path.join(folder, "LICENSE"));
  fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return folder;
}

// The only script builds the library.
const { scripts: _, ...main } = JSON.parse(
  fs.readFileSync(path.join(root, "package.json"), "utf8"),
);
main.optionalDependencies = {};

const folders = platforms.map((platform) => {
  const machine = MACHINES[platform];
  const manifest = {
    name: packageFor(machine),
    version: main.version,
    description: `The library of ${main.name} for ${platform}`,
    license: main.license,
    os: [machine.os],
    cpu: [machine.cpu],
    libc: machine.libc && [machine.libc],
    preferUnplugged: true, // SQLite cannot load a library from inside one of Yarn's archives.
  };
  main.optionalDependencies[manifest.name] = main.version;
  return stage(manifest, path.join(dist, platform), [fileNameOn(machine.os)]);
});
folders.push(stage(main, root, ["README.md", "ext/node"]));

const destination = path.resolve(dist, "npm");
fs.rmSync(destination, { recursive: true, force: true });
fs.mkdirSync(destination);
execFileSync("npm", ["pack", "--loglevel=error", `--pack-destination=${destination}`, ...folders], {
  stdio: "inherit",
});
