# What the tests of the packages share. DIST names the folder that `make dist` wrote.
source [file join [file dirname [info script]] smoke.tcl]

set DIST [file normalize $env(DIST)]
set TOOLS $BUILD/venv/dist/bin
set UV $BUILD/uv/bin/uv

# A Python built without extension loading, as pyenv's are by default, or "" if python3 is not one.
set PLAIN_PYTHON [exec python3 -c {import sqlite3, sys
if sys.version_info >= (3, 11) and not hasattr(sqlite3.Connection, "enable_load_extension"):
    print(sys.executable)}]
testConstraint plainPython [expr {$PLAIN_PYTHON ne ""}]

proc packaged {pattern} {
  set found [glob -directory $::DIST/packages $pattern]
  if {[llength $found] > 1} {error "more than one package is $pattern"}
  lindex $found 0
}

proc outside {} {
  reset
  cd $::SCRATCH
}

# Runs a program with no compiler, nor anything else, on its PATH.
proc bare {args} {
  exec env -u PYTHONPATH PATH=$::SCRATCH/bin {*}$args 2>@1
}

# Each installs the command as bin/behalf, on the Python that cannot load extensions.
proc uv_tool_install {requirement} {
  bare UV_TOOL_DIR=$::SCRATCH/venvs UV_TOOL_BIN_DIR=$::SCRATCH/bin \
    $::UV tool install --python $::PLAIN_PYTHON $requirement
}

proc pipx_install {requirement} {
  bare PIPX_HOME=$::SCRATCH PIPX_BIN_DIR=$::SCRATCH/bin PIPX_MAN_DIR=$::SCRATCH/man \
    $::TOOLS/pipx install --python $::PLAIN_PYTHON $requirement
}

# Tracks app.db, asks why, undoes and imports with the command `args`, and returns what it saw.
proc use_command {args} {
  exec sqlite3 -init /dev/null app.db {CREATE TABLE orders (id INTEGER PRIMARY KEY, state)}
  bare {*}$args track app.db
  bare {*}$args actor app.db alice human Alice
  exec sqlite3 -init /dev/null app.db {
    BEGIN;
    INSERT INTO behalf_acting (actor) VALUES ('alice');
    INSERT INTO orders VALUES (7, 'paid');
    INSERT INTO behalf_sessions (id) VALUES ('s1');
    INSERT INTO behalf_turns (id, session) VALUES ('t1', 's1');
    UPDATE behalf_acting SET actor = 'system', session = 's1', turn = 't1';
    UPDATE orders SET state = 'refunded';
    DELETE FROM behalf_acting;
    COMMIT;
  }
  regexp {System for .* to '\w+'} [bare {*}$args why app.db orders 7 state] why
  bare {*}$args undo app.db turn t1 --as alice
  write_file chat.jsonl {{"type":"user","uuid":"u","parentUuid":null,"sessionId":"s2","timestamp":"2026-01-31T09:30:00Z","message":{"role":"user","content":"Hello"}}}
  exec gzip chat.jsonl
  bare {*}$args import app.db chat.jsonl.gz --cause alice
  lines $why [bare {*}$args check app.db] [exec sqlite3 -init /dev/null app.db {
    SELECT state FROM orders; SELECT content FROM behalf_messages WHERE session = 's2'
  }]
}
set USED [lines {System for Alice changed state from 'paid' to 'refunded'} {No problems.} paid Hello]

# A program that loads the library and its spare into one process, and prints 1 for each.
set BOTH_DRIVERS {import apsw, sqlite_behalf
for db in sqlite_behalf.connect(":memory:"), apsw.Connection(":memory:"):
    sqlite_behalf.load(db)
    print(*db.execute("SELECT behalf_version() NOT NULL").fetchone())}
