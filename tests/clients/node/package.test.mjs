// Installs the package into apps outside the checkout, and uses it from them.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { blockOfManual, install, read, root, run, scratch, tools } from "./apps.mjs";

const clone = path.join(scratch, "clone");

function runsTheManualsExample(app) {
  fs.writeFileSync(path.join(app, "app.mjs"), blockOfManual("js"));
  assert.equal(run(app, "node", "app.mjs"), blockOfManual("text"));
}

before(() => run(root, "sh", "tests/clients/snapshot.sh", clone));
after(() => fs.rmSync(scratch, { recursive: true }));

test("installed from a git URL, it runs the manual's example", () => {
  const app = path.join(scratch, "from-git");
  install(app, `git+file://${clone}`);
  runsTheManualsExample(app);
});

describe("installed from a tarball, with no scripts", () => {
  const app = path.join(scratch, "from-tarball");
  const require = createRequire(path.join(app, "app.js"));
  let packed, behalf, Database;

  before(() => {
    [packed] = JSON.parse(run(clone, "npm", "pack", "--json", "--pack-destination", scratch));
    install(app, "--ignore-scripts", path.join(scratch, packed.filename));
    fs.rmSync(path.join(clone, "build"), { recursive: true });
    behalf = require("sqlite-behalf");
    Database = require("better-sqlite3");
  });

  function tracked(file = ":memory:") {
    const db = new Database(file);
    behalf.load(db);
    db.exec(`CREATE TABLE notes (body);
      SELECT behalf_track('notes'), behalf_actor('alice', 'human')`);
    return db;
  }

  const credits = (db) =>
    db.prepare("SELECT new_value, actor FROM behalf_cells ORDER BY seq").raw().all();

  test("it runs the manual's example", () => runsTheManualsExample(app));

  describe("a script that it makes serves sql.js", () => {
    function open(folder, name) {
      const db = new Database(path.join(folder, name));
      behalf.load(db);
      return db;
    }

    function release(folder, migration, setUp = "") {
      const file = `tests/clients/app/${migration}.sql`;
      const source = open(folder, "source.db");
      source.exec(`SELECT behalf_suspend(); ${read(file)} SELECT behalf_resume(); ${setUp}`);
      const script = source.prepare("SELECT behalf_script()").pluck().get();
      source.close();
      fs.writeFileSync(path.join(folder, "behalf.sql"), script);
      fs.writeFileSync(path.join(folder, "app.mjs"), blockOfManual("js", 1));
      assert.equal(run(folder, "node", "app.mjs", path.join(root, file)), blockOfManual("text", 1));
    }

    test("to set up and migrate", () => {
      const folder = fs.mkdtempSync(path.join(app, "fresh"));
      release(folder, "1", read("tests/clients/app/set_up.sql"));
      release(folder, "2");
      const db = open(folder, "app.db");
      assert.deepEqual(db.prepare("SELECT problem FROM behalf_check").all(), []);
      const cells = `SELECT row_key, column_name, new_value FROM behalf_cells
        WHERE actor = 'alice' AND column_name <> 'id'`;
      assert.deepEqual(db.prepare(cells).raw().all(), [
        [1, "note", null],
        [1, "state", "paid"],
        [1, "pan", null],
        [2, "state", "paid"],
        [2, "pan", null],
      ]);
      assert.throws(() => db.exec("UPDATE orders SET state = 'lost'"), /is fixed/);
      db.close();
    });

    test("to upgrade format 1", () => {
      const folder = fs.mkdtempSync(path.join(app, "old"));
      const bytes = fs.readFileSync(path.join(root, "tests/fixtures/format-1.db"));
      for (const name of ["source.db", "app.db"]) fs.writeFileSync(path.join(folder, name), bytes);
      release(folder, "format-1");
      const db = open(folder, "app.db");
      assert.equal(
        db.prepare("SELECT value FROM behalf_meta WHERE key = 'format'").pluck().get(),
        2,
      );
      for (const digest of read("tests/fixtures/format-1.digests").trim().split("\n")) {
        assert.deepEqual(db.prepare("SELECT problem FROM behalf_check(?)").all(digest), []);
      }
      db.close();
    });
  });

  test("it holds the library, and no sources", () => {
    const files = packed.files.map((file) => file.path).filter((name) => !/^ext.node./.test(name));
    const library = path.relative(`${app}/node_modules/sqlite-behalf`, behalf.getLoadablePath());
    assert.deepEqual(files.sort(), ["LICENSE", "README.md", library, "package.json"]);
  });

  test("the path loads a library of the package's version", () => {
    const db = new Database(":memory:").loadExtension(behalf.getLoadablePath());
    assert.equal(db.prepare("SELECT behalf_version()").pluck().get(), packed.version);
  });

  test("a second load keeps the open scope", () => {
    const db = tracked();
    db.exec("SELECT behalf_as('alice')");
    behalf.load(db);
    db.exec("INSERT INTO notes VALUES ('a')");
    assert.deepEqual(credits(db), [["a", "alice"]]);
  });

  test("a statement prepared before the load is credited", () => {
    const file = path.join(scratch, "early.db");
    tracked(file).close();
    const db = new Database(file);
    const insert = db.prepare("INSERT INTO notes VALUES ('a')");
    behalf.load(db);
    db.exec("SELECT behalf_as('alice')");
    insert.run();
    assert.deepEqual(credits(db), [["a", "alice"]]);
    db.close();
  });

  test("a transaction that throws takes its scope with it", () => {
    const db = tracked();
    const fails = db.transaction(() => {
      db.exec("SELECT behalf_as('alice'); INSERT INTO notes VALUES ('lost')");
      throw new Error("no");
    });
    assert.throws(fails, /^Error: no$/);
    db.exec("INSERT INTO notes VALUES ('a')");
    assert.deepEqual(credits(db), [["a", null]]);
  });

  test("a nested transaction's scope lasts until it is ended", () => {
    const db = tracked();
    db.transaction(() => {
      const token = db.transaction(() => db.prepare("SELECT behalf_as('alice')").pluck().get())();
      db.exec("INSERT INTO notes VALUES ('a')");
      db.prepare("SELECT behalf_end(?)").get(BigInt(token));
      db.exec("INSERT INTO notes VALUES ('b')");
    })();
    assert.deepEqual(credits(db), [
      ["a", "alice"],
      ["b", null],
    ]);
  });

  test("a broken rule is a constraint error", () => {
    assert.throws(() => tracked().exec("SELECT behalf_as('zoe')"), {
      code: "SQLITE_CONSTRAINT",
      message: /^behalf_as: actor "zoe" is not a registered actor/,
    });
  });

  test("what is not a database is refused", () => {
    for (const wrong of [undefined, null, "app.db", {}]) {
      assert.throws(() => behalf.load(wrong), /^TypeError: .*give an open database$/);
    }
  });

  test("another kind of machine is told what to do", () => {
    const script = `Object.defineProperty(process, "arch", { value: "other" });
      require("sqlite-behalf").getLoadablePath()`;
    assert.throws(() => run(app, "node", "-e", script), {
      stderr: /no library for \w+-other .*; install it from git/,
    });
  });

  test("its types take what the functions do, and nothing else", () => {
    const source = `import Database from "better-sqlite3";
      import { acting, getLoadablePath, inSession, load, moving, unscoped } from "sqlite-behalf";
      load(new Database(":memory:"));
      export const file: string = getLoadablePath();
      // @ts-expect-error
      load("app.db");
      export const later: Promise<number> = acting("a", { cause: null }, async () => 7);
      export const now: number = inSession("s", () => moving(() => unscoped(() => 7)));
      // @ts-expect-error
      inSession("s", { cause: "a" }, () => {});`;
    fs.writeFileSync(path.join(app, "typed.mts"), source);
    const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"];
    assert.equal(run(app, path.join(tools, ".bin/tsc"), ...options, "typed.mts"), "");
  });
});
