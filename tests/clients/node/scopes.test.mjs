// Scopes that follow async calls, on the driver that DRIVER names: better-sqlite3 or node:sqlite.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, test } from "node:test";
import { setImmediate as pause } from "node:timers/promises";
import { library } from "../../../ext/node/platform.js";
import { isControl, split } from "../../../ext/node/statements.js";
import { read, root, scratch, tools } from "./apps.mjs";

// The package as a git URL leaves it, with the library that is already built.
for (const file of ["package.json", "ext/node"]) {
  fs.cpSync(path.join(root, file), path.join(scratch, file), { recursive: true });
}
fs.cpSync(process.env.LIBRARY, path.join(scratch, library));
after(() => fs.rmSync(scratch, { recursive: true }));

const require = createRequire(import.meta.url);
const { acting, inSession, load, moving, unscoped } = require(scratch);
const isBuiltIn = process.env.DRIVER === "node:sqlite";
const Database = isBuiltIn
  ? require("node:sqlite").DatabaseSync
  : require(path.join(tools, "better-sqlite3"));

const open = (file = ":memory:", options = {}) =>
  new Database(file, { allowExtension: true, ...options });

function tracked(...args) {
  const db = open(...args);
  load(db);
  db.exec(`CREATE TABLE notes (body UNIQUE);
    SELECT behalf_init('{"parts":"history"}'), behalf_track('notes');
    SELECT behalf_actor('alice', 'human'), behalf_actor('bob', 'human')`);
  return db;
}

const rows = (db, sql) => db.prepare(sql).all().map(Object.values);
const note = (db, body) => db.prepare("INSERT INTO notes VALUES (?)").run(body);
const UNKNOWN_ACTOR = /behalf_as: actor "zoe" is not a registered actor/;

// Each note and its actor, in the order of writing.
function assertCredits(db, expected) {
  const sql = "SELECT new_value || ':' || ifnull(actor, '-') FROM behalf_cells ORDER BY seq";
  assert.equal(rows(db, sql).join(" "), expected);
}

// This comes first, since the driver's methods are as it made them only until the first load.
test("neither an earlier statement nor a subclass takes another task's scope", () => {
  class Notes extends Database {
    add(body) {
      super.exec(`INSERT INTO notes VALUES ('${body}')`);
    }
  }
  const db = new Notes(":memory:", { allowExtension: true });
  db.exec("CREATE TABLE notes (body)");
  const insert = db.prepare("INSERT INTO notes VALUES (?)");
  load(db);
  db.exec(
    "SELECT behalf_track('notes'), behalf_actor('alice', 'human'), behalf_actor('bob', 'human')",
  );
  acting("alice", () => note(db, "a"));
  acting("bob", () => insert.run("b"));
  acting("alice", () => note(db, "c"));
  db.add("n");
  acting("bob", () => db.add("d"));
  assertCredits(db, `a:alice b:${isBuiltIn ? "-" : "bob"} c:alice n:- d:bob`);
});

for (const method of ["run", "get", "all", "iterate"]) {
  test(`interleaved tasks share a statement through ${method}`, async () => {
    const db = tracked();
    const insert = db.prepare("INSERT INTO notes VALUES (?) RETURNING body");
    async function task(name) {
      for (const body of [`${name}1`, `${name}2`]) {
        await pause();
        const result = insert[method](body);
        if (method === "iterate") Array.from(result);
      }
    }
    await Promise.all([
      acting("alice", () => task("a")),
      acting("bob", () => task("b")),
      task("n"),
    ]);
    assertCredits(db, "a1:alice b1:bob n1:- a2:alice b2:bob n2:-");
  });
}

test("an iterator keeps the scope that made it, whoever reads it", () => {
  const db = tracked();
  const insert = db.prepare("INSERT INTO notes VALUES (?) RETURNING body");
  const alices = acting("alice", () => insert.iterate("a"));
  acting("bob", () => assert.equal([...alices][0].body, "a"));
  const nobodys = insert.iterate("n");
  acting("bob", () => {
    db.prepare("SELECT 1").get();
    Array.from(nobodys);
    note(db, "b");
  });
  assertCredits(db, "a:alice n:- b:bob");
});

