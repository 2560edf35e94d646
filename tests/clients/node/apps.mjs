// Makes apps outside the checkout, in a folder that the test removes.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const tools = path.join(process.env.NODE_TOOLS, "node_modules");
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "behalf node "));
export const env = { ...process.env, CFLAGS: "-O0", MAKEFLAGS: "" };

export function run(cwd, command, ...args) {
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

export const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

export function blockOfManual(language, number = 0) {
  const blocks = read("docs/node.md").matchAll(
    new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"),
  );
  return [...blocks][number][1];
}

// Every app shares the one build of the driver.
export function install(app, ...what) {
  fs.mkdirSync(app);
  fs.writeFileSync(path.join(app, "package.json"), "{}");
  run(app, "npm", "install", "--offline", `--cache=${scratch}/cache`, ...what);
  for (const name of ["better-sqlite3", "sql.js", "@types"]) {
    fs.symlinkSync(path.join(tools, name), path.join(app, "node_modules", name));
  }
}
