// The scope of the running task. It reaches a connection only with a statement; see follower.js.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { inspect, types } = require("node:util");

/**
 * Without an `actor` it is agent work, and the session has the actor and the cause. With no
 * `session` either, it is nobody's move.
 * @typedef {import("./index").ActingOptions & { actor?: string }} Scope
 */

/** @type {AsyncLocalStorage<Scope | null>} */
const storage = new AsyncLocalStorage();

const currentScope = () => storage.getStore() ?? null;

const SESSION_OPTIONS = ["turn", "toolCall", "origin", "intent"];
const ACTING_OPTIONS = ["cause", "session", ...SESSION_OPTIONS];

/** @param {string} message */
const refusal = (message) => new TypeError(`sqlite-behalf: ${message}`);

/**
 * The file judges the values. Their types are judged here, where the stack trace helps.
 * @param {string} field
 * @param {unknown} value
 */
function text(field, value) {
  if (typeof value === "string") return value;
  throw refusal(`the ${field} is ${inspect(value)}; give a string`);
}

/**
 * @param {unknown} options
 * @param {string[]} known
 * @returns {Scope} a copy, which the app cannot change under a running block
 */
function checked(options = {}, known) {
  if (typeof options !== "object" || options === null) {
    throw refusal(`the options are ${inspect(options)}; give an object of ${known.join(", ")}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!known.includes(name)) {
      throw refusal(`option ${inspect(name)} is unknown; the options are ${known.join(", ")}`);
    }
    text(name, value ?? "");
  }
  return { ...options };
}

/** @type {"none" | "due" | "given"} */
let warning = "none";

/** load() was given a connection that cannot follow scopes. That matters once a block is opened. */
function noteUnfollowed() {
  if (warning === "none") warning = "due";
}

/**
 * @param {Scope | null} scope
 * @param {unknown} block
 */
function within(scope, block) {
  if (typeof block !== "function") {
    throw refusal(`the last argument is ${inspect(block)}; give the function to run in the scope`);
  }
  if (types.isGeneratorFunction(block)) {
    throw refusal("a generator would run after its scope has ended; open the scope inside it");
  }
  if (scope && warning === "due") {
    warning = "given";
    process.emitWarning(
      "sqlite-behalf: load() was given a connection that this scope cannot reach; use " +
        "better-sqlite3, or node:sqlite on Node 22.16 or later, or call behalf_as() in SQL",
    );
  }
  return storage.run(scope, () => block());
}

/**
 * @param {string} actor
 * @param {unknown[]} rest any options, and the block
 */
function acting(actor, ...rest) {
  const block = rest.pop();
  const { cause = actor, ...options } = checked(rest[0], ACTING_OPTIONS);
  return within({ ...options, actor: text("actor", actor), cause }, block);
}

/**
 * @param {string} session
 * @param {unknown[]} rest any options, and the block
 */
function inSession(session, ...rest) {
  const block = rest.pop();
  return within({ ...checked(rest[0], SESSION_OPTIONS), session: text("session", session) }, block);
}

/** @param {unknown} block */
function moving(block) {
  return within({ ...currentScope(), intent: "move" }, block);
}

/** @param {unknown} block */
function unscoped(block) {
  return within(null, block);
}

/**
 * The statement that opens a scope and returns its token, followed by its parameters.
 * @param {Scope} scope
 * @returns {[string, ...(string | null)[]]}
 */
function opening({ actor, cause, session, turn, origin, intent, toolCall }) {
  const options = { origin, intent, tool_call: toolCall };
  if (actor !== undefined) {
    const json = JSON.stringify({ ...options, session, turn });
    return ["SELECT behalf_as(?, ?, ?)", actor, cause ?? null, json];
  }
  if (session === undefined) return ["SELECT behalf_moving()"];
  return ["SELECT behalf_in(?, ?, ?)", session, turn ?? null, JSON.stringify(options)];
}

module.exports = { acting, currentScope, inSession, moving, noteUnfollowed, opening, unscoped };
