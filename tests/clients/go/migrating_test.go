package clients

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"

	"example.com/sqlite-behalf/ext/go/behalf"
	"example.com/sqlite-behalf/ext/go/mattn"
)

const dropData = "ALTER TABLE notes DROP data"

var errMigration = errors.New("the migration failed")

// scriptOf returns the script of a new file on which the extension has run text.
func (f fixture) scriptOf(text string) string {
	db := mattn.Open(":memory:")
	defer db.Close()
	db.SetMaxOpenConns(1)
	f.exec(nobody, db, text)
	return f.rows(nobody, db, "SELECT behalf_script()")[0]
}

// migrate runs text as a migration that then returns outcome.
func (f fixture) migrate(script, text string, outcome error, options ...behalf.ResumeOption) error {
	return behalf.Migrating(alice, f.db, script, func(ctx context.Context) error {
		f.exec(behalf.Unscoped(ctx), f.db, text)
		return outcome
	}, options...)
}

func (f fixture) failed(err error, message string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		f.Errorf("got error %v, want %q", err, message)
	}
}

func TestMigrating(t *testing.T) {
	migrated := fixture{T: t}.scriptOf(strings.Replace(setUp, ", data BLOB", "", 1))
	for name, script := range map[string]string{"by the extension": "", "by a script": migrated} {
		t.Run(name, func(t *testing.T) {
			with(t, "mattn", func(f fixture) {
				f.note(alice, f.db, "before")
				f.must(f.migrate(script, dropData+"; INSERT INTO notes (body) VALUES ('during')", nil))
				f.note(bob, f.db, "after")
				f.credited("before|alice", "during|NULL", "after|bob")
			})
		})
	}
}

func TestAFailedMigrationLeavesNoTransactionAndNoSuspension(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		if err := f.migrate("", "BEGIN; DROP TABLE notes", errMigration); err != errMigration {
			t.Error(err)
		}
		f.note(alice, f.db, "after an error")

		func() {
			defer func() { f.same([]string{recover().(string)}, "a panic") }()
			_ = behalf.Migrating(nobody, f.db, "", func(ctx context.Context) error {
				f.exec(ctx, f.begin(ctx), "DROP TABLE notes") // holds the pool's only connection
				panic("a panic")
			})
		}()
		f.note(alice, f.db, "after a panic")

		ctx, cancel := context.WithCancel(nobody)
		f.failed(behalf.Migrating(ctx, f.db, "", func(ctx context.Context) error {
			cancel()
			return ctx.Err()
		}), "context canceled")
		f.note(alice, f.db, "after a cancel")
		f.credited("after an error|alice", "after a panic|alice", "after a cancel|alice")
	})
}

func TestHalfAMigrationHidesItsSecretAndUntracksNothing(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		f.exec(nobody, f.db, "INSERT INTO cards VALUES (1, 'a', 'open')")
		half := "ALTER TABLE cards ADD token DEFAULT 'hush'; DROP TABLE notes"
		f.failed(f.migrate("", half, errMigration, behalf.ResumeWith("mask", "token, pin")), errMigration.Error())
		f.must(f.migrate("", "CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT)", nil))
		f.note(alice, f.db, "after")
		f.credited("after|alice")
		f.expect(f.db, "SELECT masked, new_value FROM behalf_cells WHERE column_name = 'token'", "1|NULL")
	})
}

func TestATableThatRecordsNothingIsAnError(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		f.exec(nobody, f.db, `SELECT behalf_track('notes', '{"mask":"data"}')`)
		f.failed(f.migrate("", "ALTER TABLE notes ADD pin; "+dropData, nil), `table "notes" records nothing`)
		told := map[string]any{"notes": map[string]string{"data": "pin"}}
		f.must(f.migrate("", "SELECT 1", nil, behalf.ResumeWith("renamed_columns", told)))
	})
}

func TestAMisspeltOptionStopsItBeforeTheMigration(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		f.failed(f.migrate("", "DROP TABLE notes", nil, behalf.ResumeWith("masks", "pin")), `unknown option "masks"`)
		f.note(alice, f.db, "after")
		f.credited("after|alice")
	})
}

// inMemory is a pool of one that neither has the extension nor takes scopes.
func inMemory(t *testing.T) fixture {
	db, err := sql.Open("sqlite", ":memory:")
	f := fixture{T: t, db: db}
	f.must(err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { f.must(db.Close()) })
	return f
}

func TestAFailedScriptIsRolledBack(t *testing.T) {
	f := inMemory(t)
	script := f.scriptOf(f.read("tests/clients/app/1.sql") + f.read("tests/clients/app/set_up.sql"))
	f.failed(f.migrate(script, "SELECT 1", nil), "run your migrations first")
	f.failed(f.migrate(script, "SELECT 1", errMigration), "stays suspended")
	broken := strings.Replace(script, "DROP TABLE main.behalf_script_lock", "SELECT nothing", 1)
	f.failed(f.migrate(broken, "SELECT 1", nil), "syntax error")
	f.expect(f.db, "SELECT name FROM sqlite_master")
	f.exec(nobody, f.db, "BEGIN; COMMIT")
}

func TestWrongArgumentsStopItBeforeTheMigration(t *testing.T) {
	f := inMemory(t)
	f.failed(f.migrate("", "not SQL", nil), "this pool has no extension")
	f.failed(f.migrate("behalf.sql", "not SQL", nil), "not the text that behalf_script() returns")
	f.failed(f.migrate("/*", "not SQL", nil, behalf.ResumeWith("mask", "pin")), "a script takes no options")
	f.failed(f.migrate("", "not SQL", nil, behalf.ResumeWith("mask", f.must)), "unsupported type")
}
