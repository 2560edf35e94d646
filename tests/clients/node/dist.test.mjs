// The packages of `make dist`, installed outside the checkout with no compiler on the PATH.
// This machine's package gets the library that is already built. Any other holds only its own name.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { blockOfManual, env, install, read, root, run, scratch } from "./apps.mjs";

// Each platform's library, and the ending of its package's name.
const PLATFORMS = {
  "linux-x86_64/behalf.so": "linux-x64",
  "linux-arm64/behalf.so": "linux-arm64",
  "linux-musl/behalf.so": "linux-x64-musl",
  "linux-musl-arm64/behalf.so": "linux-arm64-musl",
  "windows-x86_64/behalf.dll": "win32-x64",
  "macos-arm64/behalf.dylib": "darwin-arm64",
  "macos-x86_64/behalf.dylib": "darwin-x64",
};
const here = `${process.platform}-${process.arch}`;
const { version } = JSON.parse(read("package.json"));
const dist = path.join(scratch, "dist");
const tarball = (name) => path.join(dist, "npm", `${name}-${version}.tgz`);
const pack = (...platforms) => run(root, "node", "ext/node/pack.js", dist, ...platforms);

before(() => {
  const bin = path.join(scratch, "bin");
  fs.mkdirSync(bin);
  for (const name of ["node", "npm"]) {
    fs.symlinkSync(run(root, "sh", "-c", `command -v ${name}`).trim(), path.join(bin, name));
  }
  env.PATH = bin;
  for (const [library, ending] of Object.entries(PLATFORMS)) {
    const file = path.join(dist, library);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, ending === here ? fs.readFileSync(process.env.LIBRARY) : library);
  }
  pack(...Object.keys(PLATFORMS).map((library) => path.dirname(library)));
});
after(() => fs.rmSync(scratch, { recursive: true }));

test("two tarballs run the manual's example on either driver", () => {
  const app = path.join(scratch, "app");
  install(app, tarball("sqlite-behalf"), tarball(`sqlite-behalf-${here}`));
  const example = blockOfManual("js");
  const builtIn = example
    .replace('Database from "better-sqlite3"', '{ DatabaseSync } from "node:sqlite"')
    .replace('Database("app.db")', 'DatabaseSync("app.db", { allowExtension: true })');
  for (const [node, source] of [
    ["node", example],
    [process.env.NEW_NODE, builtIn],
  ]) {
    fs.rmSync(path.join(app, "app.db"), { force: true });
    fs.writeFileSync(path.join(app, "app.mjs"), source);
    assert.equal(run(app, node, "app.mjs"), blockOfManual("text"));
  }
});

// The overrides stand in for a registry that has every platform's package.
const overrides = Object.fromEntries(
  Object.values(PLATFORMS).map((ending) => {
    const name = `sqlite-behalf-${ending}`;
    return [name, `file:${tarball(name)}`];
  }),
);

for (const [os, cpu, libc, library] of [
  ["linux", "arm64", "musl", "linux-musl-arm64/behalf.so"],
  ["win32", "x64", "glibc", "windows-x86_64/behalf.dll"],
]) {
  test(`npm installs only ${library} where it fits, and the package finds it`, () => {
    const app = fs.mkdtempSync(path.join(scratch, os));
    fs.writeFileSync(path.join(app, "package.json"), JSON.stringify({ overrides }));
    const machine = [`--os=${os}`, `--cpu=${cpu}`, `--libc=${libc}`];
    run(
      app,
      "npm",
      "install",
      "--offline",
      `--cache=${scratch}/cache`,
      ...machine,
      tarball("sqlite-behalf"),
    );
    assert.deepEqual(fs.readdirSync(path.join(app, "node_modules")).sort(), [
      ".package-lock.json",
      "sqlite-behalf",
      `sqlite-behalf-${PLATFORMS[library]}`,
    ]);
    const script = `Object.defineProperties(process, { platform: { value: "${os}" }, arch: { value: "${cpu}" } });
      process.report.getReport = () => ({ header: {} }); // as without glibc
      fs.readFileSync(require("sqlite-behalf").getLoadablePath(), "utf8")`;
    assert.equal(run(app, "node", "-p", script), `${library}\n`);
  });
}

test("a platform of the builder's own gets no package, and stops no other", () => {
  pack("plan9", "macos-arm64");
  assert.deepEqual(
    fs.readdirSync(path.join(dist, "npm")).sort(),
    ["sqlite-behalf", "sqlite-behalf-darwin-arm64"].map((name) => path.basename(tarball(name))),
  );
});
