// Puts a connection's Follower round each method of better-sqlite3 and node:sqlite that runs SQL.
//
// The methods are replaced on the prototypes. Nothing else reaches a statement that was prepared
// before load(), or the BEGIN and COMMIT that better-sqlite3's db.transaction keeps to itself.
// A connection that load() was not given passes straight through.
"use strict";

const { Follower } = require("./follower.js");
const { currentScope, noteUnfollowed } = require("./scope.js");
const { isControl, split } = require("./statements.js");

/**
 * A driver's connection, statement or iterator. We depend on neither driver, nor on its types.
 * @typedef {any} Native
 * @typedef {(self: Native, call: () => Native, args: Native[], method: Function) => unknown} Around
 */

/** @type {WeakMap<object, InstanceType<typeof Follower>>} By connection. */
const followers = new WeakMap();
/** @type {WeakMap<object, object>} A node:sqlite statement cannot say which connection it has. */
const owners = new WeakMap();
/** @type {WeakMap<object, "ours" | "control" | "other">} By statement. */
const kinds = new WeakMap();
/** @type {WeakSet<Function>} */
const replacements = new WeakSet();

/**
 * The driver's own prototype with the method `name`. An app's subclass reaches it through `super`.
 * @param {Native} object
 * @param {string} name
 * @returns {Native}
 */
function definerOf(object, name) {
  const parent = Object.getPrototypeOf(object);
  return parent?.[name] ? definerOf(parent, name) : object;
}

/**
 * Replaces those of the methods `names` that this version of the driver has, once.
 * @param {Native} instance
 * @param {string[]} names
 * @param {Around} around
 */
function intercept(instance, names, around) {
  for (const name of names) {
    const prototype = definerOf(instance, name);
    const method = prototype[name];
    if (!method || replacements.has(method)) continue;
    prototype[name] = function (/** @type {unknown[]} */ ...args) {
      return around(this, () => method.apply(this, args), args, method);
    };
    replacements.add(prototype[name]);
  }
}

/**
 * An iterator runs its statement as it is read, perhaps by another task. It keeps the scope of the
 * code that called iterate().
 * @param {InstanceType<typeof Follower>} follower
 * @param {Native} iterator
 */
function keepScope(follower, iterator) {
  const scope = currentScope();
  const step = iterator.next.bind(iterator);
  function next() {
    try {
      follower.hold(scope);
    } catch (error) {
      iterator.return(); // A loop would leave it open, and better-sqlite3 would then refuse writes.
      throw error;
    }
    return follower.run(scope, step);
  }
  return Object.defineProperty(iterator, "next", {
    value: next,
    writable: true,
    configurable: true,
  });
}

/**
 * @param {Native} sample a statement, or something with a statement's methods
 * @param {(statement: Native) => object | undefined} ownerOf
 * @param {(statement: Native, args: Native[]) => string} kindOf
 */
function followStatements(sample, ownerOf, kindOf) {
  /** @type {(statement: Native, call: () => Native, args: Native[], isLazy: boolean) => unknown} */
  function execute(statement, call, args, isLazy) {
    const db = ownerOf(statement);
    if (!db) Follower.releaseAll();
    const follower = db && followers.get(db);
    if (!follower) return call();
    const kind = kindOf(statement, args);
    if (kind === "ours") return call();
    if (kind === "control") return follower.runControl(call);
    return isLazy ? keepScope(follower, call()) : follower.run(currentScope(), call);
  }
  intercept(sample, ["run", "get", "all"], (self, call, args) => execute(self, call, args, false));
  intercept(sample, ["iterate"], (self, call, args) => execute(self, call, args, true));
}

/**
 * @param {object} statement
 * @param {() => string} readSql
 */
function cachedKind(statement, readSql) {
  let kind = kinds.get(statement);
  if (!kind) {
    kind = isControl(readSql()) ? "control" : "other";
    kinds.set(statement, kind);
  }
  return kind;
}

/**
 * In a scope the statements run one by one, since any of them may end the transaction, and with it
 * a scope that was opened there.
 * @type {Around}
 */
function exec(db, call, [script], method) {
  const follower = followers.get(db);
  const scope = currentScope();
  if (!follower || typeof script !== "string") return call();
  if (!scope) return follower.run(null, call);
  let result;
  for (const sql of split(script)) {
    const step = () => method.call(db, sql);
    result = isControl(sql) ? follower.runControl(step) : follower.run(scope, step);
  }
  return result;
}

// Each SELECT reads the file when it is prepared, and load() must not.
const SAMPLE = "PRAGMA module_list";

/** @param {Native} db */
function followBetterSqlite3(db) {
  followStatements(
    db.prepare(SAMPLE),
    (statement) => statement.database,
    (statement) => cachedKind(statement, () => statement.source),
  );
  return { isOpen: () => db.open, inTransaction: () => db.inTransaction };
}

/** @param {Native} db */
function followNodeSqlite(db) {
  intercept(db, ["prepare"], (self, call) => {
    const statement = call();
    owners.set(statement, self);
    return statement;
  });
  intercept(db, ["applyChangeset"], (self, call) => {
    const follower = followers.get(self);
    return follower ? follower.run(currentScope(), call) : call();
  });
  intercept(db, ["deserialize"], (self, call) => {
    followers.get(self)?.forgetStatements();
    return call();
  });
  // Opening the object again makes a new connection, which lacks the extension.
  intercept(db, ["open"], (self, call) => {
    call();
    followers.get(self)?.abandon();
    followers.delete(self);
  });
  followStatements(
    db.prepare(SAMPLE),
    (statement) => owners.get(statement),
    (statement) => cachedKind(statement, () => statement.sourceSQL),
  );
  // Each store of tagged templates has a prototype of its own.
  intercept(db, ["createTagStore"], (self, call) => {
    const store = call();
    followStatements(
      store,
      () => self,
      (_, [parts]) => (Array.isArray(parts) && isControl(parts.join("?")) ? "control" : "other"),
    );
    return store;
  });
  return { isOpen: () => db.isOpen, inTransaction: () => db.isTransaction };
}

/**
 * Makes the connection follow scopes, if its driver is one that we know. It is safe to repeat.
 * @param {Native} db
 */
function follow(db) {
  if (followers.has(db)) return;
  let state;
  if (typeof db.isTransaction === "boolean") state = followNodeSqlite(db);
  else if (isBetterSqlite3(db)) state = followBetterSqlite3(db);
  else return noteUnfollowed();
  intercept(db, ["exec"], exec);
  /** @param {string} sql */
  function prepare(sql) {
    const statement = db.prepare(sql);
    kinds.set(statement, "ours");
    return statement;
  }
  followers.set(db, new Follower({ ...state, prepare }));
}

/**
 * Other drivers copy its methods, but their statements do not all name their connection.
 * @param {Native} db
 */
function isBetterSqlite3(db) {
  return typeof db.unsafeMode === "function" && db.prepare(SAMPLE).database === db;
}

module.exports = { follow };
