package clients

import (
	"database/sql"
	"fmt"
	"testing"

	sqlite3 "github.com/mattn/go-sqlite3"

	"example.com/sqlite-behalf/ext/go/behalf"
	"example.com/sqlite-behalf/ext/go/mattn"
)

func TestFunctionsRunInTheScope(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		f.note(behalf.In(nobody, "s1", "t1"), f.db, "a")
		f.rows(bob, f.db, "SELECT behalf_undo('session', 's1')")
		f.expect(f.db, "SELECT op, actor FROM behalf_changes ORDER BY seq", "insert|bot", "delete|bob")
	})
}

func TestInterleavedQueriesKeepTheirScopes(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		tx := f.begin(nobody)
		const ask = "SELECT behalf_current('actor') FROM json_each('[1,2]')"
		first, err := tx.QueryContext(alice, ask)
		f.must(err)
		second, err := tx.QueryContext(bob, ask)
		f.must(err)
		var actors []string
		for _, rows := range []*sql.Rows{first, second, first, second} {
			var actor string
			rows.Next()
			f.must(rows.Scan(&actor))
			actors = append(actors, actor)
		}
		f.must(tx.Commit())
		f.same(actors, "alice", "bob", "alice", "bob")
	})
}

func TestPoolEndsScopesOpenedInSQL(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		f.exec(nobody, f.db, "SELECT behalf_as('alice'), behalf_as('bob')")
		f.note(nobody, f.db, "a")
		f.credited("a|NULL")
	})
}

func TestOtherConnectionsAreLeftAlone(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		other, err := behalf.Open("sqlite3", f.path)
		f.must(err)
		defer other.Close()
		f.refused(nobody, other, "SELECT behalf_version()", "no such function")
		f.note(alice, other, "a")
		f.credited("a|alice")
	})
}

func TestDriverOfOnesOwn(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		db := sql.OpenDB(mattn.Connector(&sqlite3.SQLiteDriver{
			ConnectHook: func(conn *sqlite3.SQLiteConn) error {
				return conn.RegisterFunc("twice", func(s string) string { return s + s }, true)
			},
		}, f.path))
		defer db.Close()
		f.same(f.rows(bob, db, "SELECT twice(behalf_current('actor'))"), "bobbob")

		conn, err := db.Conn(nobody)
		f.must(err)
		defer conn.Close()
		f.must(conn.Raw(func(raw any) error {
			f.same([]string{fmt.Sprintf("%T", behalf.Unwrap(raw))}, "*sqlite3.SQLiteConn")
			return nil
		}))

		_, err = db.ExecContext(alice, "INSERT INTO notes (body) VALUES ('a'), ('a')")
		if own, ok := err.(sqlite3.Error); !ok || own.Code != sqlite3.ErrConstraint {
			f.Errorf("got %#v, want the driver's own error", err)
		}

		missing := mattn.Open(f.path + "/missing")
		defer missing.Close()
		f.refused(nobody, missing, "SELECT 1", "unable to open database file")
	})
}

func TestScriptThatWouldCommitTheActingRow(t *testing.T) {
	with(t, "modernc", func(f fixture) {
		const script = "BEGIN; INSERT INTO notes (body) VALUES ('a'); COMMIT"
		f.refused(alice, f.db, script, "run those in calls of their own, or use BeginTx")
		f.exec(nobody, f.db, script)
		f.credited("a|NULL")
	})
}

