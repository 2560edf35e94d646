// Gives each statement the scope of the task that runs it.
//
// A block touches no connection. Before a statement takes a step, the connection's scope is
// exchanged for that statement's, if they differ. A step is synchronous, so tasks can share a
// connection. The scope then stays open, because a grant's budget lasts for one opening.
"use strict";

const { opening } = require("./scope.js");

/**
 * @typedef {import("./scope.js").Scope | null} Scope
 * @typedef {{ get(...parameters: unknown[]): object }} Statement
 * @typedef {{ prepare(sql: string): Statement, isOpen(): boolean, inTransaction(): boolean }} Link
 */

/** @type {Set<WeakRef<Follower>>} The followers that have a scope open. */
const holders = new Set();

/** One connection's state. */
class Follower {
  #link;
  #self = new WeakRef(this);
  /** @type {Map<string, Statement>} */
  #statements = new Map();
  /** @type {Scope[]} The scopes of the steps under way. An app's SQL function can run another. */
  #running = [];
  /** @type {Scope} */
  #held = null;
  /** @type {unknown} */
  #token = null;
  #endsWithTransaction = false;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /** Comes before a statement whose connection is unknown, lest it take another task's scope. */
  static releaseAll() {
    for (const holder of holders) {
      const follower = holder.deref();
      if (!follower) holders.delete(holder);
      else if (follower.#running.length === 0) follower.hold(null);
    }
  }

  /**
   * Calls `step` in `scope`.
   * @template T
   * @param {Scope} scope
   * @param {() => T} step
   */
  run(scope, step) {
    this.#running.push(scope);
    try {
      this.hold(scope);
      return step();
    } finally {
      this.#running.pop();
      this.#resume();
    }
  }

  /**
   * Runs one statement that needs no scope, and may end the transaction or begin one.
   * @template T
   * @param {() => T} step
   */
  runControl(step) {
    this.#noticeTransactionEnd(); // Once a BEGIN has run, the last transaction seems still open.
    try {
      return step();
    } finally {
      this.#resume();
    }
  }

  /** @param {Scope} scope */
  hold(scope) {
    if (scope === null && this.#token === null) return;
    if (!this.#link.isOpen()) {
      this.abandon();
      return; // The driver has its own error for the statement.
    }
    this.#noticeTransactionEnd();
    if (scope !== null && scope === this.#held) return;
    if (this.#token !== null) {
      this.#ask("SELECT behalf_end(?)", this.#token);
      this.#token = this.#held = null;
      holders.delete(this.#self);
    }
    if (scope !== null) {
      this.#token = this.#ask(...opening(scope));
      this.#held = scope;
      this.#endsWithTransaction = this.#link.inTransaction();
      holders.add(this.#self);
    }
  }

  /** The connection has closed, and its scopes went with it. */
  abandon() {
    holders.delete(this.#self);
  }

  /** The driver has finalized every statement, ours included. */
  forgetStatements() {
    this.#statements.clear();
  }

  /** Forgets the held scope if it was opened in a transaction that is now over. */
  #noticeTransactionEnd() {
    if (this.#endsWithTransaction && this.#link.isOpen() && !this.#link.inTransaction()) {
      this.#held = null;
    }
  }

  #resume() {
    if (this.#running.length > 0) this.hold(this.#running[this.#running.length - 1]);
  }

  /**
   * Returns a statement's one value, whether the app has asked for rows as objects or as arrays.
   * @param {string} sql
   * @param {unknown[]} parameters
   */
  #ask(sql, ...parameters) {
    const statement = this.#statements.get(sql) ?? this.#link.prepare(sql);
    this.#statements.set(sql, statement);
    return Object.values(statement.get(...parameters))[0];
  }
}

module.exports = { Follower };
