// The little that we need to know of a statement's text.
// tests/clients/statements.json holds it to SQLite's own reading.
"use strict";

// SQLite takes any character beyond ASCII for a letter, but skips a byte order mark between tokens.
const LETTER = String.raw`[\w$\x80-\uffff]`;
const COMMENT = String.raw`--[^\n]*|/\*.*?(?:\*/|$)|\ufeff`;
const QUOTED = String.raw`'[^']*'?|"[^"]*"?|\x60[^\x60]*\x60?|\[[^\]]*\]?`;
const PARAMETER = String.raw`[$:@#]${LETTER}+(?:\([^)]*\)?)?`; // with Tcl's form, $name(anything)
const TOKEN = new RegExp(`${COMMENT}|${QUOTED}|${PARAMETER}|(${LETTER}+|;)`, "gs");

const CONTROL = /^(BEGIN|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE|PRAGMA|ATTACH|DETACH|VACUUM|)$/i;
const BEFORE_TRIGGER = /^(EXPLAIN|QUERY|PLAN|CREATE|TEMP|TEMPORARY)$/i;

/**
 * The first bare word that does not match `skipped`, or "".
 * @param {string} sql
 * @param {RegExp} [skipped]
 */
function firstWord(sql, skipped) {
  for (const [, word] of sql.matchAll(TOKEN)) {
    if (word && word !== ";" && !skipped?.test(word)) return word;
  }
  return "";
}

/**
 * Such a statement needs no scope, and a bad scope must not stop it: think of ROLLBACK.
 * An empty statement counts as one.
 * @param {string} sql
 */
function isControl(sql) {
  return CONTROL.test(firstWord(sql));
}

/**
 * A script's statements. SQLite reads no further than a NUL.
 * @param {string} text
 */
function* split(text) {
  const [script] = text.split("\0", 1);
  let [start, clause] = [0, 0];
  for (const token of script.matchAll(TOKEN)) {
    if (token[1] !== ";") continue;
    const end = token.index + 1;
    // A trigger's body has semicolons of its own.
    const isWhole =
      start === clause
        ? !/^TRIGGER$/i.test(firstWord(script.slice(start, end), BEFORE_TRIGGER))
        : /^END$/i.test(firstWord(script.slice(clause, end)));
    if (isWhole) {
      yield script.slice(start, end);
      start = end;
    }
    clause = end;
  }
  yield script.slice(start);
}

module.exports = { isControl, split };