test("each step of an iterator has its scope, with other tasks' statements between", () => {
  const db = tracked();
  const sql = "SELECT behalf_current('actor') AS actor FROM behalf_actors LIMIT 2";
  const seen = [];
  db.exec("BEGIN");
  for (const { actor } of acting("alice", () => db.prepare(sql).iterate())) {
    seen.push(
      actor,
      acting("bob", () => db.prepare(sql).get().actor),
    );
  }
  assert.deepEqual(seen, ["alice", "bob", "alice", "bob"]);
});

test("blocks nest, return their value, and pass on what they throw", async () => {
  const db = tracked();
  const value = await acting("alice", async () => {
    const fails = acting("bob", async () => {
      note(db, "b");
      await pause();
      throw new Error("no");
    });
    await assert.rejects(fails, /^Error: no$/);
    await unscoped(() => pause().then(() => note(db, "n")));
    note(db, "a");
    return 7;
  });
  note(db, "after");
  assert.equal(value, 7);
  assertCredits(db, "b:bob n:- a:alice after:-");
});

test("every field reaches the history", () => {
  const db = tracked();
  const fields = { turn: "t1", toolCall: "c1", origin: `it's "wéb"` };
  acting("alice", () => db.exec(`SELECT behalf_session('s1'), behalf_turn('s1', '{"id":"t1"}')`));
  acting("bob", { cause: undefined, origin: null }, () => note(db, "own"));
  acting("bob", { cause: null }, () => note(db, "unknown"));
  acting("bob", { cause: "alice", session: "mine", ...fields }, () => note(db, "all"));
  inSession("s1", () => note(db, "session"));
  inSession("s1", fields, () => note(db, "turn"));
  const sql = "SELECT actor, cause, session, turn, tool_call, origin FROM behalf_changes";
  assert.deepEqual(rows(db, `${sql} ORDER BY seq`), [
    ["bob", "bob", null, null, null, null],
    ["bob", null, null, null, null, null],
    ["bob", "alice", "mine", ...Object.values(fields)],
    ["system", "alice", "s1", null, null, null],
    ["system", "alice", "s1", ...Object.values(fields)],
  ]);
});

test("a move changes a kept status, and is credited as the block around it is", () => {
  const db = tracked();
  db.exec(`CREATE TABLE cards (title, status); INSERT INTO cards VALUES ('a', 'new');
    SELECT behalf_keep('cards', 'status', 'title')`);
  function save(status) {
    db.prepare("UPDATE cards SET title = 'a', status = ?").run(status);
    const sql = "SELECT value, actor FROM behalf_blame('cards', 1) WHERE column_name = 'status'";
    return rows(db, sql)[0];
  }
  acting("alice", () => {
    assert.deepEqual(
      moving(() => save("open")),
      ["open", "alice"],
    );
    assert.deepEqual(save("stale"), ["open", "alice"]);
  });
  assert.deepEqual(
    moving(() => save("done")),
    ["done", null],
  );
  assert.deepEqual(
    acting("bob", { intent: "move" }, () => save("shut")),
    ["shut", "bob"],
  );
});

test("a block spans commits, rollbacks and savepoints", () => {
  const db = tracked();
  for (const execute of [(sql) => db.exec(sql), (sql) => db.prepare(sql).run()]) {
    execute("BEGIN");
    acting("alice", () => {
      note(db, "lost");
      for (const sql of ["ROLLBACK", "BEGIN", "SAVEPOINT s"]) execute(sql);
      assert.deepEqual(rows(db, "SELECT behalf_current('actor')"), [["alice"]]);
      for (const sql of ["ROLLBACK TO s", "COMMIT", "BEGIN"]) execute(sql);
      assert.deepEqual(rows(db, "SELECT behalf_current('actor')"), [["alice"]]);
      execute("COMMIT");
    });
  }
  assertCredits(db, "");
});

test("a script keeps its scope across its own commits", () => {
  const db = tracked();
  const script = `INSERT INTO notes VALUES ('a;'); COMMIT; BEGIN;
    CREATE TRIGGER copy AFTER INSERT ON notes WHEN 0 BEGIN SELECT 1; SELECT 2; END;
    INSERT INTO notes VALUES ('b'); COMMIT; INSERT INTO notes VALUES ('c');
    \0; INSERT INTO notes VALUES ('never')`;
  db.exec("BEGIN");
  assert.equal(
    acting("alice", () => db.exec(script)),
    isBuiltIn ? undefined : db,
  );
  db.exec("INSERT INTO notes VALUES ('n')");
  assertCredits(db, "a;:alice b:alice c:alice n:-");
});