func TestScriptThatEndsItsTransaction(t *testing.T) {
	const insert = "INSERT INTO notes (body) VALUES "
	for _, test := range []struct {
		begin, script string
		args          []any
		want          []string
	}{
		{"BEGIN", insert + "('a'); COMMIT; " + insert + "('b')", nil, []string{"a|alice", "b|alice"}},
		{"BEGIN", insert + "('lost'); ROLLBACK; BEGIN; " + insert + "('a'); END; " + insert + "('b');",
			nil, []string{"a|alice", "b|alice"}},
		{"SAVEPOINT s", insert + "(?), (?); RELEASE s; " + insert + "(?); -- done",
			[]any{"a", "b", "c"}, []string{"a|alice", "b|alice", "c|alice"}},
		{"BEGIN", insert + "(:x); COMMIT; " + insert + "(:x || :y)",
			[]any{sql.Named("x", "a"), sql.Named("y", "b"), sql.Named("z", "")}, []string{"a|alice", "ab|alice"}},
		{"BEGIN", "SELECT behalf_as('bob'); SAVEPOINT s; " + insert + "('a'); COMMIT; " + insert + "('b')",
			nil, []string{"a|bob", "b|alice"}},
		{"", "SELECT behalf_as('bob'); BEGIN; " + insert + "('a'); COMMIT; " + insert + "('b')",
			nil, []string{"a|bob", "b|bob"}},
	} {
		with(t, "mattn", func(f fixture) {
			conn, err := f.db.Conn(nobody)
			f.must(err)
			defer conn.Close()
			f.exec(nobody, conn, test.begin)
			result := f.exec(alice, conn, test.script, test.args...)
			if count, _ := result.RowsAffected(); count != 1 {
				f.Errorf("%s: %d rows, want the last statement's 1", test.script, count)
			}
			f.note(nobody, conn, "after")
			f.credited(append(test.want, "after|NULL")...)
		})
	}
}

func TestScriptStopsAtItsFirstError(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		conn, err := f.db.Conn(nobody)
		f.must(err)
		defer conn.Close()
		f.exec(nobody, conn, "BEGIN")
		f.refused(alice, conn, "INSERT INTO notes (body) VALUES (?); COMMIT", "not enough args")
		f.refused(alice, conn, `INSERT INTO notes (body) VALUES ('a'); COMMIT;
			INSERT INTO notes (body) VALUES ('a'); INSERT INTO notes (body) VALUES ('b')`, "UNIQUE")
		f.credited("a|alice")
	})
}

func TestBrokenTextIsNotTakenForOtherText(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		for _, option := range []behalf.AsOption{behalf.Origin("a\xff"), behalf.Session("s\xff", "")} {
			f.refused(behalf.As(nobody, "bot", option), f.db, "INSERT INTO notes DEFAULT VALUES", "UTF-8")
		}
	})
}

func TestForgottenActingRowIsNotCredited(t *testing.T) {
	with(t, "modernc", func(f fixture) {
		f.exec(nobody, f.db, "INSERT INTO behalf_acting (id, actor) VALUES (99, 'bob')")
		f.note(alice, f.db, "a")
		f.credited("a|alice")
	})
}

func TestActingRowThatCannotBeDeleted(t *testing.T) {
	with(t, "modernc", func(f fixture) {
		f.exec(nobody, f.db, `CREATE TEMP TRIGGER stuck BEFORE DELETE ON behalf_acting
			BEGIN SELECT RAISE(ABORT, 'stuck'); END`)
		f.refused(alice, f.db, "INSERT INTO notes (body) VALUES ('lost')", "stuck")
		tx := f.begin(alice)
		f.refused(nobody, tx, "INSERT INTO notes (body) VALUES ('lost')", "stuck")
		f.refused(behalf.Unscoped(nobody), tx, "INSERT INTO notes (body) VALUES ('lost')", "bad conn")
		if tx.Commit() == nil {
			f.Error("the transaction committed")
		}
		f.note(nobody, f.db, "a")
		f.credited("a|NULL")
	})
}

func TestFileThatIsNotSetUp(t *testing.T) {
	f := fixture{T: t}
	db, err := behalf.Open("sqlite", ":memory:")
	f.must(err)
	defer db.Close()
	f.exec(alice, db, "CREATE TABLE notes (body)")
	f.refused(alice, db, "INSERT INTO notes VALUES ('a')", "not set up; give Migrating a script")
	f.expect(db, "SELECT count(*) FROM notes", "0")
}
