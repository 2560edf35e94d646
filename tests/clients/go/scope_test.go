package clients

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/sqlite-behalf/ext/go/behalf"
)

func TestFieldsOfAScope(t *testing.T) {
	withEach(t, func(f fixture) {
		for _, ctx := range []context.Context{
			alice,
			behalf.As(nobody, "bot", behalf.For("bob"), behalf.Origin(`it's "é" \`)),
			behalf.As(nobody, "bot", behalf.For("")),
			behalf.As(nobody, "bot", behalf.Session("ours", "7")),
			behalf.In(nobody, "s1", "t1", behalf.Origin("cron")),
			behalf.In(bob, "s1", ""),
			behalf.As(behalf.In(nobody, "s1", "t1", behalf.Origin("cron")), "bob"),
			behalf.Unscoped(alice),
			nobody,
		} {
			f.exec(ctx, f.db, "INSERT INTO notes DEFAULT VALUES")
		}
		f.expect(f.db, "SELECT actor, cause, session, turn, origin FROM behalf_changes ORDER BY seq",
			"alice|alice|NULL|NULL|NULL",
			`bot|bob|NULL|NULL|it's "é" \`,
			"bot|NULL|NULL|NULL|NULL",
			"bot|bot|ours|7|NULL",
			"bot|alice|s1|t1|cron",
			"bot|alice|s1|NULL|NULL",
			"bob|bob|NULL|NULL|NULL",
			"NULL|NULL|NULL|NULL|NULL",
			"NULL|NULL|NULL|NULL|NULL")
	})
}

func TestToolCall(t *testing.T) {
	withEach(t, func(f fixture) {
		f.note(behalf.As(nobody, "bob", behalf.ToolCall("c1")), f.db, "a")
		f.note(behalf.Moving(behalf.In(nobody, "s1", "t1", behalf.ToolCall("c2"))), f.db, "b")
		f.note(behalf.In(nobody, "s1", "t1"), f.db, "c")
		f.expect(f.db, "SELECT actor, turn, tool_call FROM behalf_changes ORDER BY seq",
			"bob|NULL|c1", "bot|t1|c2", "bot|t1|NULL")
	})
}

// Each step takes the environment that it was given as its own, as a child would.
func TestEnviron(t *testing.T) {
	with(t, "mattn", func(f fixture) {
		f.must(f.db.Ping())
		for _, step := range []struct {
			ctx  context.Context
			want string
		}{
			{behalf.In(nobody, "s1", "t1", behalf.ToolCall("c1")), "bot|alice|t1|c1|NULL"},
			{behalf.Moving(nobody), "bot|alice|t1|c1|move"},
			{behalf.As(nobody, "bob", behalf.For("")), "bob|NULL|NULL|NULL|NULL"},
		} {
			before := os.Getenv("BEHALF_SCOPE")
			environ, err := behalf.Environ(step.ctx)
			f.must(err)
			f.same([]string{os.Getenv("BEHALF_SCOPE")}, before)
			name, value, _ := strings.Cut(environ[len(environ)-1], "=")
			t.Setenv(name, value)
			f.withExtension(func(db *sql.DB) {
				f.expect(db, "SELECT actor, cause, turn, tool_call, intent FROM behalf_scope", step.want)
			})
		}
	})
}

func TestFileWithOnlyHistory(t *testing.T) {
	withEach(t, func(f fixture) {
		f.withExtension(func(db *sql.DB) {
			f.exec(nobody, db, `SELECT behalf_uninstall('destroy the history of main'),
				behalf_init('{"parts":"history"}'), behalf_track('notes'), behalf_actor('alice', 'human')`)
		})
		f.refused(behalf.In(nobody, "s1", ""), f.db, "INSERT INTO notes DEFAULT VALUES", `session "s1" does not exist`)
		f.note(alice, f.db, "a")
		f.credited("a|alice")
		f.expect(f.db, "SELECT value FROM behalf_meta WHERE key = 'parts'", "history")
	})
}

func TestBadScopeWritesNothing(t *testing.T) {
	withEach(t, func(f fixture) {
		const write = "INSERT INTO notes (body) VALUES ('no')"
		tx := f.begin(alice)
		f.note(nobody, tx, "before")
		f.refused(behalf.As(nobody, "zoe"), tx, write, "not a registered actor")
		f.note(nobody, tx, "after")
		f.must(tx.Commit())
		f.refused(behalf.As(nobody, ""), f.db, write, "actor")
		f.refused(behalf.As(nobody, "bot", behalf.For("zoe")), f.db, write, "not a registered actor")
		f.refused(behalf.As(nobody, "bot", behalf.Origin("a\tb")), f.db, write, "control character")
		f.refused(behalf.In(nobody, "s9", ""), f.db, write, `session "s9" does not exist`)
		f.credited("before|alice", "after|alice")
	})
}

func TestTransactionLendsItsScope(t *testing.T) {
	withEach(t, func(f fixture) {
		tx := f.begin(alice)
		f.note(nobody, tx, "a")
		f.note(bob, tx, "b")
		f.note(behalf.Unscoped(nobody), tx, "c")
		f.note(nobody, tx, "d")
		f.must(tx.Commit())
		f.note(nobody, f.db, "e")
		tx = f.begin(bob)
		f.note(nobody, tx, "lost")
		f.must(tx.Rollback())
		f.note(nobody, f.db, "f")
		f.credited("a|alice", "b|bob", "c|NULL", "d|alice", "e|NULL", "f|NULL")
	})
}

func TestTransactionInSQL(t *testing.T) {
	withEach(t, func(f fixture) {
		conn, err := f.db.Conn(nobody)
		f.must(err)
		for _, text := range []string{
			"BEGIN IMMEDIATE", "INSERT INTO notes (body) VALUES ('a')", "SAVEPOINT s",
			"INSERT INTO notes (body) VALUES ('lost')", "ROLLBACK TO s", "COMMIT", "VACUUM",
		} {
			f.exec(alice, conn, text)
		}
		f.note(nobody, conn, "b")
		f.must(conn.Close())
		f.credited("a|alice", "b|NULL")
	})
}

func TestPreparedStatementTakesEachRunsScope(t *testing.T) {
	withEach(t, func(f fixture) {
		stmt, err := f.db.PrepareContext(alice, "INSERT INTO notes (body) VALUES (:body) RETURNING id")
		f.must(err)
		defer stmt.Close()
		var id int
		f.must(stmt.QueryRowContext(bob, sql.Named("body", "a")).Scan(&id))
		f.must(stmt.QueryRow(sql.Named("body", "b")).Scan(&id))
		insert, err := f.db.Prepare("INSERT INTO notes (body) VALUES (?)")
		f.must(err)
		defer insert.Close()
		_, err = insert.ExecContext(alice, "c")
		f.must(err)
		f.credited("a|bob", "b|NULL", "c|alice")
	})
}

func TestScript(t *testing.T) {
	withEach(t, func(f fixture) {
		f.exec(alice, f.db, `/* first */ INSERT INTO notes (body) VALUES (';COMMIT');
			WITH b AS (SELECT 'b') INSERT INTO notes (body) SELECT * FROM b`)
		f.credited(";COMMIT|alice", "b|alice")
	})
}

func TestReturningWhileOthersWrite(t *testing.T) {
	withEach(t, func(f fixture) {
		tx := f.begin(nobody)
		rows, err := tx.QueryContext(alice,
			"INSERT INTO notes VALUES (10, 'a', x'01'), (11, 'b', x'02') RETURNING data")
		f.must(err)
		f.note(bob, tx, "c")
		var blobs []string
		for rows.Next() {
			var blob string
			f.must(rows.Scan(&blob))
			blobs = append(blobs, blob)
			f.exec(nobody, tx, "INSERT INTO notes (body) VALUES ('z' || hex(?))", blob)
		}
		f.must(rows.Err())
		f.must(tx.Commit())
		f.same(blobs, "\x01", "\x02")
		f.expect(f.db, "SELECT new_value, actor FROM behalf_cells WHERE column_name = 'body' ORDER BY 1",
			"a|alice", "b|alice", "c|bob", "z01|NULL", "z02|NULL")
	})
}

func TestResultsAreTheApps(t *testing.T) {
	withEach(t, func(f fixture) {
		tx := f.begin(alice)
		result := f.exec(nobody, tx, "INSERT INTO notes (id, body) VALUES (40, 'a'), (41, 'b')")
		id, _ := result.LastInsertId()
		count, _ := result.RowsAffected()
		if id != 41 || count != 2 {
			f.Errorf("last id %d and %d rows, want 41 and 2", id, count)
		}
		f.exec(nobody, tx, "INSERT INTO notes (body) VALUES ('child of ' || last_insert_rowid())")
		f.must(tx.Commit())
		f.credited("a|alice", "b|alice", "child of 41|alice")

		rows, err := f.db.QueryContext(alice, "SELECT body FROM notes")
		f.must(err)
		defer rows.Close()
		types, err := rows.ColumnTypes()
		f.must(err)
		f.same([]string{types[0].DatabaseTypeName()}, "TEXT")
	})
}

func TestFailedWritesKeepWhatSQLiteKeeps(t *testing.T) {
	withEach(t, func(f fixture) {
		f.refused(alice, f.db, "INSERT INTO notes (body) VALUES ('lost'), ('lost')", "UNIQUE")
		f.refused(alice, f.db, "INSERT OR FAIL INTO notes (body) VALUES ('a'), ('a')", "UNIQUE")
		f.refused(alice, f.db, "INSERT INTO nowhere VALUES (1)", "no such table")
		tx := f.begin(alice)
		f.note(nobody, tx, "lost")
		f.refused(nobody, tx, "INSERT OR ROLLBACK INTO notes (body) VALUES ('a')", "UNIQUE")
		if tx.Commit() == nil {
			f.Error("a transaction that was rolled back committed")
		}
		f.note(nobody, f.db, "b")
		f.credited("a|alice", "b|NULL")
	})
}

func TestRefusedCommitLeavesNoTransaction(t *testing.T) {
	withEach(t, func(f fixture) {
		f.exec(nobody, f.db, `PRAGMA foreign_keys = ON;
			CREATE TABLE tags (note REFERENCES notes DEFERRABLE INITIALLY DEFERRED)`)
		f.refused(alice, f.db, "INSERT INTO tags VALUES (9)", "FOREIGN KEY")
		f.note(nobody, f.db, "a")
		f.note(bob, f.db, "b")
		f.credited("a|NULL", "b|bob")
	})
}

func TestCanceledWriteLeavesNoScope(t *testing.T) {
	withEach(t, func(f fixture) {
		ctx, cancel := context.WithTimeout(alice, 200*time.Millisecond)
		defer cancel()
		_, err := f.db.ExecContext(ctx, `WITH RECURSIVE forever (n) AS (SELECT 1 UNION ALL
			SELECT n FROM forever) INSERT INTO notes (body) SELECT max(n) FROM forever`)
		if !errors.Is(err, context.DeadlineExceeded) {
			f.Errorf("got %v, want the deadline", err)
		}
		f.note(nobody, f.db, "a")
		f.credited("a|NULL")
	})
}

func TestScopedReadTakesNoWriteLock(t *testing.T) {
	withEach(t, func(f fixture) {
		writer, err := f.other.Begin()
		f.must(err)
		f.note(bob, writer, "pending")
		tx := f.begin(alice)
		f.expect(tx, "WITH n AS (SELECT count(*) FROM notes) SELECT * FROM n", "0")
		f.must(tx.Commit())
		f.same(f.rows(alice, f.db, "SELECT count(*) FROM notes"), "0")
		f.must(writer.Commit())
	})
}

func TestMove(t *testing.T) {
	withEach(t, func(f fixture) {
		f.exec(nobody, f.db, "INSERT INTO cards VALUES (1, 'a', 'open')")
		const save = "UPDATE cards SET title = 'b', status = 'done'"
		f.exec(alice, f.db, save)
		f.expect(f.db, "SELECT title, status FROM cards", "b|open")
		f.exec(behalf.As(nobody, "bob", behalf.Move()), f.db, save)
		f.expect(f.db, "SELECT actor FROM behalf_transitions WHERE to_status = 'done'", "bob")
	})
}

func TestMovingKeepsTheScope(t *testing.T) {
	withEach(t, func(f fixture) {
		f.exec(nobody, f.db, "INSERT INTO cards VALUES (1, 'a', 'open')")
		const save = "UPDATE cards SET title = 'b', status = ?"
		f.exec(behalf.Moving(alice), f.db, save, "own")
		f.exec(behalf.Moving(behalf.In(nobody, "s1", "t1")), f.db, save, "session")
		f.exec(behalf.Moving(nobody), f.db, save, "none")
		tx := f.begin(bob)
		f.exec(behalf.Moving(nobody), tx, save, "transaction")
		f.exec(behalf.Moving(behalf.Unscoped(nobody)), tx, save, "unscoped")
		f.exec(nobody, tx, save, "stale")
		f.must(tx.Commit())
		f.exec(alice, f.db, save, "stale")
		f.exec(behalf.As(behalf.Moving(alice), "bob"), f.db, save, "stale")
		f.expect(f.db, "SELECT to_status, actor, turn FROM behalf_transitions ORDER BY seq", "open|NULL|NULL",
			"own|alice|NULL", "session|bot|t1", "none|NULL|NULL", "transaction|bob|NULL", "unscoped|NULL|NULL")
	})
}

func TestSessionTakesItsCauseFromTheContext(t *testing.T) {
	withEach(t, func(f fixture) {
		f.exec(bob, f.db, "INSERT INTO behalf_sessions (id) VALUES ('s2')")
		f.note(behalf.In(nobody, "s2", ""), f.db, "a")
		f.expect(f.db, "SELECT actor, cause, session FROM behalf_changes", "system|bob|s2")
	})
}

func TestUnknownDriver(t *testing.T) {
	if _, err := behalf.Open("sqlight", ""); err == nil || !strings.Contains(err.Error(), "sqlight") {
		t.Errorf("got %v", err)
	}
}