test("a scope outlives an error that rolls the transaction back", () => {
  const db = tracked();
  db.exec("BEGIN");
  acting("alice", () => {
    const twice =
      "INSERT OR ROLLBACK INTO notes VALUES ('x'), ('x'); INSERT INTO notes VALUES ('y')";
    assert.throws(() => db.exec(twice), /UNIQUE constraint failed/);
    db.exec("BEGIN");
    assert.deepEqual(rows(db, "SELECT behalf_current('actor')"), [["alice"]]);
    assert.throws(() => db.exec(twice), /UNIQUE constraint failed/);
    note(db, "b");
  });
  assertCredits(db, "b:alice");
});

test("an unknown actor fails the block's statements, but not its rollback", () => {
  const db = tracked();
  const insert = db.prepare("INSERT INTO notes VALUES ('z') RETURNING body");
  acting("alice", () => note(db, "a"));
  acting("zoe", () => {
    db.exec("BEGIN;");
    for (const method of ["run", "get", "all"])
      assert.throws(() => insert[method](), UNKNOWN_ACTOR);
    assert.throws(() => [...insert.iterate()], UNKNOWN_ACTOR);
    assert.throws(() => db.exec("DELETE FROM notes"), UNKNOWN_ACTOR);
    db.prepare("/* sorry */ rollback").run();
  });
  assert.throws(() => inSession("s9", () => insert.run()), /session "s9" does not exist/);
  note(db, "n");
  assertCredits(db, "a:alice n:-");
});

test("a grant's budget lasts across an await, and across a savepoint", async () => {
  const db = tracked();
  db.exec(`SELECT behalf_actor('bot', 'agent'), behalf_grant('bot', 'notes', '{"max_rows":1}')`);
  await acting("bot", async () => {
    note(db, "a");
    await pause();
    assert.throws(() => note(db, "b"), /at most 1/);
  });
  acting("bot", () => {
    db.exec("BEGIN; INSERT INTO notes VALUES ('c'); SAVEPOINT s");
    assert.throws(() => note(db, "d"), /at most 1/);
  });
  assertCredits(db, "a:bot c:bot");
});

test("a block covers each loaded connection, and leaves others alone", () => {
  const [one, two, other] = [tracked(), tracked(), open()];
  acting("alice", () => {
    note(one, "a");
    load(one);
    other.exec("CREATE TABLE notes (body)");
    for (const db of [other, two, one]) note(db, "b");
  });
  assertCredits(one, "a:alice b:alice");
  assertCredits(two, "b:alice");
  assert.deepEqual(rows(other, "SELECT body FROM notes"), [["b"]]);
});

test("scopes that SQL opens work as they do with no block", () => {
  const db = tracked();
  acting("alice", () => note(db, "a"));
  db.prepare("SELECT behalf_as('bob')").get();
  note(db, "b");
  acting("alice", () => note(db, "inner"));
  db.exec("INSERT INTO notes VALUES ('outer'); SELECT behalf_end()");
  note(db, "n");
  assertCredits(db, "a:alice b:bob inner:alice outer:bob n:-");
});

test("load reads nothing of the file", () => {
  const file = path.join(scratch, "locked.db");
  tracked(file).exec("BEGIN EXCLUSIVE");
  const db = open(file, { timeout: 0 });
  load(db);
  assert.throws(() => db.prepare("SELECT * FROM notes"), /locked/);
});

test("a closed connection gives the driver's error, and disturbs no other", () => {
  const db = tracked();
  acting("alice", () => note(db, "a"));
  db.close();
  assert.throws(() => acting("bob", () => db.exec("SELECT 1")), /is not open/);
  assert.deepEqual(rows(open(), "SELECT 1"), [[1]]);
});

test("wrong arguments are refused, and the block does not run", () => {
  const block = () => assert.fail("it ran");
  for (const [call, message] of [
    [() => acting(7, block), "the actor is 7; give a string"],
    [() => acting(undefined, block), "the actor is undefined; give a string"],
    [() => inSession(null, block), "the session is null; give a string"],
    [() => acting("a", { turn: 7 }, block), "the turn is 7; give a string"],
    [() => acting("a", "b", block), "the options are 'b'; give an object of cause,"],
    [
      () => inSession("s", { cause: "a" }, block),
      "option 'cause' is unknown; the options are turn,",
    ],
    [() => acting("a"), "the last argument is undefined; give the function"],
    [() => moving(function* () {}), "a generator would run after its scope has ended"],
  ]) {
    assert.throws(call, { name: "TypeError", message: new RegExp(`^sqlite-behalf: ${message}`) });
  }
});

