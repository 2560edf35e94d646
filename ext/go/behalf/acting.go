package behalf

import (
	"database/sql/driver"
	"errors"
	"fmt"
)

// The row takes the last rowid for its id, so that inserting it leaves last_insert_rowid() as the
// app had it. The highest id is the row that counts, so it must be the only one.
const (
	clearActing = "DELETE FROM behalf_acting"
	actAsNobody = "INSERT INTO behalf_acting (id, intent, cause) VALUES (last_insert_rowid(), 'move', NULL)"
)

// actingRow gives the statement that inserts the row of s, and its arguments. A file of format 1
// has no column for the tool call, so that is named only if it is needed.
func actingRow(s *scope) (string, []driver.Value) {
	columns, values := "id, session, turn, origin, intent", "last_insert_rowid(), ?, ?, ?, ?"
	fields := []driver.Value{orNull(s.session), orNull(s.turn), orNull(s.origin), orNull(s.intent)}
	if s.toolCall != "" {
		columns, values, fields = columns+", tool_call", values+", ?", append(fields, s.toolCall)
	}
	into := "INSERT INTO behalf_acting (" + columns + ", actor, cause) "
	if s.ofSession {
		return into + "SELECT " + values + ", agent, cause FROM behalf_sessions WHERE id = ?", append(fields, orNull(s.session))
	}
	return into + "VALUES (" + values + ", ?, ?)", append(fields, s.actor, orNull(s.cause))
}

var errMixedScript = errors.New("behalf: a script with a scope cannot both write and use " +
	"BEGIN, COMMIT, a savepoint, PRAGMA, ATTACH or VACUUM without the extension; " +
	"run those in calls of their own, or use BeginTx")

// acting is the scoper of a connection without the extension. It puts a row in behalf_acting for
// the length of each write, in a savepoint, so that the row is never committed. Reads get no row,
// and so take no write lock.
type acting struct{ conn *conn }

func (a acting) exec(s *scope, text string, run execFunc) (result driver.Result, err error) {
	needed, err := needsRow(s, text)
	if err != nil {
		return nil, err
	}
	if !needed {
		return run()
	}
	err = a.around(s, func() error {
		result, err = run()
		return err
	})
	return result, err
}

// query reads all the rows of a write at once, since the savepoint cannot end before that.
func (a acting) query(s *scope, text string, run queryFunc) (rows driver.Rows, err error) {
	needed, err := needsRow(s, text)
	if err != nil {
		return nil, err
	}
	if !needed {
		return run()
	}
	err = a.around(s, func() error {
		if rows, err = run(); err == nil {
			rows, err = readAll(rows)
		}
		return err
	})
	return rows, err
}

func (acting) reset() error { return nil }

func needsRow(s *scope, text string) (bool, error) {
	if s == nil {
		return false, nil
	}
	writes, controls := classify(text)
	if writes && controls {
		return false, errMixedScript
	}
	return writes, nil
}

// around runs write with the row in place. The savepoint is released even if write fails, so that
// a failure keeps and loses what it would without a scope.
func (a acting) around(s *scope, write func() error) (err error) {
	if err := a.conn.own.run("SAVEPOINT behalf_scope"); err != nil {
		return err
	}
	inserted := false
	defer func() { err = firstError(err, a.release(inserted)) }()
	if err := a.insert(s); err != nil {
		return err
	}
	inserted = true
	return write()
}

// lacks is false also where that cannot be told, as when the file is locked.
func (a acting) lacks(table string) bool {
	count, err := a.conn.own.number("SELECT count(*) FROM pragma_table_info('" + table + "')")
	return err == nil && count == 0
}

func (a acting) insert(s *scope) error {
	if err := a.conn.own.run(clearActing); err != nil {
		if a.lacks("behalf_acting") {
			return fmt.Errorf("behalf: this database is not set up; "+
				"give Migrating a script, or call behalf_track from a client that has the extension: %w", err)
		}
		return err
	}
	if s.ofNobody {
		return a.conn.own.run(actAsNobody)
	}
	insert, fields := actingRow(s)
	result, err := a.conn.own.exec(insert, fields...)
	if !s.ofSession {
		return err
	}
	if err != nil {
		if a.lacks("behalf_sessions") {
			return fmt.Errorf(`behalf: session %q does not exist, for the database has no part "conversations"; `+
				"add it with behalf_init, or give an id of your own to behalf.Session", s.session)
		}
		return err
	}
	count, err := result.RowsAffected()
	if err == nil && count == 0 {
		err = fmt.Errorf("behalf: session %q does not exist; insert it into behalf_sessions, "+
			"or give an id of your own to behalf.Session", s.session)
	}
	return err
}

// release deletes the row and ends the savepoint. If it cannot, as when the commit is refused, it
// rolls the transaction back.
func (a acting) release(inserted bool) (err error) {
	if inserted {
		err = a.conn.own.run(clearActing)
	}
	if err == nil {
		err = a.conn.own.run("RELEASE behalf_scope")
	}
	if err == nil {
		return nil
	}
	if a.conn.own.run("ROLLBACK") == nil {
		a.conn.spoiled = a.conn.inTx // or the transaction's next statements would each commit
	} else {
		// SQLite may have rolled back by itself, and then a new transaction can begin.
		a.conn.spoiled = a.conn.own.run("BEGIN") != nil || a.conn.own.run("ROLLBACK") != nil
	}
	return err
}