test("scripts are read as statements.json says", () => {
  for (const script of JSON.parse(read("tests/clients/statements.json"))) {
    const found = [...split(script.map(([, sql]) => sql).join(""))];
    assert.equal(found.join(""), script.map(([, sql]) => sql).join(""));
    const scoped = found.filter((sql) => !isControl(sql));
    const expected = script.filter(([kind]) => kind !== "control");
    assert.equal(scoped.length, expected.length, found.join("|"));
    for (const [i, sql] of scoped.entries()) assert.ok(expected[i][1].includes(sql), sql);
  }
});

if (isBuiltIn) {
  test("the app's SQL function can write in a scope of its own", () => {
    const db = tracked();
    db.function("aside", (body) => {
      acting("bob", () => note(db, `${body}!`));
      return body;
    });
    acting("alice", () => db.exec("INSERT INTO notes VALUES (aside('a'))"));
    assertCredits(db, "a!:bob a:alice");
  });

  test("tagged templates follow scopes", { skip: !Database.prototype.createTagStore }, () => {
    const db = tracked();
    const sql = db.createTagStore();
    sql.run`BEGIN`;
    acting("alice", () => {
      sql.run`INSERT INTO notes VALUES (${"a"})`;
      sql.run`COMMIT`;
      sql.run`BEGIN`;
      sql.get`INSERT INTO notes VALUES (${"b"})`;
    });
    const nobodys = sql.iterate`INSERT INTO notes VALUES (${"n"}) RETURNING body`;
    acting("bob", () => Array.from(nobodys));
    assertCredits(db, "a:alice b:alice n:-");
  });

  test("a changeset is applied in the scope", () => {
    const [db, source] = [tracked(), open()];
    for (const each of [db, source]) each.exec("CREATE TABLE tags (name PRIMARY KEY)");
    db.exec("SELECT behalf_track('tags')");
    const session = source.createSession();
    source.exec("INSERT INTO tags VALUES ('b')");
    acting("alice", () => note(db, "a"));
    acting("bob", () => db.applyChangeset(session.changeset()));
    assertCredits(db, "a:alice b:bob");
  });

  test("a connection that is opened again follows scopes after another load", () => {
    const db = tracked(path.join(scratch, "reopened.db"), {
      readBigInts: true,
      returnArrays: true,
    });
    acting("alice", () => note(db, "a"));
    db.close();
    db.open();
    note(db, "n");
    load(db);
    acting("bob", () => note(db, "b"));
    assertCredits(db, "a:alice n:- b:bob");
  });

  test("scopes survive deserialize", { skip: !Database.prototype.deserialize }, () => {
    const db = tracked();
    acting("alice", () => note(db, "a"));
    db.deserialize(db.serialize());
    acting("bob", () => note(db, "b"));
    assertCredits(db, "a:alice b:bob");
  });
} else {
  test("a block spans the driver's transactions, and nests in them", () => {
    const db = tracked().defaultSafeIntegers();
    const write = db.transaction((body, fails) => {
      note(db, body);
      if (fails) throw new Error("no");
    });
    acting("alice", () => {
      write("a");
      assert.throws(() => write.immediate("lost", true), /^Error: no$/);
      write("b");
      db.transaction(() => {
        assert.throws(() => acting("bob", () => write("lost", true)), /^Error: no$/);
        acting("bob", () => write("c"));
        note(db, "d");
      })();
    });
    assertCredits(db, "a:alice b:alice c:bob d:alice");
  });
}

test("a driver that cannot follow scopes is loaded, and the first block warns", async () => {
  const paths = [];
  load({ loadExtension: (file) => paths.push(file) });
  assert.deepEqual(paths, [path.join(fs.realpathSync(scratch), library)]);
  process.removeAllListeners("warning");
  const warned = once(process, "warning");
  acting("alice", () => {});
  assert.match((await warned)[0].message, /a connection that this scope cannot reach/);
});
